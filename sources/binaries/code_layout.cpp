#include "sources/binaries/code_layout.h"

#include <algorithm>
#include <tuple>

namespace ringside {
namespace {

// As in perf: with a size, not weak, global, with fewer leading underscores, and then longer.
auto merit_of(const FunctionSymbol& symbol) {
    const std::size_t underscores = symbol.name.find_first_not_of('_');
    return std::tuple{symbol.size != 0, symbol.binding, SIZE_MAX - underscores, symbol.name.size()};
}

// Of equals, perf keeps the first in the file.
void sort_symbols(std::vector<FunctionSymbol>& symbols) {
    std::ranges::reverse(symbols);
    std::ranges::stable_sort(symbols, [](const FunctionSymbol& a, const FunctionSymbol& b) {
        return a.address != b.address ? a.address < b.address : merit_of(a) < merit_of(b);
    });
}

// A symbol with no size lasts until any other function is known to begin.
std::uint64_t end_of_unsized(const CodeLayout& layout, std::uint64_t address) {
    const Segment& segment = *segment_at(layout.segments, address);
    std::uint64_t end = segment.address + segment.size;
    const auto symbol =
        std::ranges::upper_bound(layout.symbols, address, {}, &FunctionSymbol::address);
    if (symbol != layout.symbols.end()) {
        end = std::min(end, symbol->address);
    }
    if (const UnwindRange* own = layout.range_at(address)) {
        return std::min(end, own->end());
    }
    const auto next = std::ranges::upper_bound(layout.ranges, address, {}, &UnwindRange::address);
    return next == layout.ranges.end() ? end : std::min(end, next->address);
}

// A symbol with no size that lies inside one with a size is only a label. It keeps none.
void size_symbols(CodeLayout& layout) {
    std::uint64_t covered_until = 0;
    for (FunctionSymbol& symbol : layout.symbols) {
        if (symbol.size != 0) {
            covered_until = symbol.address + symbol.size;
        } else if (symbol.address >= covered_until) {
            symbol.size = end_of_unsized(layout, symbol.address) - symbol.address;
        }
    }
}

}  // namespace

const Segment* segment_at(std::span<const Segment> segments, std::uint64_t address) {
    const auto found = std::ranges::find_if(segments, [address](const Segment& segment) {
        return address - segment.address < segment.size;
    });
    return found == segments.end() ? nullptr : &*found;
}

void CodeLayout::settle() {
    const auto is_outside = [this](const auto& function) {
        return segment_at(segments, function.address) == nullptr;
    };
    std::erase_if(ranges, is_outside);
    std::ranges::sort(ranges, {}, &UnwindRange::address);
    std::erase_if(symbols, is_outside);
    sort_symbols(symbols);
    size_symbols(*this);
    std::erase_if(symbols, [](const FunctionSymbol& symbol) { return symbol.size == 0; });
}

const FunctionSymbol* CodeLayout::symbol_at(std::uint64_t address) const {
    const auto next = std::ranges::upper_bound(symbols, address, {}, &FunctionSymbol::address);
    const FunctionSymbol* symbol = next == symbols.begin() ? nullptr : &*std::prev(next);
    return symbol != nullptr && address - symbol->address < symbol->size ? symbol : nullptr;
}

const UnwindRange* CodeLayout::range_at(std::uint64_t address) const {
    const auto next = std::ranges::upper_bound(ranges, address, {}, &UnwindRange::address);
    const UnwindRange* range = next == ranges.begin() ? nullptr : &*std::prev(next);
    return range != nullptr && address < range->end() ? range : nullptr;
}

}  // namespace ringside
