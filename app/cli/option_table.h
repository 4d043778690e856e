// Every option: its names, its help, the commands that take it, and how its value is read.
#pragma once

#include <algorithm>
#include <span>
#include <string>

#include "app/cli/options.h"
#include "base/text.h"

namespace ringside {

using VerbSet = unsigned;

[[nodiscard]] constexpr VerbSet set_of(Verb verb) {
    return 1U << static_cast<unsigned>(verb);
}

inline constexpr VerbSet kHud = set_of(Verb::hud);
inline constexpr VerbSet kReplay = set_of(Verb::replay);
inline constexpr VerbSet kReport = set_of(Verb::report);
inline constexpr VerbSet kRecord = set_of(Verb::record);
inline constexpr VerbSet kExport = set_of(Verb::export_file);
inline constexpr VerbSet kCompare = set_of(Verb::compare);
inline constexpr VerbSet kServe = set_of(Verb::serve);
inline constexpr VerbSet kLive = kHud | kReport | kRecord | kServe;
inline constexpr VerbSet kTriggered = kHud | kReport | kServe;
inline constexpr VerbSet kAnalysing = kHud | kReplay | kReport;
inline constexpr VerbSet kReading = kReplay | kReport | kExport;
inline constexpr VerbSet kWindowed = kHud | kReplay;
inline constexpr VerbSet kPrivileged = kLive | set_of(Verb::doctor) | set_of(Verb::events);

struct OptionSpec {
    const char* names;
    const char* value_name;  // Empty for a flag.
    const char* help;        // {channels} stands for their names.
    VerbSet verbs;
    Result<> (*read)(const std::string& value, Options& options);
    const char* key = "";  // In the configuration. A row with no names is only there.
};

// What the help and the manual page list under one heading.
struct OptionGroup {
    const char* title;
    std::span<const OptionSpec> options;
};

[[nodiscard]] std::span<const OptionGroup> option_groups();

// Those of all the groups.
[[nodiscard]] std::span<const OptionSpec> option_table();

// The part of it that is about the HUD's looks.
[[nodiscard]] std::span<const OptionSpec> window_options();

// For a value that is one of a few words, which are in the order of an enum.
template <class Choice>
[[nodiscard]] Result<Choice> parse_choice(const std::string& value, const auto& names) {
    const auto* name = std::ranges::find(names, lower_case(value));
    if (name == names.end()) {
        return fail("there is no '{}'; the choices are {}", value,
                    list_names(names, std::identity{}));
    }
    return static_cast<Choice>(name - names.begin());
}

}  // namespace ringside
