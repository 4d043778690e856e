// What inspection shows of stutters: a list of the worst, and all that is known of one.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "query/stutters/stutter_summary.h"

namespace ringside {

struct StutterKey {
    Timestamp start;
    StreamIndex stream;
    bool is_slowdown = false;

    auto operator<=>(const StutterKey&) const = default;
};

struct StutterList {
    struct Entry {
        StutterKey key;
        std::string length;  // "84 ms", or "17 to 26 ms" for a slowdown.
        Duration at;         // Since the start of what was measured.
        std::string gist;
    };

    std::vector<Entry> worst{};
    std::size_t count = 0;
    std::vector<Entry> slowdowns{};                  // The longest first.
    std::vector<std::pair<Cause, Duration>> lost{};  // The most first.

    [[nodiscard]] bool empty() const { return worst.empty() && slowdowns.empty(); }
};

struct StutterDetail {
    struct Span {
        Interval interval;
        std::optional<Cause> cause{};
        std::string name{};  // Of a zone, which has no cause.
    };
    // A thread, an engine or the zones.
    struct Track {
        std::string name;
        std::vector<Span> spans{};
    };
    // A box of the flame graph. Its place and width are shares of the excess.
    struct Call {
        std::string name;
        std::size_t depth;
        double from;
        double share;
        bool is_blamed;
    };

    StutterKey key;
    StutterSummary summary;  // Of a slowdown, that of one of its frames, with its own sentence.
    EnumArray<Cause, Duration> usual{};
    std::vector<Track> path{};
    std::string runner{};
    std::vector<Call> flame{};  // Each comes before those that it calls.
    std::string waiter{};
    std::string contested{};  // For a caption: "THE CPU", "THE DISK vda".
    std::vector<Party> competitors{};
};

// These three are of the workload's windows and steps, or else of all.
[[nodiscard]] StutterList list_stutters(const Model& model, Interval within);
[[nodiscard]] std::vector<StutterKey> stutters_in_order(const Model& model, Interval within);
// Nothing if it is no longer kept.
[[nodiscard]] std::optional<StutterDetail> detail_of(const Model& model, StutterKey key);

// All of it, for a bug report.
[[nodiscard]] std::string text_of(const StutterDetail& detail);

}  // namespace ringside
