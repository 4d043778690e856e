// What ran, when and on what, and how its processes draw.
#pragma once

#include <cstddef>
#include <deque>

#include "timeline/events/run_events.h"

namespace ringside {

class RunFacts {
public:
    void apply(const RunDescribed& event) {
        update(described_.command, event.command);
        update(described_.started, event.started);
        update(described_.cpu, event.cpu);
        update(described_.kernel, event.kernel);
        update(described_.memory_bytes, event.memory_bytes);
    }

    void apply(const GraphicsDescribed& event) {
        std::erase_if(graphics_, [&](const GraphicsDescribed& earlier) {
            return earlier.pid == event.pid && earlier.trait == event.trait;
        });
        graphics_.push_back(event);
        if (graphics_.size() > kGraphicsKept) {
            graphics_.pop_front();
        }
    }

    [[nodiscard]] const RunDescribed& described() const { return described_; }
    // The latest of each process and trait.
    [[nodiscard]] const std::deque<GraphicsDescribed>& graphics() const { return graphics_; }

private:
    static constexpr std::size_t kGraphicsKept = 1024;

    template <class Fact>
    static void update(Fact& known, const Fact& told) {
        if (told != Fact{}) {
            known = told;
        }
    }

    RunDescribed described_;
    std::deque<GraphicsDescribed> graphics_;
};

}  // namespace ringside
