// The options and keys that say how the HUD looks and where it goes.
#include <array>

#include "app/cli/option_table.h"

namespace ringside {
namespace {

constexpr std::array kPresetNames{"strip", "frames", "default", "server", "all"};
constexpr std::array<std::string_view, kPresetNames.size()> kPresetPanels{
    "", "frames", "frames,modes,domains,engines,health", "modes,domains,engines,counters,health",
    "1,2,3,4,5,6,7,8"};

Result<> read_panels(const std::string& value, Options& options) {
    options.panels = {};
    options.names_panels = true;
    for (const std::string_view name : split(value, ',')) {
        options.panels[TRY(parse_panel(lower_case(trim(name))))] = true;
    }
    return {};
}

Result<> read_preset(const std::string& value, Options& options) {
    return read_panels(
        std::string{kPresetPanels.at(TRY(parse_choice<std::size_t>(value, kPresetNames)))},
        options);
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
    OptionSpec{"--preset", "NAME", "A set of panels: strip, frames, default, server or all",
               kAnalysing, read_preset, "window.preset"},
    OptionSpec{"--panels", "LIST", "What is drawn; by default frames,modes,domains,engines,health",
               kAnalysing, read_panels, "window.panels"},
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
    OptionSpec{"--backdrop", "", "Screenshots show the whole monitor; only on X11", kWindowed,
               read_setting<&WindowSettings::with_backdrop, parse_presence>, "window.backdrop"},
    OptionSpec{"-f,--foreground", "", "Changes nothing: ringside always stays in the foreground",
               kWindowed, stay_in_foreground},
    OptionSpec{"", "HZ", "", kWindowed, read_redraw_rate, "sampling.frequency"},
    OptionSpec{"", "MICROSECONDS", "", kWindowed, read_redraw_period, "sampling.period"},
};

}  // namespace

std::span<const OptionSpec> window_options() {
    return kWindowOptions;
}

}  // namespace ringside
