// The shared memory through which a process tells ringside of its presents, zones and plots, and
// how that memory is handed over. ringside.h has a copy of all this, in C.
//
// Each process makes a wire of its own and sends it through a Unix socket. The kernel then tells
// ringside who sent it, whatever namespaces lie between them, and nobody else can reach the memory.
// Any number of its threads write, and ringside reads. A writer never waits: it takes the next slot
// whether or not that has been read. This file needs nothing but the C library.
#pragma once

#include <sys/socket.h>
#include <sys/un.h>

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace ringside {

// It holds a secret, a colon, and the socket's name. ringside greets those that it admits with the
// secret, which tells it from another user who has taken the name after it has ended.
inline constexpr const char* kWireVariable = "RINGSIDE_FRAMES";
inline constexpr std::size_t kWireSecretLength = 32;

// The socket listens under one name in two places. An abstract one can be reached from other mount
// namespaces, and a file from other network namespaces.
enum class SocketPlace : std::uint8_t { abstract, file };

struct WireAddress {
    WireAddress(const char* name, SocketPlace place) {
        const std::size_t offset = place == SocketPlace::abstract ? 1 : 0;
        const std::size_t length = strnlen(name, sizeof address.sun_path - 2);
        std::memcpy(&address.sun_path[offset], name, length);
        size = static_cast<socklen_t>(offsetof(sockaddr_un, sun_path) + 1 + length);
    }

    [[nodiscard]] const sockaddr* get() const {
        return reinterpret_cast<const sockaddr*>(&address);
    }

    sockaddr_un address{AF_UNIX, {}};
    socklen_t size;
};

// These are values of FrameSource.
enum class WireSource : std::uint16_t { layer = 1, shim = 2, program = 4 };

enum class WireEvent : std::uint16_t {
    present,
    surface_created,
    surface_destroyed,
    // A zone or a plot comes straight after its name, which has 16 bytes in each slot, in place of
    // the time and the window.
    name,
    more_name,
    zone,            // It has ended, and `window` is its start.
    plot,            // `window` has the bits of a double.
    pipeline_build,  // As a zone, with no name.
    graphics,        // The name is the value of a WireTrait, which is in `window`.
};

// These are values of GraphicsTrait.
enum class WireTrait : std::uint8_t { present_mode, driver, renderer };

inline constexpr std::size_t kLongestWireName = 64;

struct WireSlot {
    // One more than the number of the event that it holds; zero while it is being written. Its
    // writer releases it last, and the reader acquires it before and after the rest.
    std::atomic<std::uint64_t> sequence;
    std::atomic<std::int64_t> nanoseconds;
    std::atomic<std::uint64_t> window;
    std::atomic<std::int32_t> tid;  // In the writer's own pid namespace.
    std::atomic<WireSource> source;
    std::atomic<WireEvent> event;
};

struct Wire {
    static constexpr std::size_t kSlotCount = 8192;

    std::atomic<std::uint64_t> taken;  // Only gives out numbers, and orders nothing.
    std::atomic<std::int32_t> pid;     // As the writer knows itself. Set before the wire is sent.
    std::array<WireSlot, kSlotCount> slots;
};

// Zones come much faster than presents, so the wire of ringside.h goes on for more slots.
inline constexpr std::size_t kLongWireBytes = offsetof(Wire, slots) + 65536 * sizeof(WireSlot);

// 32-bit programs write what a 64-bit ringside reads.
static_assert(sizeof(WireSlot) == 32 && offsetof(WireSlot, tid) == 24);
static_assert(offsetof(Wire, slots) == 16 && sizeof(Wire) == 16 + 32 * Wire::kSlotCount);
static_assert(std::atomic<std::uint64_t>::is_always_lock_free);

}  // namespace ringside
