// Every option: its names, its help, the commands that take it, and how its value is read.
#pragma once

#include <span>
#include <string>

#include "overlay/options.h"

namespace ringside {

using VerbSet = unsigned;

[[nodiscard]] constexpr VerbSet set_of(Verb verb) {
    return 1U << static_cast<unsigned>(verb);
}

struct OptionSpec {
    const char* names;
    const char* value_name;  // Empty for a flag.
    const char* help;
    VerbSet verbs;
    Result<> (*read)(const std::string& value, Options& options);
};

[[nodiscard]] std::span<const OptionSpec> option_table();

}  // namespace ringside
