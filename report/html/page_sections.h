// The sections of a report's page. One with nothing to say is empty.
#pragma once

#include <cstddef>
#include <span>
#include <vector>

#include "query/summary/summary.h"
#include "report/html/charts.h"
#include "report/html/page_details.h"

namespace ringside {

// The sections that grow with the run stop at these sizes, which keeps a page under 5 MB.
inline constexpr std::size_t kStutterBytes = 2'200'000;
inline constexpr std::size_t kFlameBytes = 700'000;
inline constexpr std::size_t kTextReportBytes = 150'000;

struct RankedStutter {
    const StreamSummary* stream;
    const StutterSummary* stutter;
    std::size_t rank;  // From 1, for the one that cost most.
};

struct ReportPage {
    const Summary& summary;
    const PageDetails& details;
    std::vector<RankedStutter> stutters;  // By rank.
};

// The workload's, if it has any.
[[nodiscard]] std::span<const StreamSummary> streams_on_page(const Summary& summary);
[[nodiscard]] std::vector<RankedStutter> rank_stutters(const Summary& summary);

// A strip of links to the worst of these stutters, each above its time.
[[nodiscard]] Html stutter_pins(std::span<const RankedStutter> stutters, const TimeAxis& axis);

// What to do about the kind of stutter that cost most.
[[nodiscard]] Html first_advice(const ReportPage& page);

// Says so if a chart has only the end of the run.
[[nodiscard]] Html note_on_reach(const TimeAxis& axis);

[[nodiscard]] Html frames_html(const ReportPage& page);
[[nodiscard]] Html timelines_html(const ReportPage& page);
[[nodiscard]] Html stutters_html(const ReportPage& page);
[[nodiscard]] Html flame_graph_html(const ReportPage& page);
[[nodiscard]] Html tables_html(const ReportPage& page);

}  // namespace ringside
