// What a thread was doing in a slow interval that it does not do in a normal one.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "timeline/explain/blame.h"
#include "timeline/profile/stack_table.h"

namespace ringside {

// A share of the excess.
struct Portion {
    Reason reason = Reason::none;
    std::string name{};  // With no reason: of a function or a library.
    double share = 0;
};

struct Activity {
    Reason reason = Reason::none;           // That of most of the excess.
    std::optional<std::string> function{};  // The deepest that holds most of it.
    bool has_symbol = false;
    bool is_spread = false;             // None does, and `function` holds only a third.
    std::optional<std::string> file{};  // That it was reading or writing.
    std::vector<std::string> stack{};   // A typical one, innermost first.
    // Both have the largest first.
    std::vector<Portion> hot{};       // By function or, where that has no symbol, by library.
    std::vector<Portion> division{};  // By reason or, where there is none, by library.
};

[[nodiscard]] Activity activity_in(const StackTable& table, std::span<const SampledStack> stacks);

// Where a thread slept.
struct SleepPlace {
    WaitKind kind = WaitKind::unknown;
    std::optional<std::string> function{};  // The program's own that asked for the sleep.
    std::optional<std::string> library{};   // Of the code that did, if it has no symbol.
    bool is_in_graphics_driver = false;
    std::optional<std::string> file{};
    std::vector<std::string> stack{};  // Innermost first.
};

[[nodiscard]] SleepPlace place_of_sleep(const StackTable& table, const SampledSleep& sleep);

}  // namespace ringside
