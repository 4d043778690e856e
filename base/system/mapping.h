// The owner of one shared memory mapping.
#pragma once

#include <sys/mman.h>

#include <cerrno>
#include <cstddef>
#include <span>
#include <utility>

#include "base/error.h"

namespace ringside {

class Mapping {
public:
    // Maps `fd`, or zeroed memory if that is -1.
    static Result<Mapping> create(int fd, std::size_t size, int protection, off_t offset = 0) {
        const int flags = fd < 0 ? MAP_SHARED | MAP_ANONYMOUS : MAP_SHARED;
        void* address = mmap(nullptr, size, protection, flags, fd, offset);
        if (address == MAP_FAILED) {
            return fail_system(errno, "mmap");
        }
        return Mapping{{static_cast<std::byte*>(address), size}};
    }

    // Takes over what a library has mapped.
    static Mapping adopt(void* address, std::size_t size) {
        return Mapping{{static_cast<std::byte*>(address), size}};
    }

    Mapping(Mapping&& other) noexcept : memory_(std::exchange(other.memory_, {})) {}
    Mapping& operator=(Mapping&& other) noexcept {
        std::swap(memory_, other.memory_);
        return *this;
    }
    ~Mapping() {
        if (!memory_.empty()) {
            munmap(memory_.data(), memory_.size());
        }
    }

    [[nodiscard]] std::span<std::byte> memory() const { return memory_; }

private:
    explicit Mapping(std::span<std::byte> memory) : memory_(memory) {}

    std::span<std::byte> memory_;
};

}  // namespace ringside
