#include "base/system/plain_elf.h"

#include <elf.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <optional>
#include <span>

namespace ringside {
namespace {

constexpr std::uint64_t kMostSymbols = 1 << 22;
constexpr std::uint64_t kSymbolsInARead = 4096;
constexpr std::uint64_t kMostUsdtNotes = 1 << 16;
constexpr std::uint32_t kUsdtNoteType = 3;

// Those that lie inside the file.
template <class Record>
std::vector<Record> records_at(int file, std::uint64_t offset, std::uint64_t count) {
    std::vector<Record> records(count);
    const ssize_t size =
        pread(file, records.data(), count * sizeof(Record), static_cast<off_t>(offset));
    records.resize(static_cast<std::size_t>(std::max<ssize_t>(size, 0)) / sizeof(Record));
    return records;
}

// What lies outside the file reads as zeros.
template <class Record>
Record record_at(int file, std::uint64_t offset) {
    const std::vector<Record> records = records_at<Record>(file, offset, 1);
    return records.empty() ? Record{} : records.front();
}

// Nothing if it does not end soon.
std::string string_at(int file, std::uint64_t offset) {
    const std::vector<char> text = records_at<char>(file, offset, 4096);
    const auto end = std::ranges::find(text, '\0');
    return end == text.end() ? "" : std::string{text.begin(), end};
}

template <class Header, class Section, class Symbol, class Address>
class PlainElf {
public:
    explicit PlainElf(int file)
        : file_(file),
          header_(record_at<Header>(file, 0)),
          sections_(records_at<Section>(file, header_.e_shoff, header_.e_shnum)) {}

    [[nodiscard]] std::optional<Section> section_named(std::string_view name) const {
        const std::uint64_t names = section(header_.e_shstrndx).sh_offset;
        const auto found = std::ranges::find_if(sections_, [&](const Section& candidate) {
            return string_at(file_, names + candidate.sh_name) == name;
        });
        return found == sections_.end() ? std::nullopt : std::optional{*found};
    }

    [[nodiscard]] std::string function_at(std::uint64_t offset, std::uint32_t table_type) const {
        const auto table = std::ranges::find(sections_, table_type, &Section::sh_type);
        const std::uint64_t count =
            table == sections_.end()
                ? 0
                : std::min<std::uint64_t>(table->sh_size / sizeof(Symbol), kMostSymbols);
        for (std::uint64_t first = 0; first < count; first += kSymbolsInARead) {
            for (const Symbol& symbol :
                 records_at<Symbol>(file_, table->sh_offset + first * sizeof(Symbol),
                                    std::min(count - first, kSymbolsInARead))) {
                const Section code = section(symbol.st_shndx);
                if (ELF64_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF &&
                    symbol.st_value - code.sh_addr + code.sh_offset == offset) {
                    return string_at(file_, section(table->sh_link).sh_offset + symbol.st_name);
                }
            }
        }
        return "";
    }

    [[nodiscard]] std::vector<UsdtSite> usdt_sites() const {
        const auto padded = [](std::uint64_t size) { return (size + 3) / 4 * 4; };
        const Section notes = section_named(".note.stapsdt").value_or(Section{});
        const std::optional<Section> base = section_named(".stapsdt.base");
        std::vector<UsdtSite> sites;
        for (std::uint64_t at = 0, count = 0; at < notes.sh_size && count < kMostUsdtNotes;
             ++count) {
            const auto note = record_at<Elf32_Nhdr>(file_, notes.sh_offset + at);
            at += sizeof note + padded(note.n_namesz);
            if (note.n_type == kUsdtNoteType) {
                add_site(sites, notes.sh_offset + at, base);
            }
            at += padded(note.n_descsz);
        }
        return sites;
    }

private:
    [[nodiscard]] Section section(std::size_t index) const {
        return index < sections_.size() ? sections_[index] : Section{};
    }

    // 0 unless a section with these flags holds it.
    [[nodiscard]] std::uint64_t offset_of(Address address, std::uint64_t flags) const {
        for (const Section& candidate : sections_) {
            if (candidate.sh_type == SHT_PROGBITS && (candidate.sh_flags & flags) == flags &&
                address - candidate.sh_addr < candidate.sh_size) {
                return address - candidate.sh_addr + candidate.sh_offset;
            }
        }
        return 0;
    }

    // Three addresses come first. The second tells how far prelinking has moved the others.
    void add_site(std::vector<UsdtSite>& sites, std::uint64_t at,
                  const std::optional<Section>& base) const {
        struct Addresses {
            Address probe, base, semaphore;
        };
        const auto given = record_at<Addresses>(file_, at);
        const Address shift = base ? base->sh_addr - given.base : 0;
        std::string provider = string_at(file_, at + sizeof given);
        std::string name = string_at(file_, at + sizeof given + provider.size() + 1);
        if (const std::uint64_t offset = offset_of(given.probe + shift, SHF_EXECINSTR)) {
            sites.push_back(
                {std::move(provider), std::move(name), offset,
                 given.semaphore == 0 ? 0 : offset_of(given.semaphore + shift, SHF_WRITE)});
        }
    }

    int file_;
    Header header_;
    std::vector<Section> sections_;
};

// What is not a regular ELF file has no sections.
auto ask_elf(int file, const auto& question) {
    struct stat status{};
    const bool is_regular = fstat(file, &status) == 0 && S_ISREG(status.st_mode);
    const auto header = record_at<Elf32_Ehdr>(is_regular ? file : -1, 0);
    const bool is_elf =
        std::ranges::equal(std::span{header.e_ident}.first(SELFMAG), std::string_view{ELFMAG});
    if (is_elf && header.e_ident[EI_CLASS] == ELFCLASS32) {
        return question(PlainElf<Elf32_Ehdr, Elf32_Shdr, Elf32_Sym, Elf32_Addr>{file});
    }
    return question(PlainElf<Elf64_Ehdr, Elf64_Shdr, Elf64_Sym, Elf64_Addr>{is_elf ? file : -1});
}

}  // namespace

std::string function_at(int file, std::uint64_t offset, SymbolScope scope) {
    return ask_elf(file, [&](const auto& elf) {
        const std::string exported = elf.function_at(offset, SHT_DYNSYM);
        return exported.empty() && scope == SymbolScope::any ? elf.function_at(offset, SHT_SYMTAB)
                                                             : exported;
    });
}

std::vector<UsdtSite> usdt_sites_in(int file) {
    return ask_elf(file, [](const auto& elf) { return elf.usdt_sites(); });
}

std::string interpreter_of(int file) {
    return ask_elf(file, [file](const auto& elf) {
        const auto section = elf.section_named(".interp");
        return section ? string_at(file, section->sh_offset) : std::string{};
    });
}

bool has_section(int file, std::string_view name) {
    return ask_elf(file, [name](const auto& elf) { return elf.section_named(name).has_value(); });
}

}  // namespace ringside
