// A recording in memory. It shares its records with the history that they come from.
#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"
#include "base/unique_fd.h"

namespace ringside {

// Whole records. Packed, they are perf's compressed records, with a zstd frame of their own.
struct RecordBlock {
    ByteBuffer bytes;
    bool is_packed = false;
};

using SharedBlock = std::shared_ptr<const RecordBlock>;

struct Dump {
    ByteBuffer header;
    std::vector<SharedBlock> blocks{};
    std::optional<std::string> shortfall{};  // Why it holds less than was asked for.

    void add(ByteBuffer records) {
        blocks.push_back(std::make_shared<RecordBlock>(RecordBlock{std::move(records)}));
    }

    // Returns how many bytes it wrote. The error's message is the system's words alone.
    [[nodiscard]] Result<std::uint64_t> write_to(int fd, bool compress) const;
    // Compressed, and positioned at its start.
    [[nodiscard]] Result<UniqueFd> to_memory_file() const;
};

}  // namespace ringside
