// Gives each sampled event of a stream a profile, and that a name of its own.
#pragma once

#include <linux/perf_event.h>

#include <string>
#include <vector>

#include "timeline/events/event_sink.h"

namespace ringside {

class ProfileNames {
public:
    explicit ProfileNames(EventSink& sink) : sink_(sink) {}

    // `name` is empty if the stream gives none. Events of one name share a profile if `may_share`,
    // as do those that ringside opens on each kind of core. Nothing if there are too many.
    std::optional<ProfileIndex> add(const perf_event_attr& attributes, const std::string& name,
                                    bool is_clock, bool may_share);

private:
    EventSink& sink_;
    std::vector<std::string> names_;
};

}  // namespace ringside
