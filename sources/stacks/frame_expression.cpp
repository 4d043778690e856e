#include "sources/stacks/frame_expression.h"

#include <dwarf.h>

namespace ringside {
namespace {

using Value = std::optional<std::uint64_t>;

// An unknown operand makes its result unknown, and so does the lack of one.
class Operands {
public:
    void push(Value value) { values_.at(depth_++ % values_.size()) = value; }
    Value pop() { return depth_ == 0 ? std::nullopt : values_.at(--depth_ % values_.size()); }

private:
    std::array<Value, 8> values_{};
    std::size_t depth_ = 0;
};

Value plus(Value value, std::uint64_t offset) {
    return value ? Value{*value + offset} : std::nullopt;
}

Value combine(std::uint8_t operation, Value left, Value right) {
    if (!left || !right) {
        return std::nullopt;
    }
    switch (operation) {
        case DW_OP_plus:
            return *left + *right;
        case DW_OP_minus:
            return *left - *right;
        case DW_OP_mul:
            return *left * *right;
        case DW_OP_and:
            return *left & *right;
        case DW_OP_shl:
            return *left << (*right % 64);
        case DW_OP_ge:
            return static_cast<std::int64_t>(*left) >= static_cast<std::int64_t>(*right) ? 1 : 0;
        default:
            return std::nullopt;
    }
}

Value result_of(const Dwarf_Op& operation, Operands& operands, const FrameContext& context) {
    const std::uint8_t atom = operation.atom;
    if (atom >= DW_OP_lit0 && atom <= DW_OP_lit31) {
        return atom - DW_OP_lit0;
    }
    if (atom >= DW_OP_const1u && atom <= DW_OP_consts) {
        return operation.number;
    }
    if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        return plus(context.registers[atom - unsigned{DW_OP_breg0}], operation.number);
    }
    switch (atom) {
        case DW_OP_call_frame_cfa:
            return context.frame_address;
        case DW_OP_regx:
            return context.registers[operation.number];
        case DW_OP_bregx:
            return plus(context.registers[operation.number], operation.number2);
        case DW_OP_plus_uconst:
            return plus(operands.pop(), operation.number);
        case DW_OP_deref:
            return context.stack.read(operands.pop().value_or(0));
        case DW_OP_stack_value:
            return operands.pop();
        default:
            const Value right = operands.pop();
            return combine(atom, operands.pop(), right);
    }
}

}  // namespace

std::optional<std::uint64_t> evaluate(std::span<const Dwarf_Op> expression,
                                      const FrameContext& context) {
    Operands operands;
    for (const Dwarf_Op& operation : expression) {
        if (operation.atom == DW_OP_drop) {
            operands.pop();
        } else {
            operands.push(result_of(operation, operands, context));
        }
    }
    const Value result = operands.pop();
    return result && context.stack.word == sizeof(std::uint32_t) ? *result & UINT32_MAX : result;
}

bool gives_value(std::span<const Dwarf_Op> expression) {
    return !expression.empty() &&
           (expression.back().atom == DW_OP_stack_value || expression.back().atom == DW_OP_regx);
}

}  // namespace ringside
