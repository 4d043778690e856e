// What ringside and its broker say to each other: one packet asks, and one answers with a
// descriptor or an error.
#pragma once

#include <linux/perf_event.h>

#include <optional>

#include "base/system/rights.h"

namespace ringside {

struct BrokerRequest {
    enum class Kind : std::uint8_t {
        greet,
        open_event,
        open_member,
        open_probe,
        read_format,
        open_guarded,
        raise_priority
    };
    using Name = std::array<char, 64>;

    Kind kind = Kind::greet;
    Tid thread = kNoTid;
    CpuId cpu = kNoCpu;
    perf_event_attr attributes{};
    Name system{};
    Name name{};
    GuardedFile file{};
};

inline constexpr std::size_t kLargestParcel = 1024;
static_assert(sizeof(BrokerRequest) < kLargestParcel);

struct Parcel {
    ByteBuffer bytes;
    UniqueFd fd{};
    Pid sender = kNoPid;  // As the kernel vouches, on a socket with SO_PASSCRED.
};

// `fd` may be -1. False if the other end has gone.
bool send_parcel(int socket, Bytes bytes, int fd);

// Empty if the other end has gone.
[[nodiscard]] std::optional<Parcel> receive_parcel(int socket,
                                                   std::size_t largest = kLargestParcel);

[[nodiscard]] bool send_answer(int socket, const Result<UniqueFd>& answer);
[[nodiscard]] Result<UniqueFd> answer_in(Parcel parcel);

}  // namespace ringside
