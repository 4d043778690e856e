// What keeps a frame from being quicker.
#pragma once

#include "timeline/explain/blame.h"

namespace ringside {

enum class Bottleneck : std::uint8_t {
    cpu,
    gpu,
    capped,
    display,
    starved,
    io,
    waiting,
    unknown,
    count
};

inline constexpr auto kBottleneckNames = names_of<Bottleneck>(
    {"cpu", "gpu", "capped", "display", "starved", "io", "waiting", "unknown"});

// `cpu` and `gpu` are the times for which each worked on the frame, as far as that was seen.
[[nodiscard]] Bottleneck bottleneck_in(const Blame& path, Duration cpu, Duration gpu);

}  // namespace ringside
