// A part of a regular file, mapped so that its records can be decoded where they lie.
#pragma once

#include <cstdint>
#include <memory>

#include "base/bytes.h"
#include "base/system/mapping.h"

namespace ringside {

// If someone cuts the file meanwhile, what has gone reads as zeros, and not as SIGBUS.
class FileMapping {
public:
    // Null if the file system cannot map it.
    static std::shared_ptr<const FileMapping> create(int fd, std::uint64_t start,
                                                     std::uint64_t end);

    // How many pages of any mapped file have been read after they had gone.
    [[nodiscard]] static std::uint64_t pages_lost();

    FileMapping(const FileMapping&) = delete;
    FileMapping& operator=(const FileMapping&) = delete;
    ~FileMapping();

    [[nodiscard]] std::uint64_t end() const { return start_ + mapping_.memory().size(); }
    [[nodiscard]] Bytes part(std::uint64_t start, std::size_t size) const {
        return mapping_.memory().subspan(start - start_, size);
    }

private:
    FileMapping(Mapping mapping, std::uint64_t start);

    Mapping mapping_;
    std::uint64_t start_;
};

}  // namespace ringside
