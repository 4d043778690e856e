// Evaluates the DWARF expressions by which an unwind table tells where a caller's registers are.
// libdw parses them, but evaluates them only in its own unwinder, which caches nothing.
#pragma once

#include <elfutils/libdw.h>

#include <span>

#include "sources/stacks/thread_state.h"

namespace ringside {

struct FrameContext {
    const Registers& registers;
    const StackMemory& stack;
    std::optional<std::uint64_t> frame_address{};  // DWARF's canonical one, once it is known.
};

// Nothing if it needs what was not copied, or an operation that compilers do not use for this.
[[nodiscard]] std::optional<std::uint64_t> evaluate(std::span<const Dwarf_Op> expression,
                                                    const FrameContext& context);

// Whether it gives a register's value, and not the address at which that was saved.
[[nodiscard]] bool gives_value(std::span<const Dwarf_Op> expression);

}  // namespace ringside
