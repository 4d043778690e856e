// The stacks that samples fell in, and the code that they lie in. It can be copied.
//
// Names come later than samples, as symbols, so a stack is kept as places in code and is named only
// when someone asks.
#pragma once

#include <map>
#include <string>

#include "timeline/events/domain_events.h"
#include "timeline/events/mode.h"
#include "timeline/store/indices.h"

namespace ringside {

inline constexpr std::string_view kUnmapped = "[unknown]";
inline constexpr std::string_view kFolded = "[folded]";
inline constexpr std::string_view kCutStack = "[cut]";
inline constexpr std::string_view kBrokenStack = "[broken]";

// Entries that stand for no code: for samples that lie in none, for those whose places have been
// folded, and for the outer end of a stack that is not whole.
inline constexpr CodeIndex kNowhere{0};
inline constexpr CodeIndex kFoldedCode{1};
inline constexpr CodeIndex kCutCode{2};
inline constexpr CodeIndex kBrokenCode{3};

[[nodiscard]] constexpr bool is_real_code(CodeIndex code) {
    return code > kBrokenCode;
}

// What a function with no symbol is called: the name of its file, in brackets.
[[nodiscard]] std::string stand_in_for(const std::string& path);

// The entry of a map of ranges, by their starts, that holds `place`.
[[nodiscard]] auto range_at(auto& ranges, std::uint64_t place) {
    auto found = ranges.upper_bound(place);
    return found != ranges.begin() && place < std::prev(found)->second.end ? std::prev(found)
                                                                           : ranges.end();
}

struct Code {
    struct Function {
        std::uint64_t end;
        std::string name;
    };

    CodeId id{};
    std::map<std::uint64_t, Function> functions{};  // By their starts.
    Pid seen_in = kNoPid;                           // The latest process and domain that ran it.
    DomainHandle domain{};
};

// A place in code, and the stack that led there.
struct StackKey {
    std::uint64_t place = 0;
    CodeIndex code = kNowhere;
    StackIndex caller = kNoStack;
    Mode mode = Mode::unknown;

    bool operator==(const StackKey&) const = default;
};

struct Stack : StackKey {
    StackIndex alone = kNoStack;  // The same place with no callers, once this has been sampled.
    std::int64_t samples = 0;
    Timestamp last_sampled = kTimeZero;
};

struct StackTable {
    SlotTable<CodeIndex, Code> codes;
    SlotTable<StackIndex, Stack> stacks;

    // The first stacks take the folded samples of each mode.
    [[nodiscard]] static StackIndex folded(Mode mode) { return StackIndex{number(mode)}; }

    [[nodiscard]] bool is_named(const Stack& stack) const;
    [[nodiscard]] std::string name_of(const Stack& stack) const;

    // Where the samples of one of this table's stacks are, given which of them are still there: in
    // itself, or else in the same place with no callers, or else among the folded.
    [[nodiscard]] StackIndex heir_of(StackIndex index, const auto& is_there) const {
        if (is_there(index)) {
            return index;
        }
        const Stack& stack = stacks[index];
        return stack.alone != kNoStack && is_there(stack.alone) ? stack.alone : folded(stack.mode);
    }
};

}  // namespace ringside
