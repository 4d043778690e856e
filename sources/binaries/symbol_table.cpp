#include "sources/binaries/symbol_table.h"

#include <algorithm>

#include "base/system/files.h"
#include "base/text.h"
#include "sources/binaries/demangle.h"

namespace ringside {
namespace {

// The entry that an address lies in, if any, and how far around the address the same is true.
template <class Entry>
struct Match {
    const Entry* entry;
    std::uint64_t start;
    std::uint64_t end;
};

template <class Entry>
Match<Entry> match_in(const std::vector<Entry>& sorted, std::uint64_t address) {
    const auto next = std::ranges::upper_bound(sorted, address, {}, &Entry::address);
    const std::uint64_t limit = next == sorted.end() ? UINT64_MAX : next->address;
    if (next == sorted.begin()) {
        return {nullptr, 0, limit};
    }
    const Entry& entry = *std::prev(next);
    const std::uint64_t end =
        entry.address + std::min<std::uint64_t>(entry.size, limit - entry.address);
    if (address < end) {
        return {&entry, entry.address, end};
    }
    return {nullptr, end, limit};
}

}  // namespace

void SymbolTable::add(std::uint64_t address, std::uint64_t size, std::string_view name) {
    if (const auto key = address != 0 && !name.empty() ? names_.add(name) : std::nullopt) {
        entries_.push_back(
            {address, static_cast<std::uint32_t>(std::min<std::uint64_t>(size, UINT32_MAX)), *key});
    }
}

// Of several at one place, the one that was added last is found.
void SymbolTable::sort() {
    const auto order_of = [](const Entry& entry) { return std::pair{entry.address, entry.name}; };
    if (!std::ranges::is_sorted(entries_, {}, order_of)) {
        std::ranges::sort(entries_, {}, order_of);
    }
}

SymbolTable SymbolTable::from_layout(CodeLayout settled, std::string_view file_name) {
    SymbolTable table;
    // Growing by steps would take the memory twice.
    table.entries_.reserve(settled.symbols.size());
    for (const FunctionSymbol& symbol : settled.symbols) {
        table.add(symbol.address, symbol.size, symbol.name);
    }
    std::erase_if(settled.ranges, [&table](const UnwindRange& range) {
        const auto match = match_in(table.entries_, range.address);
        return match.entry != nullptr && match.end >= range.end();
    });
    table.unnamed_ = std::move(settled.ranges);
    table.unnamed_.shrink_to_fit();
    table.file_name_ = file_name;
    table.segments_ = std::move(settled.segments);
    return table;
}

SymbolTable SymbolTable::from_kallsyms(int fd) {
    // No sizes are given. A function lasts until the next, and none is longer than this.
    constexpr std::uint64_t kLongestFunction = 1 << 17;
    SymbolTable table;
    // Only what is used takes memory, and growing by steps would take it twice.
    table.entries_.reserve(1 << 18);
    for_each_line(fd, [&](std::string_view line) {
        const auto [address, rest] = split_once(trim(line), ' ');
        const auto [type, name] = split_once(rest, ' ');
        if (type.size() == 1 && std::string_view{"tTwW"}.contains(type) &&
            !name.starts_with("__pfx_")) {
            table.add(parse_number<std::uint64_t>(address, 16).value_or(0), kLongestFunction,
                      name.substr(0, name.find_first_of(" \t")));
        }
    });
    table.sort();
    return table;
}

SymbolTable SymbolTable::from_perf_map(int fd) {
    SymbolTable table;
    const auto hexadecimal = [](std::string_view text) {
        return parse_number<std::uint64_t>(text.substr(text.starts_with("0x") ? 2 : 0), 16)
            .value_or(0);
    };
    for_each_line(fd, [&](std::string_view line) {
        const auto [start, rest] = split_once(trim(line), ' ');
        const auto [size, name] = split_once(rest, ' ');
        table.add(hexadecimal(start), hexadecimal(size), name);
    });
    table.sort();
    return table;
}

const Segment* SymbolTable::segment_of(std::uint64_t place) const {
    const auto found = std::ranges::find_if(segments_, [place](const Segment& segment) {
        return place - segment.offset < segment.size;
    });
    return found == segments_.end() ? nullptr : &*found;
}

SymbolTable::Found SymbolTable::find_symbol(std::uint64_t address) const {
    const auto [entry, start, end] = match_in(entries_, address);
    if (entry == nullptr) {
        return {start, end};
    }
    return {start, end, demangle(names_.at(entry->name)), true};
}

SymbolTable::Found SymbolTable::find_function(std::uint64_t address) const {
    Found found = find_symbol(address);
    if (found.is_symbol) {
        return found;
    }
    const auto [range, start, end] = match_in(unnamed_, address);
    if (range != nullptr && range->from_function != 0) {
        const Found whole = find_symbol(range->function());
        found.name = whole.name;
        found.is_symbol = whole.is_symbol;
    }
    if (range != nullptr && !found.is_symbol) {
        found.name = fmt::format("{}+{:#x}", file_name_, range->function());
    }
    found.start = std::max(found.start, start);
    found.end = std::min(found.end, end);
    return found;
}

SymbolTable::Found SymbolTable::find(std::uint64_t place) const {
    if (segments_.empty()) {
        return find_function(place);
    }
    const Segment* segment = segment_of(place);
    if (segment == nullptr) {
        return {place, place + 1};
    }
    Found found = find_function(place - segment->offset + segment->address);
    found.start = segment->offset + (std::max(found.start, segment->address) - segment->address);
    found.end = segment->offset + std::min(found.end - segment->address, segment->size);
    return found;
}

std::vector<std::uint64_t> SymbolTable::starts_of(
    const std::function<bool(std::string_view)>& is_wanted) const {
    std::vector<std::uint64_t> starts;
    for (const Entry& entry : entries_) {
        if (!is_wanted(names_.at(entry.name))) {
            continue;
        }
        const Segment* segment = segment_at(segments_, entry.address);
        const std::uint64_t start =
            segment == nullptr ? entry.address : entry.address - segment->address + segment->offset;
        if (starts.empty() || starts.back() != start) {
            starts.push_back(start);
        }
    }
    return starts;
}

std::optional<std::uint64_t> SymbolTable::start_of(std::string_view name) const {
    const auto starts = starts_of([name](std::string_view symbol) { return symbol == name; });
    return starts.empty() ? std::nullopt : std::optional{starts.front()};
}

}  // namespace ringside
