#include "capture/import/input_stream.h"

#include <poll.h>
#include <sys/stat.h>

#include <cerrno>

#include "base/system/files.h"

namespace ringside {
namespace {

constexpr std::size_t kReadSize = 256 << 10;
constexpr std::size_t kMappedSize = 2 << 20;
constexpr std::uint64_t kLargestCopy = 512 << 20;

}  // namespace

Result<InputStream> InputStream::open(const std::string& path) {
    return adopt(path == "-" ? UniqueFd{fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)}
                             : TRY(open_file(path, O_RDONLY)),
                 path);
}

Result<InputStream> InputStream::adopt(UniqueFd fd, const std::string& name) {
    struct stat status{};
    if (fstat(fd.get(), &status) != 0) {
        return fail_system(errno, "cannot read standard input");
    }
    if (S_ISDIR(status.st_mode)) {
        return fail("{} is a folder; name a file (perf record --threads is not read)", name);
    }
    if (isatty(fd.get()) != 0) {
        return fail("standard input is a terminal; pipe a recording into it, or name a file");
    }
    // Files in /proc and tracefs claim to be regular and empty, and must be read like pipes.
    const bool is_file =
        S_ISREG(status.st_mode) && status.st_size > 0 && lseek(fd.get(), 0, SEEK_CUR) == 0;
    const auto size = static_cast<std::uint64_t>(status.st_size);
    return InputStream{std::move(fd), is_file ? std::optional{size} : std::nullopt};
}

void InputStream::read_in_place() {
    if (size_) {
        seek(position_);
        is_in_place_ = true;
    }
}

Result<bool> InputStream::fill() {
    return is_in_place_ ? fill_in_place() : fill_buffer();
}

Result<bool> InputStream::fill_in_place() {
    const std::uint64_t reached = position_ + (end_ - begin_);
    if (!mapping_ || mapping_->end() == reached) {
        // A recording can still be growing.
        struct stat status{};
        if (fstat(fd_.get(), &status) != 0) {
            return fail_system(errno, "it cannot be read");
        }
        const auto end =
            std::min(reached + kMappedSize, static_cast<std::uint64_t>(status.st_size));
        if (end <= reached) {
            return false;
        }
        mapping_ = FileMapping::create(fd_.get(), position_, end);
    }
    if (!mapping_) {
        is_in_place_ = false;
        seek(position_);
        return fill_buffer();
    }
    end_ += std::min<std::uint64_t>(kReadSize, mapping_->end() - reached);
    return true;
}

Result<bool> InputStream::fill_buffer() {
    if (begin_ > 0) {
        std::memmove(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
        end_ -= std::exchange(begin_, 0);
    }
    buffer_.resize(std::max(buffer_.size(), end_ + kReadSize));
    while (true) {
        const ssize_t size = read(fd_.get(), &buffer_[end_], kReadSize);
        if (size >= 0) {
            if (copy_ && (position_ > kLargestCopy ||
                          !write_all(copy_.get(), Bytes{buffer_}.subspan(
                                                      end_, static_cast<std::size_t>(size))))) {
                copy_.reset();
            }
            end_ += static_cast<std::size_t>(size);
            return size > 0;
        }
        if (errno == EAGAIN) {
            pollfd readable{fd_.get(), POLLIN, 0};
            poll(&readable, 1, -1);
        } else if (errno != EINTR) {
            return fail_system(errno, "it cannot be read");
        }
    }
}

Result<> InputStream::fill_to(std::size_t size) {
    for (bool more = true; more && available().size() < size;) {
        more = TRY(fill());
    }
    return {};
}

Result<> InputStream::make_seekable() {
    if (size_) {
        return {};
    }
    copy_.reset();
    UniqueFd copy = TRY(create_nameless_file());
    for (bool more = true; more;) {
        if (const auto written = write_all(copy.get(), available()); !written) {
            return fail("it cannot be copied out of the pipe: {}; name the file, or set TMPDIR",
                        written.error().message);
        }
        consume(available().size());
        more = TRY(fill());
    }
    fd_ = std::move(copy);
    size_ = position_;
    seek(0);
    return {};
}

void InputStream::keep_copy() {
    copy_ = size_ ? UniqueFd{} : create_nameless_file().value_or(UniqueFd{});
}

Result<UniqueFd> InputStream::again() const {
    if (size_) {
        return UniqueFd{fcntl(fd_.get(), F_DUPFD_CLOEXEC, 0)};
    }
    return copy_ ? open_file(fmt::format("/proc/self/fd/{}", copy_.get()), O_RDONLY)
                 : fail("the stream is too long to be kept; replay it from a file");
}

void InputStream::seek(std::uint64_t position) {
    position_ = std::min(position, size_.value_or(0));
    lseek(fd_.get(), static_cast<off_t>(position_), SEEK_SET);
    mapping_.reset();
    begin_ = 0;
    end_ = 0;
}

Result<ByteBuffer> InputStream::read_at(std::uint64_t position, std::uint64_t size) const {
    const std::uint64_t total = size_.value_or(0);
    if (position > total || size > total - position) {
        return fail("it is cut short");
    }
    ByteBuffer bytes(size);
    if (pread(fd_.get(), bytes.data(), size, static_cast<off_t>(position)) != std::ssize(bytes)) {
        return fail_system(errno, "it cannot be read");
    }
    return bytes;
}

}  // namespace ringside
