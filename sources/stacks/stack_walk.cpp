#include "sources/stacks/stack_walk.h"

#include <algorithm>

#include "sources/stacks/frame_expression.h"

namespace ringside {
namespace {

// On arm64, the bits above these can hold a return address's signature.
constexpr std::uint64_t kAddressBits = (std::uint64_t{1} << 48U) - 1;

}  // namespace

StackWalk::StackWalk(const Architecture& architecture, const StackCopy& copy)
    : architecture_(architecture),
      registers_(architecture, copy),
      stack_{registers_[architecture.stack_pointer].value_or(0), copy.stack, architecture.word} {}

std::uint64_t StackWalk::place() const {
    return registers_[architecture_.program_counter].value_or(0) - (was_interrupted_ ? 0 : 1);
}

// Where the stack pointer is not known, the frame pointer tells where the frame saved its caller's.
std::optional<std::uint64_t> StackWalk::frame_address_by(const FrameRule& rule) const {
    if (!came_by_frame_pointer_ || architecture_.frame_record_is_on_top) {
        return evaluate(rule.frame_address, {registers_, stack_});
    }
    const auto record = std::ranges::find(rule.saved, architecture_.frame_pointer,
                                          &FrameRule::SavedRegister::number);
    const auto pointer = registers_[architecture_.frame_pointer];
    if (record == rule.saved.end() || !pointer) {
        return std::nullopt;
    }
    return *pointer - static_cast<std::uint64_t>(record->offset);
}

StackWalk::Step StackWalk::enter(const Registers& caller,
                                 std::optional<std::uint64_t> return_address) {
    if (!return_address) {
        return Step::broken;
    }
    if (*return_address == 0) {
        return Step::outermost;
    }
    registers_ = caller;
    registers_.set(architecture_.program_counter, *return_address & kAddressBits);
    return Step::taken;
}

StackWalk::Step StackWalk::step_by(const FrameRule& rule) {
    if (rule.is_outermost) {
        return Step::outermost;
    }
    const FrameContext context{registers_, stack_, frame_address_by(rule)};
    // Only a function that has called none can do without a frame.
    const std::uint64_t lowest =
        registers_[architecture_.stack_pointer].value_or(0) + (was_interrupted_ ? 0 : 1);
    if (!context.frame_address || (*context.frame_address < lowest && !rule.is_signal_frame)) {
        return Step::broken;
    }
    Registers caller = registers_;
    caller.set(architecture_.stack_pointer, context.frame_address);
    for (const auto& [number, offset, expression] : rule.saved) {
        const auto found = expression.empty()
                               ? *context.frame_address + static_cast<std::uint64_t>(offset)
                               : evaluate(expression, context);
        if (!found || gives_value(expression)) {
            caller.set(number, found);
        } else if (number == rule.return_register && stack_.is_beyond(*found)) {
            return Step::cut;
        } else if (*found >= stack_.start || number == rule.return_register) {
            // What lies below has been popped, and is back in its register.
            caller.set(number, stack_.read(*found));
        }
    }
    was_interrupted_ = rule.is_signal_frame;
    came_by_frame_pointer_ = false;
    return enter(caller, caller[rule.return_register]);
}

StackWalk::Step StackWalk::step_by_frame_pointer() {
    const std::uint64_t record = registers_[architecture_.frame_pointer].value_or(1);
    const std::size_t word = architecture_.word;
    if (record == 0 && came_by_frame_pointer_) {
        return Step::outermost;
    }
    if (record % word != 0 || record < registers_[architecture_.stack_pointer]) {
        return Step::broken;
    }
    const auto return_address = stack_.read(record + word);
    if (!return_address || *return_address == 0) {
        return stack_.is_beyond(record + word) ? Step::cut : Step::broken;
    }
    Registers caller = registers_;
    caller.set(architecture_.frame_pointer, stack_.read(record));
    caller.set(architecture_.stack_pointer, record + 2 * word);
    was_interrupted_ = false;
    came_by_frame_pointer_ = true;
    return enter(caller, return_address);
}

std::optional<std::uint64_t> StackWalk::address_beyond_padding() const {
    const auto top = registers_[architecture_.stack_pointer];
    if (!top || !architecture_.frame_record_is_on_top ||
        top == registers_[architecture_.frame_pointer]) {
        return std::nullopt;
    }
    return stack_.read(*top + architecture_.word);
}

StackWalk::Step StackWalk::step_over_padding() {
    Registers caller = registers_;
    caller.set(architecture_.stack_pointer,
               registers_[architecture_.stack_pointer].value_or(0) + 2 * architecture_.word);
    was_interrupted_ = false;
    came_by_frame_pointer_ = false;
    return enter(caller, address_beyond_padding());
}

}  // namespace ringside
