// Reads pieces of a file that cannot be trusted, and holds only a little of it at a time.
#pragma once

#include "base/bytes.h"

namespace ringside {

class FileWindow {
public:
    explicit FileWindow(int fd) : fd_(fd) {}

    // Shorter where the file ends. It is valid until the next call.
    [[nodiscard]] Bytes at(std::uint64_t offset, std::size_t size);

    // Zero where the file ends.
    template <class Value>
    [[nodiscard]] Value read(std::uint64_t offset) {
        return ByteReader{at(offset, sizeof(Value))}.read<Value>();
    }

private:
    int fd_;
    std::uint64_t start_ = 0;
    ByteBuffer bytes_;
};

}  // namespace ringside
