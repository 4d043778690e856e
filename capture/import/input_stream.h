// A file or a pipe, read piece by piece through a buffer or a mapping.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/error.h"
#include "base/unique_fd.h"
#include "capture/import/file_mapping.h"

namespace ringside {

class InputStream {
public:
    // "-" is standard input.
    static Result<InputStream> open(const std::string& path);
    static Result<InputStream> adopt(UniqueFd fd, const std::string& name);

    // One read, which blocks on an empty pipe. False at the end of the input.
    [[nodiscard]] Result<bool> fill();

    // Reads until `size` bytes are available, or to the end.
    [[nodiscard]] Result<> fill_to(std::size_t size);

    // From here on, a regular file is mapped and not copied.
    void read_in_place();
    // While it is held, what is available() stays where it is. Null if that is in a buffer.
    [[nodiscard]] const std::shared_ptr<const FileMapping>& mapping() const { return mapping_; }

    [[nodiscard]] Bytes available() const {
        return mapping_ ? mapping_->part(position_, end_ - begin_)
                        : Bytes{buffer_}.subspan(begin_, end_ - begin_);
    }
    void consume(std::size_t size) {
        begin_ += size;
        position_ += size;
    }

    // Where available() starts in the input.
    [[nodiscard]] std::uint64_t position() const { return position_; }

    // Known only for a regular file.
    [[nodiscard]] std::optional<std::uint64_t> size() const { return size_; }
    [[nodiscard]] int fd() const { return fd_.get(); }

    // Copies a pipe into a nameless temporary file, for formats that must be read out of order.
    // Nothing may have been consumed.
    [[nodiscard]] Result<> make_seekable();

    // From here on, what comes out of a pipe is also kept, up to a limit. Nothing may have been
    // read.
    void keep_copy();

    // The same input from its start.
    [[nodiscard]] Result<UniqueFd> again() const;

    // These need a regular file. read_at() fails if the range is not all inside it.
    void seek(std::uint64_t position);
    [[nodiscard]] Result<ByteBuffer> read_at(std::uint64_t position, std::uint64_t size) const;

private:
    InputStream(UniqueFd fd, std::optional<std::uint64_t> size) : fd_(std::move(fd)), size_(size) {}

    [[nodiscard]] Result<bool> fill_buffer();
    [[nodiscard]] Result<bool> fill_in_place();

    UniqueFd fd_;
    UniqueFd copy_;
    std::optional<std::uint64_t> size_;
    bool is_in_place_ = false;
    std::shared_ptr<const FileMapping> mapping_;
    ByteBuffer buffer_;
    std::size_t begin_ = 0;
    std::size_t end_ = 0;
    std::uint64_t position_ = 0;
};

}  // namespace ringside
