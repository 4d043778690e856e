#include "base/system/files.h"
#include "sources/binaries/eh_frame.h"
#include "sources/binaries/pe_symbols.h"
#include "tests/fuzz/targets.h"
#include "timeline/profile/pe_images.h"

namespace ringside {
namespace {

void read_pe(Bytes input) {
    const SymbolTable table = read_pe_symbols(create_memory_file(input).value().get(), "input");
    for (std::uint64_t place = 0; place < 0x400; place += 8) {
        std::ignore = table.find(0x400 + place);
        std::ignore = table.find(kImageOffset + 0x1000 + place);
    }
}

// tests/support/windows_subject.s, linked for 64 and for 32 bits.
Seeds pe_seeds() {
    return {read_file("tests/fixtures/windows-64.dll").value(),
            read_file("tests/fixtures/windows-32.dll").value()};
}

void read_unwind_table(Bytes input) {
    const UniqueFd fd = create_memory_file(input).value();
    const Segment whole{0, input.size(), 0x1000};
    const bool is_64_bit = input.size() % 2 == 0;
    std::ignore = find_eh_frame(fd.get(), whole, is_64_bit);
    std::ignore = read_eh_frame(fd.get(), whole, is_64_bit);
}

// A CIE with the augmentation "zR", and one FDE.
Seeds unwind_table_seeds() {
    constexpr std::array<std::uint32_t, 11> kWords{16, 0,     0x00527A01, 0x01107801, 0x1B, 16,
                                                   24, 0x100, 0x20,       0,          0};
    return {std::string{text_of(std::as_bytes(std::span{kWords}))}};
}

constexpr std::array kSymbolTargets{
    FuzzTarget{"pe", read_pe, pe_seeds},
    FuzzTarget{"eh-frame", read_unwind_table, unwind_table_seeds},
};

}  // namespace

std::span<const FuzzTarget> symbol_targets() {
    return kSymbolTargets;
}

}  // namespace ringside
