// The path of a slow interval, in few enough pieces to keep and to draw.
#pragma once

#include <span>

#include "timeline/explain/path.h"
#include "timeline/store/identity.h"

namespace ringside {

struct PathOutline {
    struct Step {
        Interval interval;
        std::uint16_t thread;  // Its place in `threads`.
        Cause cause;
        EngineIndex engine;
    };
    struct Zone {
        Interval interval;
        std::shared_ptr<const std::string> name;
    };

    std::vector<ThreadRef> threads{};
    std::vector<Step> steps{};  // In the order of time.
    std::vector<Zone> zones{};  // The longest of those threads', longest first.
};

// The interval is cut into equal slices, and each goes to what took most of it.
[[nodiscard]] PathOutline outline_of(Evidence evidence, std::span<const PathPiece> pieces,
                                     Interval interval);

}  // namespace ringside
