#include "app/cli/configuration.h"

#include "app/cli/config_file.h"
#include "base/system/files.h"
#include "sources/proc/proc_files.h"

namespace ringside {
namespace {

struct GivenValue {
    std::string value;
    std::string place;
};
using Settings = std::map<std::string, GivenValue>;

// The first of each pair, from a weaker source, must not undo the second.
constexpr auto kRivalKeys =
    std::to_array<std::pair<const char*, const char*>>({{"window.panels", "window.preset"},
                                                        {"window.preset", "window.panels"},
                                                        {"window.geometry", "window.position"},
                                                        {"window.geometry", "window.size"},
                                                        {"sampling.period", "sampling.frequency"}});

std::vector<std::string> valid_keys() {
    std::vector<std::string> keys;
    for (const OptionSpec& option : option_table()) {
        if (*option.key != '\0') {
            keys.emplace_back(option.key);
        }
    }
    keys.emplace_back("hotkeys.modifiers");
    for (const std::string& name : KeyBindings::names()) {
        keys.push_back("hotkeys." + name);
    }
    return keys;
}

// The NAME of [program NAME], [program:NAME] or [program "NAME"].
std::optional<std::string> program_of(const std::string& section) {
    const std::string name = lower_case(section);
    const std::size_t start = name.find_first_not_of(" \t:.\"'", 7);
    if (!name.starts_with("program") || start == 7 || start == std::string::npos) {
        return std::nullopt;
    }
    return name.substr(start, name.find_last_not_of("\"'") + 1 - start);
}

// Outside the sections of keys, a key may have its section in front or go without.
Result<std::string> resolve_key(const ConfigEntry& entry) {
    const std::vector<std::string> keys = valid_keys();
    const bool is_bare = entry.section.empty() || program_of(entry.section);
    std::string written = is_bare ? entry.key : lower_case(entry.section) + "." + entry.key;
    const auto ends_alike = std::ranges::find_if(
        keys, [&](const std::string& key) { return key.ends_with("." + entry.key); });
    if (std::ranges::count(keys, written) != 0) {
        return written;
    }
    if (is_bare && ends_alike != keys.end()) {
        return *ends_alike;
    }
    std::vector<std::string> endings(keys.size());
    std::ranges::transform(keys, endings.begin(),
                           [](const std::string& key) { return key.substr(key.find('.') + 1); });
    std::string near = ends_alike != keys.end()
                           ? *ends_alike
                           : nearest(written, written.contains('.') ? keys : endings);
    near = near.contains('.')
               ? near
               : keys[static_cast<std::size_t>(std::ranges::find(endings, near) - endings.begin())];
    return fail("there is no key {}; the nearest is {}{}", written, near,
                !is_bare && ends_alike != keys.end()
                    ? ", and one program's keys go under [program NAME]"
                    : "");
}

// A launcher such as Steam's puts the game late in a long command.
bool is_workload(const Options& options, const std::string& program) {
    std::vector<std::string> words = options.command;
    if (options.pid) {
        words = {read_line(folder_of(*options.pid) + "/comm"),
                 link_target(folder_of(*options.pid) + "/exe").value_or("")};
    }
    return std::ranges::any_of(words, [&](const std::string& word) {
        return lower_case(word.substr(word.find_last_of("/\\") + 1)) == program;
    });
}

Result<> apply_hotkey(const std::string& name, const std::string& value, Options& options) {
    const Chord chord = TRY(Chord::parse(value, name == "modifiers"));
    name == "modifiers" ? options.hotkeys.set_modifiers(chord.modifiers)
                        : options.hotkeys.set(name, chord);
    return {};
}

Result<> apply_key(const std::string& key, std::string value, Options& options) {
    const auto option = std::ranges::find(option_table(), key, &OptionSpec::key);
    if (option == option_table().end()) {
        return apply_hotkey(key.substr(key.find('.') + 1), value, options);
    }
    if (*option->value_name == '\0' && !is_listed(lower_case(value), "true yes on 1")) {
        return is_listed(lower_case(value), "false no off 0")
                   ? Result<>{}
                   : fail("'{}' is neither true nor false", value);
    }
    if (key == "files.output_dir" && value.starts_with("~/")) {
        value.replace(0, 1, environment("HOME").value_or(""));
    }
    return option->read(value, options);
}

void lay_over(Settings& weaker, const Settings& stronger) {
    for (const auto& [undoer, key] : kRivalKeys) {
        if (stronger.contains(key)) {
            weaker.erase(undoer);
        }
    }
    for (const auto& [key, setting] : stronger) {
        weaker[key] = setting;
    }
}

Result<> add_settings(Settings& settings, std::string_view text, const std::string& name,
                      const Options& options) {
    Settings general;
    Settings of_program;
    for (const ConfigEntry& entry : TRY(parse_config(text, name))) {
        const std::string place = fmt::format("{}:{}", name, entry.line);
        const auto key = resolve_key(entry);
        if (!key) {
            return fail("{}: {}", place, key.error().message);
        }
        Options unused;
        if (const auto read = apply_key(*key, entry.value, unused); !read) {
            return fail("{}: {}: {}", place, *key, read.error().message);
        }
        if (const auto program = program_of(entry.section);
            !program || is_workload(options, *program)) {
            (program ? of_program : general)[*key] = {entry.value, place};
        }
    }
    lay_over(settings, general);
    lay_over(settings, of_program);
    return {};
}

// On a command line, a line break is hard to type.
std::string with_line_breaks(std::string text) {
    for (std::size_t at = 0; (at = text.find("\\n", at)) != std::string::npos;) {
        text.replace(at, 2, "\n");
    }
    return text;
}

bool concerns(const Options& options, const std::string& key) {
    const auto option = std::ranges::find(option_table(), key, &OptionSpec::key);
    const VerbSet verbs = option == option_table().end() ? kAnalysing : option->verbs;
    // `report` takes the keys of a live run or those of a file.
    const bool fits = options.verb != Verb::report || !options.input || (verbs & kReplay) != 0;
    return fits && (verbs & set_of(options.verb)) != 0 &&
           !(options.flight && key == "counters.events");
}

}  // namespace

Result<> apply_configuration(Options& options, const std::set<std::string>& given) {
    Settings settings;
    const std::string file = TRY(read_config_text(options.config_path, options.names_config));
    if (auto added = add_settings(settings, file, options.config_path, options); !added) {
        if (!looks_like_mangohud_config(file, options.config_path)) {
            return added;
        }
        return fail(
            "{} is MangoHud's configuration, and ringside's has other keys; start from the sample "
            "ringside.conf",
            options.config_path);
    }
    for (const std::string& text : options.config_texts) {
        TRY(add_settings(settings, with_line_breaks(text), "-c", options));
    }
    Settings of_command_line;
    for (const std::string& key : given) {
        of_command_line[key] = {};
    }
    lay_over(settings, of_command_line);
    for (const std::string& key : valid_keys()) {
        if (settings.contains(key) && !given.contains(key) && concerns(options, key)) {
            TRY(apply_key(key, settings[key].value, options));
        }
    }
    for (const std::string& name : KeyBindings::names()) {
        if (const auto checked = options.hotkeys.check(name);
            !checked && settings.contains("hotkeys." + name)) {
            return fail("{}: {}", settings["hotkeys." + name].place, checked.error().message);
        }
    }
    // These need a command, which a saved choice cannot count on.
    const bool is_injected =
        options.capture.frames == FrameMethod::layer || options.capture.frames == FrameMethod::shim;
    if (is_injected && !given.contains("capture.frames") &&
        (options.command.empty() || options.flight)) {
        options.capture.frames = FrameMethod::automatic;
    }
    if (options.capture.stacks == StackMethod::unwound && !given.contains("capture.stacks") &&
        !options.can_unwind()) {
        options.capture.stacks = StackMethod::automatic;
    }
    return {};
}

}  // namespace ringside
