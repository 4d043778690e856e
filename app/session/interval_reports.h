// `report --interval`: a report for each stretch, or on a terminal a view that refreshes in place.
#pragma once

#include <functional>

#include "app/session/outputs.h"
#include "base/system/worker.h"
#include "query/summary/interval_cutter.h"
#include "query/view/view_builder.h"
#include "timeline/timeline.h"

namespace ringside {

class IntervalReports {
public:
    enum class Source : std::uint8_t {
        live,    // Must not wait: if the reader is slow, stretches grow longer.
        stream,  // Arrives at its own pace, and is left unread while this is_behind().
        file,
    };

    // Create it before the timeline's first event. `on_failure` may be called on any thread.
    IntervalReports(Timeline& timeline, const Options& options, StreamOutput output, Source source,
                    std::function<void()> on_failure);

    [[nodiscard]] bool is_behind() { return writer_.is_full(); }

    // Reports the last, shorter stretch. No event may follow.
    [[nodiscard]] Result<> finish();

private:
    void report();
    void send(std::function<std::string()> make_text);

    const Model& model_;
    StreamOutput output_;
    Source source_;
    bool lists_stutters_;
    std::function<void()> on_failure_;
    ReportFormat format_ = ReportFormat::text;
    bool refreshes_ = false;
    bool is_first_ = true;
    IntervalCutter cutter_{Detail::all};
    ViewBuilder views_{ViewRange::present};
    Worker writer_;
    Subscription timer_;
};

}  // namespace ringside
