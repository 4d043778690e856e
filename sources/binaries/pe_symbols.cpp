#include "sources/binaries/pe_symbols.h"

#include <algorithm>
#include <array>
#include <deque>

#include "base/text.h"
#include "sources/binaries/eh_frame.h"
#include "sources/binaries/file_window.h"
#include "timeline/profile/pe_images.h"

namespace ringside {
namespace {

constexpr std::uint16_t kMachineI386 = 0x014C;
constexpr std::uint16_t kMachineAmd64 = 0x8664;
constexpr std::size_t kMostPeSections = 96;
constexpr std::size_t kMostPeEntries = 1 << 21;  // Of any one table.
constexpr std::size_t kLongestPeName = 1000;
constexpr std::size_t kMostPeNameBytes = 32 << 20;

// These structures are the file's own. An RVA is an offset in the image, once that is in memory.
struct CoffHeader {
    std::uint16_t machine;
    std::uint16_t section_count;
    std::uint32_t time;
    std::uint32_t symbols_offset;
    std::uint32_t symbol_count;
    std::uint16_t optional_header_size;
    std::uint16_t flags;
};

struct PeSection {
    std::array<char, 8> name;
    std::uint32_t size_in_memory;
    std::uint32_t rva;
    std::uint32_t size_in_file;
    std::uint32_t offset;
    std::array<std::uint32_t, 3> unused;
    std::uint32_t flags;

    [[nodiscard]] bool is_code() const { return (flags & 0x20000000U) != 0; }
    [[nodiscard]] std::uint32_t size() const {
        return size_in_memory == 0 ? size_in_file : size_in_memory;
    }
};

struct PeDirectory {
    std::uint32_t rva;
    std::uint32_t size;
};

struct ExportDirectory {
    std::array<std::uint32_t, 5> unused;
    std::uint32_t function_count;
    std::uint32_t name_count;
    std::uint32_t functions;
    std::uint32_t names;
    std::uint32_t ordinals;
};

struct RuntimeFunction {
    std::uint32_t begin;
    std::uint32_t end;
    std::uint32_t unwind_info;
};

struct PeImage {
    int fd = -1;
    CoffHeader coff{};
    bool is_64_bit = false;
    std::uint64_t base = 0;
    PeDirectory exports{};
    PeDirectory exceptions{};
    std::vector<PeSection> sections{};

    static constexpr std::uint64_t kCoffSymbolSize = 18;
    static constexpr std::uint64_t kBeyondAnyFile = std::uint64_t{1} << 60U;

    [[nodiscard]] std::uint64_t offset_of(std::uint64_t rva) const {
        const auto found = std::ranges::find_if(sections, [rva](const PeSection& section) {
            return rva - section.rva < section.size_in_file;
        });
        return found == sections.end() ? kBeyondAnyFile : rva - found->rva + found->offset;
    }
    [[nodiscard]] std::uint64_t strings_offset() const {
        return coff.symbols_offset + kCoffSymbolSize * coff.symbol_count;
    }
};

// Keeps the text that symbols point to.
class PeNames {
public:
    [[nodiscard]] bool is_full() const { return bytes_ >= kMostPeNameBytes; }
    std::string_view keep(std::string_view name) {
        bytes_ += name.size() + sizeof(std::string);
        return names_.emplace_back(name);
    }

private:
    std::deque<std::string> names_;
    std::size_t bytes_ = 0;
};

std::optional<PeImage> read_pe_headers(int fd) {
    FileWindow file{fd};
    const std::uint64_t signature = file.read<std::uint32_t>(0x3C);
    if (text_of(file.at(0, 2)) != "MZ" || file.read<std::uint32_t>(signature) != 0x4550) {
        return std::nullopt;
    }
    PeImage image{fd, file.read<CoffHeader>(signature + 4)};
    const std::uint64_t optional = signature + 4 + sizeof(CoffHeader);
    image.is_64_bit = file.read<std::uint16_t>(optional) == 0x020B;
    image.base = image.is_64_bit ? file.read<std::uint64_t>(optional + 24)
                                 : file.read<std::uint32_t>(optional + 28);
    const std::uint64_t directories = optional + (image.is_64_bit ? 112 : 96);
    const auto directory = [&](std::uint32_t index) {
        const bool is_there = index < file.read<std::uint32_t>(directories - 4);
        return is_there ? file.read<PeDirectory>(directories + index * sizeof(PeDirectory))
                        : PeDirectory{};
    };
    image.exports = directory(0);
    image.exceptions = directory(3);
    const std::uint64_t table = optional + image.coff.optional_header_size;
    const std::size_t count = std::min<std::size_t>(image.coff.section_count, kMostPeSections);
    for (std::size_t index = 0; index < count; ++index) {
        image.sections.push_back(file.read<PeSection>(table + index * sizeof(PeSection)));
    }
    return image;
}

std::vector<Segment> code_segments_of(const PeImage& image) {
    std::vector<Segment> segments;
    for (const PeSection& section : image.sections) {
        if (section.is_code()) {
            const std::uint64_t address = image.base + section.rva;
            segments.push_back({kImageOffset + section.rva, section.size(), address});
            segments.push_back(
                {section.offset, std::min(section.size(), section.size_in_file), address});
        }
    }
    return segments;
}

// On i386 the linker's name for a C function is `_name`, or `_name@BYTES` for stdcall.
std::string_view undecorated(std::string_view name, const PeImage& image) {
    if (image.coff.machine != kMachineI386 || !(name.starts_with('_') || name.starts_with('@'))) {
        return name;
    }
    return split_once(name.substr(1), '@').first;
}

void add_coff_symbols(const PeImage& image, PeNames& names, std::vector<FunctionSymbol>& symbols) {
    constexpr std::uint16_t kFunctionType = 0x20;
    constexpr std::uint8_t kExternalClass = 2;
    FileWindow table{image.fd};
    FileWindow strings{image.fd};
    const std::size_t count = std::min<std::size_t>(image.coff.symbol_count, kMostPeEntries);
    for (std::size_t index = 0; index < count && !names.is_full(); ++index) {
        ByteReader entry{table.at(image.coff.symbols_offset + index * PeImage::kCoffSymbolSize,
                                  PeImage::kCoffSymbolSize)};
        const Bytes short_name = entry.take(8);
        const auto value = entry.read<std::uint32_t>();
        const std::size_t section = entry.read<std::uint16_t>() - std::size_t{1};
        const bool is_function = entry.read<std::uint16_t>() == kFunctionType;
        const bool is_external = entry.read<std::uint8_t>() == kExternalClass;
        index += entry.read<std::uint8_t>();  // Its auxiliary entries.
        if (entry.overran()) {
            return;
        }
        if (section >= image.sections.size() || !image.sections[section].is_code() ||
            !(is_function || is_external)) {
            continue;
        }
        const Bytes name =
            load<std::uint32_t>(short_name) != 0
                ? short_name
                : strings.at(image.strings_offset() + load<std::uint32_t>(short_name, 4),
                             kLongestPeName);
        // The linker's own marks, such as __rt_psrelocs_start, share addresses with functions.
        symbols.push_back(
            {image.base + image.sections[section].rva + value, 0,
             names.keep(undecorated(c_string_in(name), image)),
             is_function ? FunctionSymbol::Binding::local : FunctionSymbol::Binding::weak});
    }
}

void add_exports(const PeImage& image, PeNames& names, std::vector<FunctionSymbol>& symbols) {
    // One window for each of the four tables, which are read side by side.
    FileWindow functions{image.fd};
    FileWindow pointers{image.fd};
    FileWindow ordinals{image.fd};
    FileWindow strings{image.fd};
    const auto exports = pointers.read<ExportDirectory>(image.offset_of(image.exports.rva));
    const std::uint64_t count =
        image.exports.size == 0 ? 0 : std::min(exports.name_count, 1U << 16U);
    for (std::uint64_t index = 0; index < count && !names.is_full(); ++index) {
        const std::uint64_t ordinal =
            ordinals.read<std::uint16_t>(image.offset_of(exports.ordinals + 2 * index));
        const auto rva =
            functions.read<std::uint32_t>(image.offset_of(exports.functions + 4 * ordinal));
        const auto name = pointers.read<std::uint32_t>(image.offset_of(exports.names + 4 * index));
        if (name == 0) {
            return;
        }
        const bool is_forwarded = rva - image.exports.rva < image.exports.size;
        if (ordinal < exports.function_count && !is_forwarded) {
            const Bytes text = strings.at(image.offset_of(name), kLongestPeName);
            symbols.push_back({image.base + rva, 0, names.keep(c_string_in(text))});
        }
    }
}

// Microsoft's compiler splits a function into parts, each chained to the one before.
std::uint32_t start_of_chain(const PeImage& image, FileWindow& file, RuntimeFunction part) {
    constexpr int kLongestChain = 32;
    constexpr unsigned kChainedFlag = 0x20;
    for (int link = 0; link < kLongestChain; ++link) {
        const std::uint64_t info = image.offset_of(part.unwind_info);
        if ((file.read<std::uint8_t>(info) & kChainedFlag) == 0) {
            break;
        }
        const std::uint64_t codes = file.read<std::uint8_t>(info + 2);
        part = file.read<RuntimeFunction>(info + 4 + 2 * (codes + codes % 2));
    }
    return part.begin;
}

std::vector<UnwindRange> read_pdata(const PeImage& image) {
    FileWindow table{image.fd};
    FileWindow infos{image.fd};
    std::vector<UnwindRange> ranges;
    const std::uint64_t start = image.offset_of(image.exceptions.rva);
    const std::size_t count =
        std::min(image.exceptions.size / sizeof(RuntimeFunction), kMostPeEntries);
    for (std::size_t index = 0; index < count; ++index) {
        const Bytes entry =
            table.at(start + index * sizeof(RuntimeFunction), sizeof(RuntimeFunction));
        if (entry.size() < sizeof(RuntimeFunction)) {
            break;
        }
        if (const auto part = load<RuntimeFunction>(entry); part.end > part.begin) {
            const std::uint32_t from_function = part.begin - start_of_chain(image, infos, part);
            ranges.push_back({image.base + part.begin, part.end - part.begin,
                              static_cast<std::int32_t>(from_function)});
        }
    }
    return ranges;
}

// A name of over eight letters is cut, or is "/OFFSET" in the table of strings.
bool is_eh_frame(const PeImage& image, const PeSection& section) {
    const std::string_view name = c_string_in(std::as_bytes(std::span{section.name}));
    const auto offset =
        name.starts_with('/') ? parse_number<std::uint32_t>(name.substr(1)) : std::nullopt;
    FileWindow file{image.fd};
    return name == ".eh_fram" ||
           (offset && c_string_in(file.at(image.strings_offset() + *offset, 16)) == ".eh_frame");
}

// For i386 there is no .pdata, but MinGW writes an .eh_frame.
std::vector<UnwindRange> unwind_ranges_of(const PeImage& image) {
    if (image.coff.machine == kMachineAmd64) {
        return read_pdata(image);
    }
    for (const PeSection& section : image.sections) {
        if (is_eh_frame(image, section)) {
            return read_eh_frame(image.fd,
                                 {section.offset, section.size(), image.base + section.rva},
                                 image.is_64_bit);
        }
    }
    return {};
}

// Functions begin at multiples of 16, after a `ret` or after padding with `int3` or `nop`.
std::uint64_t size_until_padding(const PeImage& image, FileWindow& file,
                                 const FunctionSymbol& symbol) {
    constexpr std::uint64_t kLongestGuess = 16 << 10;
    const std::uint64_t limit = std::min(symbol.size, kLongestGuess);
    const std::uint64_t offset = image.offset_of(symbol.address - image.base);
    for (std::uint64_t size = 16 - symbol.address % 16; size < limit; size += 16) {
        const std::string_view last = text_of(file.at(offset + size - 2, 2));
        if (last.empty() || last.ends_with('\xC3') || last == "\xCC\xCC" || last == "\xC3\xCC" ||
            last == "\xC3\x90" || last == "\x90\x90") {
            return size;
        }
    }
    return limit;
}

// Where only exports have symbols, the code up to the next one is mostly other functions.
void shorten_exports(const PeImage& image, CodeLayout& layout) {
    FileWindow file{image.fd};
    for (FunctionSymbol& symbol : layout.symbols) {
        if (layout.range_at(symbol.address) == nullptr) {
            symbol.size = size_until_padding(image, file, symbol);
        }
    }
}

}  // namespace

SymbolTable read_pe_symbols(int fd, std::string_view file_name) {
    const std::optional<PeImage> image = read_pe_headers(fd);
    if (!image) {
        return {};
    }
    PeNames names;
    CodeLayout layout{code_segments_of(*image), {}, unwind_ranges_of(*image)};
    add_coff_symbols(*image, names, layout.symbols);
    const bool is_stripped = layout.symbols.empty();
    add_exports(*image, names, layout.symbols);
    layout.settle();
    if (is_stripped) {
        shorten_exports(*image, layout);
    }
    return SymbolTable::from_layout(std::move(layout), file_name);
}

}  // namespace ringside
