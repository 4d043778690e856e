// What both of Perfetto's formats are made of: tracks in groups, with slices, instants and
// counters.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <variant>

#include "base/enum_array.h"
#include "base/ids.h"
#include "base/time.h"

namespace ringside {

enum class TrackGroup : std::uint8_t {
    cpus,
    engines,
    domains,
    gaps,
    marks,
    frames,
    steps,
    physical_cpus,
    count
};

// Under Xen, this kernel's CPUs are only one domain's vCPUs.
[[nodiscard]] inline std::string_view name_of_group(TrackGroup group, bool is_under_xen) {
    constexpr auto kNames = names_of<TrackGroup>({"CPUs", "GPU engines", "Domains", "Gaps", "Marks",
                                                  "Frames", "Steps", "Xen's physical CPUs"});
    return group == TrackGroup::cpus && is_under_xen ? "This domain's vCPUs" : kNames[group];
}

enum class TrackId : std::uint32_t {};

struct TrackSpec {
    TrackGroup group;
    std::string name;
    Pid process = kNoPid;     // Where the format allows, it is listed there and not in its group.
    std::string_view unit{};  // Only a counter has one.
};

struct SliceArgument {
    std::string_view name;
    // A duration is written in microseconds. The first stands for unknown.
    std::variant<std::monostate, std::int64_t, Duration, std::string_view> value;
};

using SliceArguments = std::initializer_list<SliceArgument>;

struct Slice {
    std::string_view category;
    std::string_view name;
    Interval interval;
    bool is_instant = false;
};

class TrackWriter {
public:
    TrackWriter() = default;
    TrackWriter(const TrackWriter&) = delete;
    TrackWriter& operator=(const TrackWriter&) = delete;
    virtual ~TrackWriter() = default;

    // `time` is that of the first thing on it.
    [[nodiscard]] virtual TrackId add_track(const TrackSpec& track, Timestamp time) = 0;
    // A track's slices come in the order of their starts, and nest.
    virtual void write_slice(TrackId track, const Slice& slice, SliceArguments arguments) = 0;
    virtual void write_value(TrackId track, Timestamp time, double value) = 0;
    // Scripts rely on these in the JSON: a track of frames has just its program's name, and a frame
    // that stutters bears the sentence too, as far as that is known by then.
    [[nodiscard]] virtual bool has_first_frame_names() const { return false; }
};

}  // namespace ringside
