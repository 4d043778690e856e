// The functions in one piece of code: a file, a kernel, or what a JIT compiler has written.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sources/binaries/code_layout.h"
#include "sources/binaries/name_store.h"

namespace ringside {

class SymbolTable {
public:
    // Its places are offsets in the file. A function with no symbol is called `file_name`+ADDRESS.
    static SymbolTable from_layout(CodeLayout settled, std::string_view file_name);
    // Also reads System.map. It is empty if the addresses are hidden.
    static SymbolTable from_kallsyms(int fd);
    static SymbolTable from_perf_map(int fd);

    struct Found {
        std::uint64_t start = 0;
        std::uint64_t end = 0;
        std::string name{};  // Demangled. Empty for the room between two functions.
        bool is_symbol = false;
    };

    [[nodiscard]] Found find(std::uint64_t place) const;
    // Whether the place lies in code of a file.
    [[nodiscard]] bool covers(std::uint64_t place) const { return segment_of(place) != nullptr; }
    [[nodiscard]] bool empty() const { return entries_.empty() && unnamed_.empty(); }
    [[nodiscard]] std::size_t bytes() const {
        return entries_.size() * sizeof(Entry) + unnamed_.size() * sizeof(UnwindRange) +
               names_.bytes();
    }

    // The place at which the symbol of that name begins.
    [[nodiscard]] std::optional<std::uint64_t> start_of(std::string_view name) const;
    // The same for each symbol that is wanted. Names are as the linker has them.
    [[nodiscard]] std::vector<std::uint64_t> starts_of(
        const std::function<bool(std::string_view)>& is_wanted) const;

private:
    struct Entry {
        std::uint64_t address;
        std::uint32_t size;
        NameStore::Key name;
    };

    void add(std::uint64_t address, std::uint64_t size, std::string_view name);
    void sort();
    [[nodiscard]] const Segment* segment_of(std::uint64_t place) const;
    [[nodiscard]] Found find_symbol(std::uint64_t address) const;
    [[nodiscard]] Found find_function(std::uint64_t address) const;

    std::vector<Entry> entries_;
    NameStore names_;
    std::vector<UnwindRange> unnamed_;
    std::string file_name_;
    std::vector<Segment> segments_;  // With none, places are addresses.
};

}  // namespace ringside
