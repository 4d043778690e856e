// Puts on tracks what both of Perfetto's formats show alike: GPU jobs, frames, steps, stutters,
// zones, marks, plots, gaps and loads. Each is written before the model would forget it.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "query/summary/interval_cutter.h"
#include "report/export/track_rows.h"
#include "timeline/timeline.h"

namespace ringside {

class TimelineTracks {
public:
    TimelineTracks(Timeline& timeline, TrackWriter& writer);
    TimelineTracks(const TimelineTracks&) = delete;
    TimelineTracks& operator=(const TimelineTracks&) = delete;

    // On the track of the thread's CPU.
    void write_run(const Thread& thread, Interval run);

    // Writes what is still open or held back.
    void finish();

private:
    // Tells a group's tracks apart.
    using Key = std::pair<std::int64_t, std::int64_t>;
    using StutterSpans = std::set<std::pair<Timestamp, Timestamp>>;  // Their ends and starts.

    void write_slice(Key key, const TrackSpec& track, const Slice& slice,
                     SliceArguments arguments = {});
    void write_value(const TrackSpec& track, Timestamp time, double value);
    void write_load(TrackGroup group, const std::string& name, Duration busy, Interval over);
    void write_job(const OpenJob& job, Timestamp end);
    void write_frame(StreamHandle handle, const Frame& frame, const Explanation* stutter);
    void write_step(StreamHandle handle, Task task, Interval call);
    void write_stutter(StreamHandle handle, const Explanation& stutter);
    void write_stutters(Timestamp until);
    void write_loads();
    void write_marks(std::vector<MarkSpan> marks);
    void write_plots();
    void write_gaps();
    void write_what_is_due();
    [[nodiscard]] std::int64_t unwritten_zones() const;
    [[nodiscard]] std::vector<MarkSpan> take_zones();
    [[nodiscard]] std::string name_of_stream(StreamHandle handle) const;

    const Model& model_;
    TrackWriter& writer_;
    IntervalCutter cutter_{Detail::totals};
    std::set<std::string> busy_domains_;  // In the previous stretch, so they must return to zero.
    std::map<std::pair<TrackGroup, Key>, TrackRows> rows_;
    std::map<std::pair<TrackGroup, std::string>, TrackId> counters_;
    std::map<StreamHandle, StutterSpans> written_stutters_;  // Of those that the model lists.
    std::int64_t zones_written_ = 0;
    std::int64_t points_written_ = 0;
    std::vector<Subscription> subscriptions_;
};

}  // namespace ringside
