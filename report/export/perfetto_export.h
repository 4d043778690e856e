// Writes a timeline's exact spans as they end, in the Chrome JSON trace format that Perfetto opens.
// Slices on one track must nest, so a thread's marks get a track of their own.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "query/summary/interval_cutter.h"
#include "report/export/export.h"
#include "timeline/timeline.h"

namespace ringside {

class PerfettoExport final : public Export {
public:
    static constexpr Duration kCounterPeriod = 100ms;

    PerfettoExport(Timeline& timeline, Writer write);

    // Writes what is still open, the marks, the gaps and the names of the tracks.
    Result<> finish() override;

private:
    struct Track {
        std::int64_t process;
        std::int64_t thread;
        auto operator<=>(const Track&) const = default;
    };

    void state_ended(ThreadIndex index, Timestamp end);
    void job_ended(const OpenJob& job, Timestamp end);

    Track track_of(const Thread& thread);
    void write_event(std::string_view fields);
    void write_slice(Track track, std::string_view category, std::string_view name,
                     Interval interval, std::string_view arguments = "");
    void write_counter(std::int64_t process, const std::string& name, Duration busy, Interval over);
    void write_frame(StreamHandle handle, const Frame& frame, const Explanation* stutter);
    void write_counters();
    void write_marks();
    void write_plots();
    void write_gaps();
    void write_names();

    const Model& model_;
    Writer write_;
    bool is_first_event_ = true;
    IntervalCutter cutter_{Detail::totals};
    std::set<std::string> busy_domains_;  // In the previous stretch, so they must return to zero.
    std::map<std::int64_t, std::string> process_names_;
    std::map<Track, std::string> track_names_;
    std::vector<Subscription> subscriptions_;
};

}  // namespace ringside
