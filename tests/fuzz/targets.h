// The fuzz targets: one for each parser that the project wrote.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/bytes.h"

namespace ringside {

using Seeds = std::vector<std::string>;

struct FuzzTarget {
    std::string_view name;
    void (*run)(Bytes input);
    Seeds (*seeds)();
};

// These go on through the timeline to every kind of output.
[[nodiscard]] std::span<const FuzzTarget> file_targets();
[[nodiscard]] std::span<const FuzzTarget> message_targets();
[[nodiscard]] std::span<const FuzzTarget> symbol_targets();

// The start of each file in a folder of the corpus. None if there is no corpus.
[[nodiscard]] Seeds corpus_seeds(const std::string& folder, std::size_t size);

}  // namespace ringside
