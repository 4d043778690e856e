#include "sources/binaries/eh_frame.h"

#include <dwarf.h>
#include <elf.h>
#include <elfutils/libdw.h>

#include <algorithm>
#include <array>
#include <bit>
#include <map>

#include "sources/binaries/file_window.h"

namespace ringside {
namespace {

constexpr std::size_t kMostUnwindRanges = 1 << 20;

// `encoding` is one of DW_EH_PE_*. Those that compilers do not use for addresses give 0.
std::uint64_t read_encoded(ByteReader& reader, unsigned encoding, bool is_64_bit) {
    switch (encoding & 0x0FU) {
        case DW_EH_PE_absptr:
            return is_64_bit ? reader.read<std::uint64_t>() : reader.read<std::uint32_t>();
        case DW_EH_PE_udata4:
            return reader.read<std::uint32_t>();
        case DW_EH_PE_sdata4:
            return static_cast<std::uint64_t>(std::int64_t{reader.read<std::int32_t>()});
        case DW_EH_PE_udata8:
        case DW_EH_PE_sdata8:
            return reader.read<std::uint64_t>();
        default:
            return 0;
    }
}

// `here` is the address of the value itself.
std::uint64_t read_address(ByteReader& reader, unsigned encoding, bool is_64_bit,
                           std::uint64_t here) {
    const bool is_relative = (encoding & 0x70U) == DW_EH_PE_pcrel;
    const std::uint64_t address =
        read_encoded(reader, encoding, is_64_bit) + (is_relative ? here : 0);
    return is_64_bit ? address : address & UINT32_MAX;
}

// How the entries that refer to this CIE write their addresses.
unsigned encoding_in_cie(Bytes bytes, bool is_64_bit) {
    std::array<unsigned char, EI_NIDENT> identity{};
    identity[EI_CLASS] = is_64_bit ? ELFCLASS64 : ELFCLASS32;
    identity[EI_DATA] = std::endian::native == std::endian::little ? ELFDATA2LSB : ELFDATA2MSB;
    ByteBuffer copy{bytes.begin(), bytes.end()};
    Elf_Data data{};
    data.d_buf = copy.data();
    data.d_size = copy.size();
    Dwarf_Off next = 0;
    Dwarf_CFI_Entry entry{};
    if (dwarf_next_cfi(identity.data(), &data, true, 0, &next, &entry) != 0 ||
        !dwarf_cfi_cie_p(&entry)) {
        return DW_EH_PE_omit;
    }
    ByteReader arguments{
        std::as_bytes(std::span{entry.cie.augmentation_data, entry.cie.augmentation_data_size})};
    for (const char letter : std::string_view{entry.cie.augmentation}) {
        if (letter == 'R') {
            return arguments.read<std::uint8_t>();
        }
        if (letter == 'P') {
            read_encoded(arguments, arguments.read<std::uint8_t>(), is_64_bit);
        } else if (letter == 'L') {
            arguments.take(1);
        }
    }
    return DW_EH_PE_absptr;
}

}  // namespace

std::vector<UnwindRange> read_eh_frame(int fd, const Segment& section, bool is_64_bit) {
    constexpr std::uint32_t kLongestCie = 1024;
    FileWindow file{fd};
    std::map<std::uint64_t, unsigned> encodings;  // By the CIE's place in the section.
    std::vector<UnwindRange> ranges;
    std::uint64_t next = 0;
    while (next < section.size && ranges.size() < kMostUnwindRanges) {
        const std::uint64_t at = next;
        ByteReader entry{file.at(section.offset + at, 24)};
        const auto length = entry.read<std::uint32_t>();
        const auto back_to_cie = entry.read<std::uint32_t>();
        if (length == 0 || length == UINT32_MAX) {
            break;
        }
        next = at + 4 + length;
        if (back_to_cie == 0) {
            const Bytes cie = file.at(section.offset + at, 4 + std::min(length, kLongestCie));
            encodings[at] = encoding_in_cie(cie, is_64_bit);
        } else if (const auto cie = encodings.find(at + 4 - back_to_cie); cie != encodings.end()) {
            const std::uint64_t address =
                read_address(entry, cie->second, is_64_bit, section.address + at + 8);
            const std::uint64_t size = read_encoded(entry, cie->second, is_64_bit);
            if (size != 0 && size <= UINT32_MAX) {
                ranges.push_back({address, static_cast<std::uint32_t>(size)});
            }
        }
    }
    return ranges;
}

std::uint64_t find_eh_frame(int fd, const Segment& header, bool is_64_bit) {
    FileWindow file{fd};
    ByteReader reader{file.at(header.offset, 12)};
    const auto version = reader.read<std::uint8_t>();
    const auto encoding = reader.read<std::uint8_t>();
    reader.take(2);  // The encodings of its search table.
    return version == 1 ? read_address(reader, encoding, is_64_bit, header.address + 4) : 0;
}

}  // namespace ringside
