#include "sources/symbols/table_cache.h"

#include <algorithm>

#include "base/pacer.h"
#include "base/system/files.h"
#include "sources/binaries/elf_file.h"
#include "sources/binaries/elf_symbols.h"
#include "sources/binaries/pe_symbols.h"
#include "sources/proc/proc_files.h"
#include "sources/symbols/code_files.h"
#include "sources/symbols/process_maps.h"
#include "sources/symbols/running_kernel.h"
#include "timeline/events/vdso.h"

namespace ringside {
namespace {

constexpr std::size_t kMostTableBytes = 12 << 20;
// Where the tables in use are larger than that, they push each other out. Reading one again takes
// at most one part in so many of the time.
constexpr std::int64_t kRereadingCostDivisor = 50;
constexpr Duration kLongestDownload = 30s;
constexpr Duration kLongestWaitAtEnd = 3s;

SymbolTable read_kallsyms(const std::string& path) {
    const auto fd = open_regular_file(path);
    return fd ? SymbolTable::from_kallsyms(fd->get()) : SymbolTable{};
}

}  // namespace

TableCache::Entry TableCache::load_file(const CodeId& code, Pid pid,
                                        const Debuginfod::Files& downloaded) const {
    const bool is_vdso = code.path == kVdsoPath;
    if (is_vdso && !options_.is_live && code.build_id.empty() &&
        !is_running_build(options_.recorded_kernel)) {
        return {};
    }
    UniqueFd fd = open_code(code, pid, options_.rights);
    if (!fd && !downloaded.executable.empty()) {
        fd = open_code({CodeKind::file, downloaded.executable, 0, code.build_id}, kNoPid, nullptr);
    }
    if (!fd) {
        return {.build_id_to_ask = is_vdso ? "" : code.build_id, .lacks_file = true};
    }
    if (!is_elf(fd.get())) {
        return {read_pe_symbols(fd.get(), code.path.substr(code.path.rfind('/') + 1))};
    }
    const std::string root = pid == kNoPid ? "" : folder_of(living_id_of(pid)) + "/root";
    ElfSymbols symbols = read_elf_symbols(
        fd.get(), {.path = code.path, .root = root, .downloaded = downloaded.debug});
    return {std::move(symbols.table), symbols.is_stripped && !is_vdso ? build_id_of(fd.get()) : ""};
}

SymbolTable TableCache::load_kernel() const {
    if (!options_.is_live && !(options_.reads_files && is_running_boot(options_.recorded_kernel))) {
        return {};
    }
    // Anyone can open it, but only root is shown the addresses.
    if (options_.rights != nullptr) {
        if (const auto fd = options_.rights->open_guarded({GuardedFile::Kind::kernel_symbols})) {
            return SymbolTable::from_kallsyms(fd->get());
        }
    }
    return read_kallsyms("/proc/kallsyms");
}

TableCache::Entry TableCache::load(const CodeId& code, const Origin& origin) const {
    if (code.kind == CodeKind::file) {
        return options_.reads_files ? load_file(code, origin.pid, {}) : Entry{};
    }
    return {code.kind == CodeKind::kernel ? load_kernel() : read_kallsyms(origin.guest_kernel)};
}

void TableCache::make_room() {
    constexpr std::size_t kBytesOfEntry = 1024;
    std::size_t bytes = 0;
    for (const auto& [code, entry] : entries_) {
        bytes += entry.table.bytes() + kBytesOfEntry;
    }
    // The kernel's is by far the slowest to read again.
    while (bytes > kMostTableBytes && entries_.size() > 1) {
        const auto oldest = std::ranges::min_element(entries_, {}, [](const auto& entry) {
            return std::pair{entry.first.kind == CodeKind::kernel, entry.second.last_used};
        });
        bytes -= oldest->second.table.bytes() + kBytesOfEntry;
        if (options_.is_live) {
            dropped_[oldest->first] = oldest->second.may_reread;
        }
        entries_.erase(oldest);
    }
}

bool TableCache::is_too_soon_for(const CodeId& code) {
    if (dropped_.empty() || entries_.contains(code)) {
        return false;
    }
    std::erase_if(dropped_,
                  [now = monotonic_now()](const auto& entry) { return entry.second <= now; });
    return can_wait_ && dropped_.contains(code);
}

TableCache::Entry& TableCache::entry_of(const CodeId& code, const Origin& origin) {
    auto known = entries_.find(code);
    if (known == entries_.end()) {
        make_room();
        const Duration before = thread_cpu_time();
        known = entries_.emplace(code, load(code, origin)).first;
        const Duration pause = (thread_cpu_time() - before) * kRereadingCostDivisor;
        known->second.may_reread = monotonic_now() + std::min(pause, Pacer::kLongestPause);
    }
    known->second.last_used = ++uses_;
    return known->second;
}

const SymbolTable& TableCache::table_of(const CodeId& code, const Origin& origin) {
    return entry_of(code, origin).table;
}

std::optional<SymbolTable::Found> TableCache::find(const CodeId& code, const Origin& origin,
                                                   std::uint64_t place) {
    if (is_too_soon_for(code)) {
        return std::nullopt;
    }
    Entry& entry = entry_of(code, origin);
    SymbolTable::Found found = entry.table.find(place);
    if (found.is_symbol || entry.build_id_to_ask.empty()) {
        return found;
    }
    const auto downloaded = debuginfod_.ask(entry.build_id_to_ask, entry.lacks_file);
    if (!downloaded) {
        entry.first_asked = std::min(entry.first_asked, monotonic_now());
        const bool waits = can_wait_ && monotonic_now() - entry.first_asked < kLongestDownload;
        return waits ? std::nullopt : std::optional{found};
    }
    entry.build_id_to_ask.clear();
    if (downloaded->debug.empty() && downloaded->executable.empty()) {
        return found;
    }
    if (Entry better = load_file(code, origin.pid, *downloaded); !better.table.empty()) {
        entry.table = std::move(better.table);
    }
    return entry.table.find(place);
}

void TableCache::finish_downloads() {
    debuginfod_.wait(kLongestWaitAtEnd);
    can_wait_ = false;
}

}  // namespace ringside
