// Steps through one copy of a stack, from each frame to its caller's.
#pragma once

#include "sources/stacks/thread_state.h"
#include "sources/stacks/unwind_table.h"

namespace ringside {

class StackWalk {
public:
    enum class Step : std::uint8_t {
        taken,
        outermost,  // The thread began here.
        cut,        // The caller lies beyond the copy.
        broken,
    };

    StackWalk(const Architecture& architecture, const StackCopy& copy);

    // An address inside the instruction that this frame is at: the call, unless it was interrupted.
    [[nodiscard]] std::uint64_t place() const;

    Step step_by(const FrameRule& rule);
    Step step_by_frame_pointer();

    // What the return address is, if this frame holds only a word that keeps the stack aligned.
    [[nodiscard]] std::optional<std::uint64_t> address_beyond_padding() const;
    Step step_over_padding();

private:
    [[nodiscard]] std::optional<std::uint64_t> frame_address_by(const FrameRule& rule) const;
    Step enter(const Registers& caller, std::optional<std::uint64_t> return_address);

    const Architecture& architecture_;
    Registers registers_;
    StackMemory stack_;
    bool was_interrupted_ = true;
    bool came_by_frame_pointer_ = false;
};

}  // namespace ringside
