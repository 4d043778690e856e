#include "sources/stacks/thread_state.h"

#include <bit>

namespace ringside {

#if defined(__x86_64__)
const Architecture* Architecture::of(std::uint64_t abi) {
    // rax, rdx, rcx, rbx, rsi, rdi, rbp, rsp, r8 to r15, rip
    static constexpr std::array<std::uint8_t, 17> kRegisters64{0,  3,  2,  1,  4,  5,  6,  7, 16,
                                                               17, 18, 19, 20, 21, 22, 23, 8};
    // eax, ecx, edx, ebx, esp, ebp, esi, edi, eip
    static constexpr std::array<std::uint8_t, 9> kRegisters32{0, 2, 3, 1, 7, 6, 4, 5, 8};
    static constexpr Architecture kX64{.perf_registers = kRegisters64,
                                       .stack_pointer = 7,
                                       .frame_pointer = 6,
                                       .program_counter = 16,
                                       .first_argument = 5,
                                       .word = 8,
                                       .frame_record_is_on_top = true};
    static constexpr Architecture kI386{.perf_registers = kRegisters32,
                                        .stack_pointer = 4,
                                        .frame_pointer = 5,
                                        .program_counter = 8,
                                        .first_argument = 3,
                                        .word = 4,
                                        .frame_record_is_on_top = true};
    if (abi == PERF_SAMPLE_REGS_ABI_32) {
        return &kI386;
    }
    return abi == PERF_SAMPLE_REGS_ABI_64 ? &kX64 : nullptr;
}
#elif defined(__aarch64__)
const Architecture* Architecture::of(std::uint64_t abi) {
    // x0 to x30, sp, pc
    static constexpr std::array<std::uint8_t, 33> kRegisters{
        0,  1,  2,  3,  4,  5,  6,  7,  8,  9,  10, 11, 12, 13, 14, 15, 16,
        17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30, 31, 32};
    static constexpr Architecture kArm64{.perf_registers = kRegisters,
                                         .stack_pointer = 31,
                                         .frame_pointer = 29,
                                         .program_counter = 32,
                                         .first_argument = 0,
                                         .word = 8,
                                         .frame_record_is_on_top = false};
    return abi == PERF_SAMPLE_REGS_ABI_64 ? &kArm64 : nullptr;
}
#else
const Architecture* Architecture::of(std::uint64_t /*abi*/) {
    return nullptr;
}
#endif

std::uint64_t Architecture::perf_mask() const {
    std::uint64_t mask = 0;
    for (const std::uint8_t number : perf_registers) {
        mask |= std::uint64_t{1} << number;
    }
    return mask;
}

Registers::Registers(const Architecture& architecture, const StackCopy& copy) {
    for (unsigned number = 0; number < architecture.perf_registers.size(); ++number) {
        const std::uint64_t bit = std::uint64_t{1} << architecture.perf_registers[number];
        const std::size_t offset =
            static_cast<std::size_t>(std::popcount(copy.register_mask & (bit - 1))) *
            sizeof(std::uint64_t);
        if ((copy.register_mask & bit) != 0 && offset < copy.registers.size()) {
            const auto value = load<std::uint64_t>(copy.registers, offset);
            set(number, architecture.word == sizeof value ? value : value & UINT32_MAX);
        }
    }
}

std::optional<std::uint64_t> StackMemory::read(std::uint64_t address) const {
    const std::uint64_t offset = address - start;
    if (offset > bytes.size() || bytes.size() - offset < word) {
        return std::nullopt;
    }
    return word == sizeof(std::uint64_t) ? load<std::uint64_t>(bytes, offset)
                                         : load<std::uint32_t>(bytes, offset);
}

bool StackMemory::is_beyond(std::uint64_t address) const {
    constexpr std::uint64_t kUsualStackSize = 8 << 20;
    return !read(address) && address - start < kUsualStackSize;
}

}  // namespace ringside
