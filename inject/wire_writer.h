// A program's side of the wire. It runs inside other people's programs, so it needs nothing but the
// C library, keeps no descriptor open, and leaves errno as it was.
#pragma once

#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <ctime>
#include <initializer_list>

#include "base/unique_fd.h"
#include "inject/easel.h"
#include "inject/wire.h"

namespace ringside {

class WireWriter {
public:
    // Hands ringside a wire, once for each process. It does nothing if ringside is not there.
    // A present does this itself, but by then a program may have shut itself into a sandbox.
    void attach() {
        const pid_t pid = getpid();
        if (owner_ == pid || owner_.exchange(pid) == pid) {
            return;
        }
        const int error = errno;
        wire_ = nullptr;  // A forked child must not write to its parent's.
        easel_ = nullptr;
        // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing else can read it.
        if (const char* variable = getenv(kWireVariable);
            variable != nullptr && std::strlen(variable) > kWireSecretLength) {
            offer_wire(variable, &variable[kWireSecretLength + 1]);
        }
        errno = error;
    }

    void present(WireSource source, std::uint64_t window) {
        attach();
        write(WireEvent::present, source, window);
    }

    // Null unless ringside may draw inside this program's frames.
    [[nodiscard]] Easel* easel() const { return easel_; }

    [[nodiscard]] static std::int64_t now() {
        timespec time{};
        clock_gettime(CLOCK_MONOTONIC, &time);
        return std::int64_t{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
    }

    // A process that has no wire has no window that ringside knows of.
    void tell(WireEvent event, WireSource source, std::int64_t start = 0) {
        if (owner_ == getpid()) {
            write(event, source, static_cast<std::uint64_t>(start));
        }
    }

    // Says how the process draws. A text that is too long is cut, and null is not told.
    void describe(WireSource source, WireTrait trait, const char* text) {
        attach();
        Wire* wire = wire_;
        const std::size_t length = text == nullptr ? 0 : strnlen(text, kLongestWireName);
        if (wire == nullptr || length == 0) {
            return;
        }
        std::array<std::uint64_t, kLongestWireName / 8> words{};
        std::memcpy(words.data(), text, length);
        const std::size_t parts = (length + 15) / 16;
        const std::uint64_t first = wire->taken.fetch_add(parts + 1, std::memory_order_relaxed);
        for (std::size_t part = 0; part < parts; ++part) {
            fill(*wire, first + part, part == 0 ? WireEvent::name : WireEvent::more_name, source,
                 static_cast<std::int64_t>(words[2 * part]), words[2 * part + 1]);
        }
        fill(*wire, first + parts, WireEvent::graphics, source, now(),
             static_cast<std::uint64_t>(trait));
    }

private:
    static UniqueFd connect_to(const char* name) {
        for (const SocketPlace place : {SocketPlace::abstract, SocketPlace::file}) {
            UniqueFd peer{socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
            const WireAddress address{name, place};
            if (peer && connect(peer.get(), address.get(), address.size) == 0) {
                return peer;
            }
        }
        return {};
    }

    // The same user needs no proof. Users that a namespace does not map all look like nobody.
    static bool is_same_user(int peer) {
        constexpr uid_t kNobody = 65534;
        ucred other{};
        socklen_t size = sizeof other;
        return getsockopt(peer, SOL_SOCKET, SO_PEERCRED, &other, &size) == 0 &&
               other.uid == geteuid() && other.uid != kNobody;
    }

    static bool greets_with(int peer, const char* secret) {
        constexpr int kLongestWaitMs = 2000;
        pollfd answer{peer, POLLIN, 0};
        std::array<char, kWireSecretLength> greeting{};
        return TEMP_FAILURE_RETRY(poll(&answer, 1, kLongestWaitMs)) > 0 &&
               recv(peer, greeting.data(), greeting.size(), 0) == std::ssize(greeting) &&
               std::memcmp(greeting.data(), secret, greeting.size()) == 0;
    }

    // It is sealed, so that it cannot shrink under ringside. Growing it past the limit on the size
    // of files would raise SIGXFSZ.
    static UniqueFd make_memory(std::size_t size) {
        rlimit limit{};
        UniqueFd memory{memfd_create("ringside-frames", MFD_CLOEXEC | MFD_ALLOW_SEALING)};
        if (!memory || getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size ||
            ftruncate(memory.get(), static_cast<off_t>(size)) != 0 ||
            fcntl(memory.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
            return {};
        }
        return memory;
    }

    static void send_descriptor(int peer, int fd) {
        char byte = 0;
        iovec part{&byte, 1};
        alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof fd)> control{};
        const cmsghdr header{CMSG_LEN(sizeof fd), SOL_SOCKET, SCM_RIGHTS};
        std::memcpy(control.data(), &header, sizeof header);
        std::memcpy(&control[CMSG_LEN(0)], &fd, sizeof fd);
        const msghdr message{nullptr, 0, &part, 1, control.data(), control.size(), 0};
        sendmsg(peer, &message, MSG_NOSIGNAL);
    }

    // Its pages take memory only once they are used.
    UniqueFd make_memory_with_easel() {
        // NOLINTNEXTLINE(concurrency-mt-unsafe): nothing else can read it.
        if (getenv(kDrawVariable) == nullptr) {
            return {};
        }
        UniqueFd memory = make_memory(Easel::kOffset + sizeof(Easel));
        void* address = mmap(nullptr, sizeof(Easel), PROT_READ | PROT_WRITE, MAP_SHARED,
                             memory.get(), Easel::kOffset);
        if (address == MAP_FAILED) {
            return {};
        }
        easel_ = static_cast<Easel*>(address);
        return memory;
    }

    void offer_wire(const char* secret, const char* name) {
        const UniqueFd peer = connect_to(name);
        if (!peer || !(is_same_user(peer.get()) || greets_with(peer.get(), secret))) {
            return;
        }
        UniqueFd memory = make_memory_with_easel();
        if (!memory) {
            memory = make_memory(sizeof(Wire));
        }
        void* address = mmap(nullptr, sizeof(Wire), PROT_READ | PROT_WRITE,
                             MAP_SHARED | MAP_POPULATE, memory.get(), 0);
        if (address != MAP_FAILED) {
            static_cast<Wire*>(address)->pid = getpid();
            wire_ = static_cast<Wire*>(address);
            send_descriptor(peer.get(), memory.get());
        }
    }

    void write(WireEvent event, WireSource source, std::uint64_t window) const {
        Wire* wire = wire_;
        if (wire == nullptr) {
            return;
        }
        const std::int64_t time = now();
        fill(*wire, wire->taken.fetch_add(1, std::memory_order_relaxed), event, source, time,
             window);
    }

    static void fill(Wire& wire, std::uint64_t number, WireEvent event, WireSource source,
                     std::int64_t time, std::uint64_t window) {
        WireSlot& slot = wire.slots[static_cast<std::size_t>(number % Wire::kSlotCount)];
        slot.sequence.store(0, std::memory_order_relaxed);
        slot.nanoseconds.store(time, std::memory_order_release);
        slot.window.store(window, std::memory_order_release);
        slot.tid.store(gettid(), std::memory_order_release);
        slot.source.store(source, std::memory_order_release);
        slot.event.store(event, std::memory_order_release);
        slot.sequence.store(number + 1, std::memory_order_release);
    }

    std::atomic<pid_t> owner_ = 0;         // The process that has tried to attach.
    std::atomic<Wire*> wire_ = nullptr;    // It stays mapped until the process ends.
    std::atomic<Easel*> easel_ = nullptr;  // So does this.
};

}  // namespace ringside
