// The options and keys that say how the HUD looks and where it goes.
#include <array>

#include "app/cli/option_table.h"

namespace ringside {
namespace {

Result<> read_panels(const std::string& value, Options& options) {
    options.panels = {};
    options.names_panels = true;
    options.preset.reset();
    for (const std::string_view name : split(value, ',')) {
        options.panels[TRY(parse_panel(lower_case(trim(name))))] = true;
    }
    return {};
}

Result<> read_preset(const std::string& value, Options& options) {
    const Preset preset = TRY(parse_preset(value));
    options.preset = preset;
    options.panels = panels_of(preset);
    options.names_panels = true;
    return {};
}

Result<> read_fields(const std::string& value, Options& options) {
    options.fields.clear();
    for (const std::string_view word : split(value, ',')) {
        const auto field =
            TRY(parse_choice<CardField>(std::string{trim(word)}, kCardFieldNames.values));
        if (std::ranges::count(options.fields, field) == 0) {
            options.fields.push_back(field);
        }
    }
    if (options.fields.empty()) {
        return fail("name some of {}", list_names(kCardFieldNames.values, std::identity{}));
    }
    return {};
}

Result<> read_key_set(const std::string& value, Options& options) {
    options.hotkeys.choose_set(TRY(parse_choice<KeySet>(value, std::array{"usual", "games"})));
    return {};
}

template <auto member, auto parse>
Result<> read_setting(const std::string& value, Options& options) {
    options.window.*member = TRY(parse(value));
    return {};
}

Result<float> parse_scale(std::string_view text) {
    return parse_share(text, 0.5F, 4);
}
Result<float> parse_opacity(std::string_view text) {
    return parse_share(text, 0, 1);
}
Result<std::string> parse_monitor(const std::string& text) {
    return text;
}
Result<bool> parse_presence(const std::string& /*text*/) {
    return true;
}
Result<WindowSystem> parse_system(const std::string& text) {
    return parse_choice<WindowSystem>(text, std::array{"auto", "wayland", "x11"});
}

Result<DrawPlace> parse_draw_place(const std::string& text) {
    return parse_choice<DrawPlace>(text, std::array{"auto", "window", "in-game"});
}

Result<> read_theme(const std::string& value, Options& options) {
    options.theme = TRY(parse_choice<Theme>(value, std::array{"dark", "light"}));
    return {};
}

Result<> set_frame_period(double seconds, Options& options) {
    options.frame_period = std::chrono::round<Duration>(
        std::chrono::duration<double>{std::clamp(seconds, 0.004, 60.0)});
    return seconds > 0 ? Result<>{} : fail("it must be a number above zero");
}

Result<> read_redraw_rate(const std::string& value, Options& options) {
    const double rate = parse_decimal(value).value_or(0);
    return set_frame_period(rate > 0 ? 1 / rate : 0, options);
}

Result<> read_redraw_period(const std::string& value, Options& options) {
    return set_frame_period(parse_decimal(value).value_or(0) / 1e6, options);
}

Result<> stay_in_foreground(const std::string& /*value*/, Options& /*options*/) {
    return {};
}

// Of two keys that set the same thing, the later row wins.
constexpr std::array kWindowOptions{
    OptionSpec{"--preset", "NAME",
               "What the HUD shows: game, strip, frames, default, server or all", kAnalysing,
               read_preset, "window.preset"},
    OptionSpec{"--panels", "LIST", "What is drawn; by default frames,modes,domains,engines,health",
               kAnalysing, read_panels, "window.panels"},
    OptionSpec{"--fields", "LIST",
               "The rows of the preset game, from fps,graph,gpu,cpu,battery,stutter,lows",
               kAnalysing, read_fields, "window.fields"},
    OptionSpec{"--draw", "PLACE", "window, or in-game for inside COMMAND's frames; by default auto",
               kWindowed, read_setting<&WindowSettings::place, parse_draw_place>, "window.draw"},
    OptionSpec{"--theme", "NAME", "dark or light", kAnalysing, read_theme, "window.theme"},
    OptionSpec{"--scale", "FACTOR", "How large the text is; by default, as the monitor says",
               kAnalysing, read_setting<&WindowSettings::scale, parse_scale>, "window.scale"},
    OptionSpec{"-S,--size", "SIZE", "In pixels, as 640x480, or of its own size, as 75%", kAnalysing,
               read_setting<&WindowSettings::size, parse_wanted_size>, "window.size"},
    OptionSpec{"-P,--position", "PLACE", "top-left, middle-centre, bottom-right and so on",
               kWindowed, read_setting<&WindowSettings::position, parse_anchor>, "window.position"},
    OptionSpec{"-G,--geometry", "WxH+X+Y", "Size and place in one; it overrides both", kAnalysing,
               read_setting<&WindowSettings::geometry, parse_geometry>, "window.geometry"},
    OptionSpec{"--monitor", "NAME", "Which one, by its name or by a number from 1", kWindowed,
               read_setting<&WindowSettings::monitor, parse_monitor>, "window.monitor"},
    OptionSpec{"--opacity", "SHARE", "From 0 to 1, where there is a compositor; by default 0.93",
               kWindowed, read_setting<&WindowSettings::opacity, parse_opacity>, "window.opacity"},
    OptionSpec{"--window-system", "NAME", "auto, wayland or x11", kWindowed,
               read_setting<&WindowSettings::system, parse_system>, "window.system"},
    OptionSpec{"--backdrop", "", "Screenshots show the game too; on X11, or in-game", kWindowed,
               read_setting<&WindowSettings::with_backdrop, parse_presence>, "window.backdrop"},
    OptionSpec{"-f,--foreground", "", "Changes nothing: ringside always stays in the foreground",
               kWindowed, stay_in_foreground},
    OptionSpec{"", "NAME", "", kWindowed, read_key_set, "hotkeys.set"},
    OptionSpec{"", "HZ", "", kWindowed, read_redraw_rate, "sampling.frequency"},
    OptionSpec{"", "MICROSECONDS", "", kWindowed, read_redraw_period, "sampling.period"},
};

}  // namespace

std::span<const OptionSpec> window_options() {
    return kWindowOptions;
}

}  // namespace ringside
