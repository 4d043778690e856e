#include "sources/binaries/elf_symbols.h"

#include <elfutils/libdwfl.h>
#include <fcntl.h>

#include <algorithm>
#include <cerrno>
#include <deque>

#include "base/owned.h"
#include "base/text.h"
#include "sources/binaries/demangle.h"
#include "sources/binaries/eh_frame.h"
#include "sources/binaries/elf_file.h"
#include "sources/binaries/file_window.h"
#include "sources/binaries/plt_stubs.h"
#include "timeline/events/vdso.h"

namespace ringside {
namespace {

struct DebugSearch {
    DebugFileClues clues;
    bool has_failed = false;
};

// libdw asks for it if the file has no .symtab. Without one, it goes on to .gnu_debugdata.
int find_debug_file(Dwfl_Module* /*module*/, void** user_data, const char* /*name*/,
                    Dwarf_Addr /*base*/, const char* /*file*/, const char* link, GElf_Word crc,
                    char** /*found_path*/) {
    DebugSearch& search = *static_cast<DebugSearch*>(*user_data);
    search.clues.link = link == nullptr ? "" : link;
    search.clues.link_crc = crc;
    const UniqueFd fd = open_debug_file(search.clues);
    search.has_failed = !fd;
    errno = 0;  // Or libdw would give up on the file.
    return fd ? fcntl(fd.get(), F_DUPFD_CLOEXEC, 0) : -1;
}

constexpr Dwfl_Callbacks kLocalFilesOnly{nullptr, find_debug_file, dwfl_offline_section_address,
                                         nullptr};

std::vector<Segment> segments_in(Elf* elf, GElf_Word type, GElf_Word flags = 0) {
    std::vector<Segment> segments;
    GElf_Phdr header{};
    for (int index = 0; gelf_getphdr(elf, index, &header) != nullptr; ++index) {
        if (header.p_type == type && (header.p_flags & flags) == flags) {
            segments.push_back({header.p_offset, header.p_filesz, header.p_vaddr});
        }
    }
    return segments;
}

std::vector<UnwindRange> unwind_ranges_in(Elf* elf, int fd) {
    const bool is_64_bit = gelf_getclass(elf) == ELFCLASS64;
    if (const auto section = find_section(elf, ".eh_frame")) {
        return read_eh_frame(fd, {section->sh_offset, section->sh_size, section->sh_addr},
                             is_64_bit);
    }
    // Even the list of sections may have been stripped.
    const std::vector<Segment> headers = segments_in(elf, PT_GNU_EH_FRAME);
    const std::vector<Segment> loaded = segments_in(elf, PT_LOAD);
    const std::uint64_t address = headers.empty() ? 0 : find_eh_frame(fd, headers[0], is_64_bit);
    const Segment* around = segment_at(loaded, address);
    if (address == 0 || around == nullptr) {
        return {};
    }
    const std::uint64_t inside = address - around->address;
    return read_eh_frame(fd, {around->offset + inside, around->size - inside, address}, is_64_bit);
}

// Functions in assembly language often have no type. On Arm, "$x" and "$d" only mark code and data.
bool is_code_label(const GElf_Sym& symbol, std::string_view name, Elf* elf, GElf_Word index) {
    GElf_Shdr section{};
    return GELF_ST_TYPE(symbol.st_info) == STT_NOTYPE && !name.starts_with('$') &&
           gelf_getshdr(elf_getscn(elf, index), &section) != nullptr &&
           (section.sh_flags & SHF_EXECINSTR) != 0 &&
           symbol.st_value - section.sh_addr < section.sh_size;
}

FunctionSymbol::Binding binding_of(const GElf_Sym& symbol) {
    switch (GELF_ST_BIND(symbol.st_info)) {
        case STB_WEAK:
            return FunctionSymbol::Binding::weak;
        case STB_GLOBAL:
            return FunctionSymbol::Binding::global;
        default:
            return FunctionSymbol::Binding::local;
    }
}

std::vector<FunctionSymbol> functions_in(Dwfl_Module* module, GElf_Addr bias) {
    std::vector<FunctionSymbol> functions;
    for (int index = 1, count = dwfl_module_getsymtab(module); index < count; ++index) {
        GElf_Sym symbol{};
        GElf_Addr address = 0;
        GElf_Word section = SHN_UNDEF;
        Elf* elf = nullptr;
        const char* name =
            dwfl_module_getsym_info(module, index, &symbol, &address, &section, &elf, nullptr);
        if (name == nullptr || *name == '\0' || section == SHN_UNDEF) {
            continue;
        }
        const unsigned type = GELF_ST_TYPE(symbol.st_info);
        if (type == STT_FUNC || type == STT_GNU_IFUNC ||
            is_code_label(symbol, name, elf, section)) {
            functions.push_back({address - bias, symbol.st_size, name, binding_of(symbol)});
        }
    }
    return functions;
}

// `names` keeps the text that the symbols point to.
std::vector<FunctionSymbol> name_plt_stubs(const CodeLayout& layout, Elf* elf, int fd,
                                           std::deque<std::string>& names) {
    std::vector<FunctionSymbol> symbols;
    for (const PltStub& stub : find_plt_stubs(elf, fd)) {
        std::string_view callee = stub.callee;
        if (const FunctionSymbol* own = layout.symbol_at(stub.resolver); callee.empty() && own) {
            callee = own->name;
        }
        if (!callee.empty()) {
            symbols.push_back(
                {stub.address, stub.size, names.emplace_back(callee).append(kPltSuffix)});
        }
    }
    return symbols;
}

// Where the last instruction of a function jumps to, or 0.
std::uint64_t target_of_last_jump(Bytes code, std::uint64_t end, GElf_Half machine) {
    if (code.size() < 2) {
        return 0;
    }
    const auto last = code.size() < 4 ? 0 : load<std::int32_t>(code, code.size() - 4);
    if (machine == EM_AARCH64) {
        const auto bits = static_cast<std::uint32_t>(last);
        const std::int64_t words = static_cast<std::int32_t>(bits << 6U) / 64;
        return bits >> 26U == 5 ? end - 4 + static_cast<std::uint64_t>(words * 4) : 0;
    }
    if (code.size() >= 5 && code[code.size() - 5] == std::byte{0xE9}) {
        return end + static_cast<std::uint64_t>(std::int64_t{last});
    }
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): it is a signed distance, and no character.
    const std::int64_t near = load<std::int8_t>(code, code.size() - 1);
    return code[code.size() - 2] == std::byte{0xEB} ? end + static_cast<std::uint64_t>(near) : 0;
}

// On many kernels, what the vDSO exports is only a jump to a function with no symbol.
std::vector<FunctionSymbol> name_jump_targets(const CodeLayout& layout, Elf* elf, int fd) {
    constexpr std::uint64_t kLongestJump = 32;
    GElf_Ehdr header{};
    gelf_getehdr(elf, &header);
    FileWindow file{fd};
    std::vector<FunctionSymbol> targets;
    for (const FunctionSymbol& symbol : layout.symbols) {
        const Segment* segment = segment_at(layout.segments, symbol.address);
        if (segment == nullptr || symbol.size > kLongestJump) {
            continue;
        }
        const Bytes code =
            file.at(symbol.address - segment->address + segment->offset, symbol.size);
        const std::uint64_t target =
            target_of_last_jump(code, symbol.address + symbol.size, header.e_machine);
        const UnwindRange* range = layout.range_at(target);
        if (range != nullptr && range->address == target && layout.symbol_at(target) == nullptr) {
            targets.push_back({target, range->size, symbol.name, symbol.binding});
        }
    }
    return targets;
}

// Aliases keep their order.
void merge_symbols(CodeLayout& layout, std::vector<FunctionSymbol> more) {
    std::ranges::stable_sort(more, {}, &FunctionSymbol::address);
    const auto middle = layout.symbols.insert(layout.symbols.end(), more.begin(), more.end());
    std::ranges::inplace_merge(layout.symbols, middle, {}, &FunctionSymbol::address);
}

}  // namespace

ElfSymbols read_elf_symbols(int fd, DebugFileClues clues) {
    DebugSearch search{std::move(clues)};
    search.clues.build_id = build_id_of(fd);
    const Owned<Dwfl, dwfl_end> session{dwfl_begin(&kLocalFilesOnly)};
    const int copy = fcntl(fd, F_DUPFD_CLOEXEC, 0);  // The library keeps it, if it succeeds.
    Dwfl_Module* module = dwfl_report_elf(session.get(), "", "", copy, 0, true);
    GElf_Addr bias = 0;
    Elf* elf = module != nullptr ? dwfl_module_getelf(module, &bias) : nullptr;
    if (module == nullptr) {
        close(copy);
    }
    if (elf == nullptr) {
        return {};
    }
    void** user_data = nullptr;
    dwfl_module_info(module, &user_data, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr);
    *user_data = &search;

    CodeLayout layout{segments_in(elf, PT_LOAD, PF_X), functions_in(module, bias),
                      unwind_ranges_in(elf, fd)};
    layout.settle();
    for (FunctionSymbol& symbol : layout.symbols) {
        symbol.name = split_once(symbol.name, '@').first;  // Its version follows.
    }
    const std::string& path = search.clues.path;
    std::deque<std::string> names;
    merge_symbols(layout, path == kVdsoPath ? name_jump_targets(layout, elf, fd)
                                            : name_plt_stubs(layout, elf, fd, names));
    return {SymbolTable::from_layout(std::move(layout), path.substr(path.rfind('/') + 1)),
            search.has_failed};
}

}  // namespace ringside
