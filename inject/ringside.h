/* ringside.h: tell ringside what your program is doing. For C99 and C++; there is nothing to link.
 *
 *     ringside_zone zone = ringside_zone_begin("load level");
 *     load_level();
 *     ringside_zone_end(zone);         // In C++: RINGSIDE_ZONE("load level"), to the scope's end.
 *     ringside_plot("enemies", count);
 *     ringside_frame();                // One frame or step has ended.
 *
 * Any thread may call these. They do nothing unless the program runs under `ringside -- COMMAND`.
 * They never allocate, and leave errno as it was. They wait only once in a process, for ringside's
 * greeting: as it starts, or at the first call after a fork. Names are cut to 64 bytes.
 * With RINGSIDE_DISABLE defined, and outside Linux, they compile to nothing.
 *
 * This file is under ringside's licence, and may be copied into a project. */
#ifndef RINGSIDE_H
#define RINGSIDE_H
/* NOLINTBEGIN: this is C, in other people's programs. */

#include <stdint.h>

/* Its name must stay valid until its end, which must be on the same thread. */
typedef struct ringside_zone {
    const char* name;
    int64_t start;
} ringside_zone;

#if defined(__linux__) && defined(__GNUC__) && !defined(RINGSIDE_DISABLE)

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stddef.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/un.h>
#include <unistd.h>

#ifdef __cplusplus
#define RINGSIDE_AS_(type, value) static_cast<type>(value)
#define RINGSIDE_NULL_ __null
extern "C" {
#else
#define RINGSIDE_AS_(type, value) ((type)(value))
#define RINGSIDE_NULL_ NULL
#endif

/* All that ends in an underscore is private. The memory is laid out as in ringside's wire.h. */
enum {
    RINGSIDE_SLOTS_ = 65536,
    RINGSIDE_SECRET_BYTES_ = 32,
    RINGSIDE_NAME_BYTES_ = 64,
    RINGSIDE_SOURCE_ = 4,
    RINGSIDE_PRESENT_ = 0,
    RINGSIDE_NAME_ = 3,
    RINGSIDE_MORE_NAME_ = 4,
    RINGSIDE_ZONE_ = 5,
    RINGSIDE_PLOT_ = 6
};

typedef uint64_t ringside_word_ __attribute__((aligned(8)));

struct ringside_slot_ {
    ringside_word_ sequence, time, value;
    int32_t tid;
    uint16_t source, event;
};

struct ringside_wire_ {
    ringside_word_ taken;
    int32_t pid, unused;
    struct ringside_slot_ slots[RINGSIDE_SLOTS_];
};

/* One for all the files of a program or library that include this. */
extern struct ringside_state_ {
    int owner; /* The process that has tried to attach, or -1 if ringside is not there. */
    struct ringside_wire_* wire;
} ringside_state_1_;
__attribute__((weak, visibility("hidden"))) struct ringside_state_ ringside_state_1_;

/* Strict C99 hides these two. Whatever time_t is, this symbol takes two longs. */
struct ringside_time_ {
    long seconds, nanoseconds;
};
extern int ringside_clock_(int clock, struct ringside_time_* time) __asm__("clock_gettime");
extern long ringside_syscall_(long number, ...) __asm__("syscall");

static inline int64_t ringside_now_(void) {
    struct ringside_time_ now = {0, 0};
    int64_t seconds;
    ringside_clock_(1 /* CLOCK_MONOTONIC */, &now);
    seconds = now.seconds;
    return seconds * 1000000000 + now.nanoseconds;
}

/* The socket is abstract with an offset of 1, and a file with 0. */
static inline int ringside_connect_(const char* name, size_t offset) {
    struct sockaddr_un address;
    const void* any = &address;
    const size_t length = strlen(name);
    int peer;
    if (length + 2 > sizeof address.sun_path) {
        return -1;
    }
    memset(&address, 0, sizeof address);
    address.sun_family = AF_UNIX;
    memcpy(address.sun_path + offset, name, length);
    peer = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (peer >= 0 &&
        connect(peer, RINGSIDE_AS_(const struct sockaddr*, any),
                RINGSIDE_AS_(socklen_t, offsetof(struct sockaddr_un, sun_path) + 1 + length))) {
        close(peer);
        return -1;
    }
    return peer;
}

/* The secret tells ringside from anyone who has taken the socket's name after it. */
static inline int ringside_is_greeted_(int peer, const char* secret) {
    char greeting[RINGSIDE_SECRET_BYTES_];
    struct pollfd answer = {0, POLLIN, 0};
    const int64_t limit = ringside_now_() + 2000000000;
    answer.fd = peer;
    while (poll(&answer, 1, 100) <= 0 && ringside_now_() < limit) {
    }
    return recv(peer, greeting, sizeof greeting, 0) == RINGSIDE_SECRET_BYTES_ &&
           memcmp(greeting, secret, sizeof greeting) == 0;
}

/* It is sealed, so that it cannot shrink. Growing past the limit on files would raise SIGXFSZ. */
static inline int ringside_make_memory_(void) {
    const size_t size = sizeof(struct ringside_wire_);
    struct rlimit limit;
    int memory;
    if (getrlimit(RLIMIT_FSIZE, &limit) != 0 || limit.rlim_cur < size) {
        return -1;
    }
    memory = RINGSIDE_AS_(int, ringside_syscall_(SYS_memfd_create, "ringside-frames",
                                                 3L /* MFD_CLOEXEC | MFD_ALLOW_SEALING */));
    if (memory >= 0 && (ringside_syscall_(SYS_ftruncate, memory, size) != 0 ||
                        fcntl(memory, 1033 /* F_ADD_SEALS */, 7 /* SEAL, SHRINK, GROW */) != 0)) {
        close(memory);
        return -1;
    }
    return memory;
}

static inline void ringside_send_(int peer, int memory) {
    char byte = 0;
    char control[CMSG_SPACE(sizeof memory)] __attribute__((aligned(8)));
    struct cmsghdr header;
    struct iovec part;
    struct msghdr message;
    memset(control, 0, sizeof control);
    memset(&header, 0, sizeof header);
    memset(&message, 0, sizeof message);
    header.cmsg_len = CMSG_LEN(sizeof memory);
    header.cmsg_level = SOL_SOCKET;
    header.cmsg_type = SCM_RIGHTS;
    memcpy(control, &header, sizeof header);
    memcpy(control + CMSG_LEN(0), &memory, sizeof memory);
    part.iov_base = &byte;
    part.iov_len = 1;
    message.msg_iov = &part;
    message.msg_iovlen = 1;
    message.msg_control = control;
    message.msg_controllen = sizeof control;
    sendmsg(peer, &message, MSG_NOSIGNAL);
}

static inline struct ringside_wire_* ringside_hand_over_(int peer) {
    const size_t size = sizeof(struct ringside_wire_);
    struct ringside_wire_* wire = RINGSIDE_NULL_;
    const int memory = ringside_make_memory_();
    void* address;
    if (memory < 0) {
        return wire;
    }
    address = mmap(RINGSIDE_NULL_, size, PROT_READ | PROT_WRITE, MAP_SHARED, memory, 0);
    if (address != MAP_FAILED) {
        wire = RINGSIDE_AS_(struct ringside_wire_*, address);
        memset(wire, 0, size); /* So that no zone waits for a page. */
        wire->pid = getpid();
        ringside_send_(peer, memory);
    }
    close(memory);
    return wire;
}

/* RINGSIDE_FRAMES holds the secret, a colon, and the socket's name. */
static inline void ringside_attach_(void) {
    const char* variable = getenv("RINGSIDE_FRAMES");
    const int error = errno;
    struct ringside_wire_* wire = RINGSIDE_NULL_;
    int peer = -1;
    /* A forked child must not write to its parent's. */
    __atomic_store_n(&ringside_state_1_.wire, wire, __ATOMIC_RELEASE);
    if (variable && strlen(variable) > RINGSIDE_SECRET_BYTES_) {
        peer = ringside_connect_(variable + RINGSIDE_SECRET_BYTES_ + 1, 1);
        peer = peer >= 0 ? peer : ringside_connect_(variable + RINGSIDE_SECRET_BYTES_ + 1, 0);
    }
    if (peer >= 0) {
        wire = ringside_is_greeted_(peer, variable) ? ringside_hand_over_(peer) : wire;
        close(peer);
    }
    __atomic_store_n(&ringside_state_1_.wire, wire, __ATOMIC_RELEASE);
    if (!wire) {
        __atomic_store_n(&ringside_state_1_.owner, -1, __ATOMIC_RELEASE);
    }
    errno = error;
}

/* Null if ringside is not there. */
static inline struct ringside_wire_* ringside_find_wire_(void) {
    int owner = __atomic_load_n(&ringside_state_1_.owner, __ATOMIC_ACQUIRE);
    int pid;
    if (owner < 0) {
        return RINGSIDE_NULL_;
    }
    pid = getpid();
    if (owner != pid && __atomic_compare_exchange_n(&ringside_state_1_.owner, &owner, pid, 0,
                                                    __ATOMIC_ACQ_REL, __ATOMIC_ACQUIRE)) {
        ringside_attach_();
    }
    return __atomic_load_n(&ringside_state_1_.wire, __ATOMIC_ACQUIRE);
}

/* Later, the program may have threads, or have shut itself into a sandbox. */
__attribute__((constructor)) static void ringside_start_(void) {
    ringside_find_wire_();
}

static inline void ringside_fill_(struct ringside_wire_* wire, uint64_t number, uint16_t event,
                                  const uint64_t* words, int32_t tid) {
    struct ringside_slot_* slot = &wire->slots[number % RINGSIDE_SLOTS_];
    __atomic_store_n(&slot->sequence, 0, __ATOMIC_RELAXED);
    __atomic_store_n(&slot->time, words[0], __ATOMIC_RELEASE);
    __atomic_store_n(&slot->value, words[1], __ATOMIC_RELEASE);
    __atomic_store_n(&slot->tid, tid, __ATOMIC_RELEASE);
    __atomic_store_n(&slot->source, RINGSIDE_SOURCE_, __ATOMIC_RELEASE);
    __atomic_store_n(&slot->event, event, __ATOMIC_RELEASE);
    __atomic_store_n(&slot->sequence, number + 1, __ATOMIC_RELEASE);
}

/* The name goes in the slots just before its event, 16 bytes in each. */
static inline void ringside_write_(uint16_t event, const char* name, uint64_t value) {
    struct ringside_wire_* wire = ringside_find_wire_();
    uint64_t text[RINGSIDE_NAME_BYTES_ / 8] = {0};
    uint64_t words[2];
    uint64_t number;
    size_t length = 0;
    size_t part;
    int32_t tid;
    if (!wire) {
        return;
    }
    words[0] = RINGSIDE_AS_(uint64_t, ringside_now_());
    words[1] = value;
    while (name && length < RINGSIDE_NAME_BYTES_ && name[length]) {
        ++length;
    }
    if (length > 0) {
        memcpy(text, name, length);
    }
    tid = RINGSIDE_AS_(int32_t, ringside_syscall_(SYS_gettid));
    number = __atomic_fetch_add(&wire->taken, (length + 15) / 16 + 1, __ATOMIC_RELAXED);
    for (part = 0; 16 * part < length; ++part) {
        ringside_fill_(wire, number++, part == 0 ? RINGSIDE_NAME_ : RINGSIDE_MORE_NAME_,
                       &text[2 * part], tid);
    }
    ringside_fill_(wire, number, event, words, tid);
}

static inline int ringside_is_absent_(void) {
    return __atomic_load_n(&ringside_state_1_.owner, __ATOMIC_RELAXED) < 0;
}

static inline ringside_zone ringside_zone_begin(const char* name) {
    ringside_zone zone;
    zone.name = name;
    zone.start = ringside_is_absent_() ? 0 : ringside_now_();
    return zone;
}

static inline void ringside_zone_end(ringside_zone zone) {
    if (zone.start != 0) {
        ringside_write_(RINGSIDE_ZONE_, zone.name, RINGSIDE_AS_(uint64_t, zone.start));
    }
}

static inline void ringside_plot(const char* name, double value) {
    uint64_t bits;
    if (!ringside_is_absent_()) {
        memcpy(&bits, &value, sizeof bits);
        ringside_write_(RINGSIDE_PLOT_, name, bits);
    }
}

static inline void ringside_frame(void) {
    if (!ringside_is_absent_()) {
        ringside_write_(RINGSIDE_PRESENT_, RINGSIDE_NULL_, 0);
    }
}

#ifdef __cplusplus
}
#endif

#else

static inline ringside_zone ringside_zone_begin(const char* name) {
    ringside_zone zone;
    zone.name = name;
    zone.start = 0;
    return zone;
}

static inline void ringside_zone_end(ringside_zone zone) {
    (void)zone;
}

static inline void ringside_plot(const char* name, double value) {
    (void)name;
    (void)value;
}

static inline void ringside_frame(void) {}

#endif

#ifdef __cplusplus
class ringside_scoped_zone {
public:
    explicit ringside_scoped_zone(const char* name) : zone_(ringside_zone_begin(name)) {}
    ~ringside_scoped_zone() { ringside_zone_end(zone_); }

private:
    ringside_scoped_zone(const ringside_scoped_zone&);
    ringside_scoped_zone& operator=(const ringside_scoped_zone&);

    ringside_zone zone_;
};

#define RINGSIDE_PASTE_(first, second) first##second
#define RINGSIDE_JOIN_(first, second) RINGSIDE_PASTE_(first, second)
#define RINGSIDE_ZONE(name) \
    const ringside_scoped_zone RINGSIDE_JOIN_(ringside_zone_at_, __LINE__)(name)
#endif

/* NOLINTEND */
#endif
