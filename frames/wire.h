// The shared memory through which programs tell of their presents, and the writer's side of it.
//
// Any number of threads and processes write, and ringside reads. A writer never waits: it takes the
// next slot whether or not that has been read. This file needs nothing but the C library.
#pragma once

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <ctime>

namespace ringside {

// Names the memory, as a path in /proc that is gone once ringside is.
inline constexpr const char* kWireVariable = "RINGSIDE_FRAMES";
inline constexpr const char* kWireName = "ringside-frames-1";

// These are values of FrameSource.
enum class WireSource : std::uint32_t { layer = 1, shim = 2, program = 4 };

struct WireSlot {
    // One more than the number of the present that it holds; zero while it is being written. Its
    // writer releases it last, and the reader acquires it before and after the rest.
    std::atomic<std::uint64_t> sequence;
    std::atomic<std::int64_t> nanoseconds;
    std::atomic<std::uint64_t> window;
    std::atomic<std::int32_t> pid;
    std::atomic<std::int32_t> tid;
    std::atomic<WireSource> source;
};

struct Wire {
    std::atomic<std::uint64_t> taken;  // Only gives out numbers, and orders nothing.
    std::array<WireSlot, 8192> slots;
};

class WireWriter {
public:
    // Call it outside any frame. It does nothing if ringside is not there.
    void attach() {
        const int error = errno;
        const char* path =
            getenv(kWireVariable);  // NOLINT(concurrency-mt-unsafe): nothing else can.
        std::array<char, 64> target{};
        // Once ringside has gone, its pid may be another program's.
        if (wire_ == nullptr && path != nullptr &&
            readlink(path, target.data(), target.size() - 1) > 0 &&
            std::strstr(target.data(), kWireName) != nullptr) {
            const int fd = open(path, O_RDWR | O_CLOEXEC);
            struct stat status{};
            if (fd >= 0 && fstat(fd, &status) == 0 && status.st_size == sizeof(Wire)) {
                void* memory = mmap(nullptr, sizeof(Wire), PROT_READ | PROT_WRITE,
                                    MAP_SHARED | MAP_POPULATE, fd, 0);
                wire_ = memory == MAP_FAILED ? nullptr : static_cast<Wire*>(memory);
            }
            if (fd >= 0) {
                close(fd);
            }
        }
        errno = error;
    }

    void present(WireSource source, std::uint64_t window) const {
        Wire* wire = wire_;
        if (wire == nullptr) {
            return;
        }
        timespec now{};
        clock_gettime(CLOCK_MONOTONIC, &now);
        const std::uint64_t number = wire->taken.fetch_add(1, std::memory_order_relaxed);
        WireSlot& slot = wire->slots[number % wire->slots.size()];
        slot.sequence.store(0, std::memory_order_relaxed);
        slot.nanoseconds.store(std::int64_t{now.tv_sec} * 1'000'000'000 + now.tv_nsec,
                               std::memory_order_release);
        slot.window.store(window, std::memory_order_release);
        slot.pid.store(getpid(), std::memory_order_release);
        slot.tid.store(gettid(), std::memory_order_release);
        slot.source.store(source, std::memory_order_release);
        slot.sequence.store(number + 1, std::memory_order_release);
    }

private:
    std::atomic<Wire*> wire_ = nullptr;  // It stays mapped until the process ends.
};

}  // namespace ringside
