// Where the functions of a program or library lie, whatever the format of its file.
#pragma once

#include <cstdint>
#include <span>
#include <string_view>
#include <vector>

namespace ringside {

// A stretch of a file, and the address that the linker gave to it.
struct Segment {
    std::uint64_t offset = 0;
    std::uint64_t size = 0;
    std::uint64_t address = 0;
};

// The code that one entry of an unwind table covers.
struct UnwindRange {
    std::uint64_t address = 0;
    std::uint32_t size = 0;
    std::int32_t from_function = 0;  // Not 0 for a later part of a function that is split up.

    [[nodiscard]] std::uint64_t end() const { return address + size; }
    [[nodiscard]] std::uint64_t function() const {
        return address - static_cast<std::uint64_t>(std::int64_t{from_function});
    }
};

struct FunctionSymbol {
    enum class Binding : std::uint8_t { weak, local, global };

    std::uint64_t address = 0;
    std::uint64_t size = 0;  // 0 if the file does not say.
    std::string_view name{};
    Binding binding = Binding::global;
};

struct CodeLayout {
    std::vector<Segment> segments{};  // Those that hold code.
    std::vector<FunctionSymbol> symbols{};
    std::vector<UnwindRange> ranges{};

    // Sorts by address, with the alias that perf would choose last, and gives every symbol a size.
    // The functions below may be called only after it.
    void settle();

    [[nodiscard]] const FunctionSymbol* symbol_at(std::uint64_t address) const;
    [[nodiscard]] const UnwindRange* range_at(std::uint64_t address) const;
};

[[nodiscard]] const Segment* segment_at(std::span<const Segment> segments, std::uint64_t address);

}  // namespace ringside
