// A thread's registers, by DWARF's numbers, and the copy of its stack that they point into.
#pragma once

#include <array>
#include <optional>
#include <span>

#include "perf/records/record.h"

namespace ringside {

struct Architecture {
    std::span<const std::uint8_t> perf_registers;  // perf's number for each of DWARF's.
    unsigned stack_pointer;
    unsigned frame_pointer;
    unsigned program_counter;
    unsigned first_argument;  // Of a system call.
    std::size_t word;
    // If not, a frame record tells the caller's frame pointer, but not its stack pointer.
    bool frame_record_is_on_top;

    // Of this machine's programs with that PERF_SAMPLE_REGS_ABI. Null if they cannot be unwound.
    [[nodiscard]] static const Architecture* of(std::uint64_t abi);
    // The registers that an event must copy.
    [[nodiscard]] std::uint64_t perf_mask() const;
};

class Registers {
public:
    static constexpr unsigned kCount = 33;

    Registers(const Architecture& architecture, const StackCopy& copy);

    [[nodiscard]] std::optional<std::uint64_t> operator[](std::uint64_t number) const {
        return number < kCount ? values_.at(number) : std::nullopt;
    }
    void set(unsigned number, std::optional<std::uint64_t> value) { values_.at(number) = value; }

private:
    std::array<std::optional<std::uint64_t>, kCount> values_{};
};

struct StackMemory {
    std::uint64_t start;
    Bytes bytes;
    std::size_t word;

    [[nodiscard]] std::optional<std::uint64_t> read(std::uint64_t address) const;
    // Whether it is not in the copy, but could be further up the same stack.
    [[nodiscard]] bool is_beyond(std::uint64_t address) const;
};

}  // namespace ringside
