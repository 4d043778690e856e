#include "report/html/page_details.h"

#include <algorithm>
#include <span>

#include "query/view/view_builder.h"
#include "timeline/model.h"

namespace ringside {
namespace {

constexpr std::int64_t kTraceColumns = 500;

FrameTrace empty_trace(Interval shown) {
    const auto columns = static_cast<std::size_t>(shown.empty() ? 0 : kTraceColumns);
    return {{shown.start, shown.length() / kTraceColumns + 1ns, columns},
            std::vector<FrameColumn>(columns)};
}

// A frame is as wide as it lasted.
void add_to_columns(FrameTrace& trace, Interval frame) {
    const Grid& grid = trace.grid;
    const Interval shown = frame.within(grid.interval());
    if (shown.empty()) {
        return;
    }
    for (auto index = static_cast<std::size_t>((shown.start - grid.start) / grid.step);
         index < grid.columns && grid.column(index).start < shown.end; ++index) {
        FrameColumn& column = trace.columns[index];
        ++column.count;
        column.total += frame.length();
        column.longest = std::max(column.longest, frame.length());
    }
}

// A summary does not keep the slots of its streams, but its figures tell them apart.
bool is_summary_of(const StreamSummary& summary, const FrameStream& stream, const Model& model) {
    const Duration frozen = stream.freeze ? stream.freeze->interval.length() : 0ns;
    return summary.count == stream.totals.presents &&
           summary.figures.known == stream.totals.time + frozen &&
           summary.who.pid == stream.process.now(model.threads, model.domains).pid;
}

FrameTrace trace_of(const StreamSummary& summary, const Model& model, Interval shown) {
    FrameTrace trace = empty_trace(shown);
    for (const StreamIndex index : model.streams.indices()) {
        if (const FrameStream& stream = model.streams[index];
            is_summary_of(summary, stream, model)) {
            for (const Frame& frame : stream.frames) {
                add_to_columns(trace, frame.interval);
            }
            add_to_columns(trace, stream.freeze ? stream.freeze->interval : Interval{});
            break;
        }
    }
    return trace;
}

}  // namespace

PageDetails page_details(const Summary& summary, const Model& model) {
    PageDetails details;
    if (model.shape.levels > 0) {
        const View& view = details.view.emplace(ViewBuilder{ViewRange::whole}.build(model));
        const std::size_t count = std::min(summary.frames.size(), PageDetails::kTraceLimit);
        for (const StreamSummary& stream : std::span{summary.frames}.first(count)) {
            details.traces.push_back(trace_of(stream, model, view.measured));
        }
    }
    if (const std::vector<SampledEvent>& events = model.sampler.events(); !events.empty()) {
        const ProfileIndex profile = main_profile_of(events);
        details.stacks = fold_stacks(model, profile);
        details.counts_samples = events[number(profile)].has_even_weights;
    }
    return details;
}

}  // namespace ringside
