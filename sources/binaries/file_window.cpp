#include "sources/binaries/file_window.h"

#include <unistd.h>

#include <algorithm>

namespace ringside {

Bytes FileWindow::at(std::uint64_t offset, std::size_t size) {
    constexpr std::size_t kLeastRead = 8 << 10;
    const bool is_held = offset >= start_ && offset - start_ <= bytes_.size() &&
                         size <= bytes_.size() - (offset - start_);
    if (!is_held) {
        bytes_.resize(std::max(size, kLeastRead));
        const ssize_t count = pread(fd_, bytes_.data(), bytes_.size(), static_cast<off_t>(offset));
        bytes_.resize(static_cast<std::size_t>(std::max<ssize_t>(count, 0)));
        start_ = offset;
    }
    const Bytes rest = Bytes{bytes_}.subspan(offset - start_);
    return rest.first(std::min(size, rest.size()));
}

}  // namespace ringside
