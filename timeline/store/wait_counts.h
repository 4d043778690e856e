// The histogram of waits for a CPU.
#pragma once

#include <array>
#include <cstdint>

#include "base/time.h"

namespace ringside {

// The longest wait in each bucket. One more bucket takes the rest.
inline constexpr std::array<Duration, 6> kWaitBuckets{10us, 100us, 1ms, 10ms, 100ms, 1s};

using WaitCounts = std::array<std::int64_t, kWaitBuckets.size() + 1>;

[[nodiscard, gnu::always_inline]] constexpr std::size_t bucket_for_wait(Duration wait) {
    std::size_t bucket = 0;
    while (bucket < kWaitBuckets.size() && wait > kWaitBuckets[bucket]) {
        ++bucket;
    }
    return bucket;
}

}  // namespace ringside
