// What ended a sleep, as far as the circumstances of the wake-up tell.
#pragma once

#include <optional>
#include <string_view>

#include "base/ids.h"
#include "base/time.h"
#include "timeline/store/indices.h"

namespace ringside {

enum class Waker : std::uint8_t { unknown, thread, timer, device, network, gpu, display };

struct WakeContext {
    Timestamp time;
    CpuId cpu;            // The waker's.
    ThreadIndex current;  // On that CPU.
    bool in_interrupt;
    std::string_view interrupt{};  // Its name and its start, if they are known.
    std::optional<Timestamp> interrupt_began{};
    std::string_view irq_before{};  // A hard interrupt that had only just ended.
    bool is_unnamed_timer = false;  // It is a hard one, where every kind but the timer has a name.
};

[[nodiscard]] bool is_interrupt_of_timer(std::string_view name);

// For a wake-up that came in an interrupt.
[[nodiscard]] Waker waker_in(const WakeContext& context);

}  // namespace ringside
