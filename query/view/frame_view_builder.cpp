#include "query/view/frame_view_builder.h"

#include <bit>

#include "query/summary/missing_frames.h"
#include "timeline/model.h"

namespace ringside {
namespace {

constexpr std::size_t kStreamsShown = 2;
constexpr std::size_t kStepsShown = 4;

void count_frame(FrameTotals& totals, const Frame& frame) {
    totals.count_length(frame.interval.length());
    totals.count_work(frame);
}

// A frame is as wide as it lasted. A column shows the longest that it touches.
void draw_frame(FrameLane& lane, const Frame& frame, const Grid& grid) {
    const Interval shown = frame.interval.within(grid.interval());
    const auto milliseconds = [](Duration time) {
        return static_cast<float>(1000 * seconds_of(time));
    };
    const float length = milliseconds(frame.interval.length());
    for (auto column = static_cast<std::size_t>((shown.start - grid.start) / grid.step);
         column < grid.columns && grid.column(column).start < shown.end; ++column) {
        if (length > lane.gpu[column] + lane.rest[column] + lane.stutter[column]) {
            lane.gpu[column] = milliseconds(frame.gpu.value_or(0ns));
            lane.rest[column] = frame.is_stutter ? 0 : length - lane.gpu[column];
            lane.stutter[column] = frame.is_stutter ? length - lane.gpu[column] : 0;
        }
    }
}

const Explanation* frame_that_starts(const FrameStream& stream, Timestamp start) {
    if (stream.freeze && stream.freeze->interval.start == start) {
        return &*stream.freeze;
    }
    for (const auto* list : {&stream.stutters, &stream.caught}) {
        for (const Explanation& stutter : overlapping(*list, {start, start + 1ns})) {
            if (stutter.interval.start == start) {
                return &stutter;
            }
        }
    }
    return nullptr;
}

// A freeze that is going on, or else the worst in view.
const Explanation* worst_in(const FrameStream& stream, Interval shown) {
    if (stream.freeze && !stream.freeze->interval.within(shown).empty()) {
        return &*stream.freeze;
    }
    const auto stutters = overlapping(stream.stutters, shown);
    const auto length_of = [](const Explanation& stutter) { return stutter.interval.length(); };
    return stutters.empty() ? nullptr : &*std::ranges::max_element(stutters, {}, length_of);
}

void explain_lane(FrameLane& lane, const Model& model, const FrameStream& stream, Interval shown,
                  std::optional<Interval> caught) {
    const Explanation* stutter = caught ? frame_that_starts(stream, caught->start) : nullptr;
    stutter = stutter != nullptr ? stutter : worst_in(stream, shown);
    if (stutter != nullptr) {
        lane.explained = put_into_words(facts_of(model, *stutter));
    }
    if (const auto slowdowns = overlapping(stream.slowdowns, shown); !slowdowns.empty()) {
        lane.slowdown = put_into_words(facts_of(model, slowdowns.back()));
    }
}

FrameLane frame_lane(const View& view, const Model& model, const FrameStream& stream) {
    const Series none(view.grid.columns);
    FrameLane lane{stream.process.now(model.threads, model.domains).name.value_or("?"),
                   stream.source, none, none, none};
    FrameTotals shown = view.follows_present || view.is_excerpt ? FrameTotals{} : stream.totals;
    FrameTotals latest;
    const Timestamp judged = view.measured.end - FrameJudge::kSettlingTime - 50ms;
    for (const Frame& frame : overlapping(stream.frames, view.measured)) {
        draw_frame(lane, frame, view.grid);
        if (view.follows_present || view.is_excerpt) {
            count_frame(shown, frame);
        }
        if (frame.interval.end > judged - 1s && frame.interval.end <= judged) {
            count_frame(latest, frame);
        }
    }
    lane.latest = figures_of(latest);
    if (stream.freeze && !stream.freeze->interval.within(view.measured).empty()) {
        const Frame freeze{.interval = stream.freeze->interval, .is_stutter = true};
        draw_frame(lane, freeze, view.grid);
        count_frame(shown, freeze);
        lane.latest = {.average_fps = 0};
    }
    lane.recent_stutters =
        std::ssize(ending_in(stream.stutters, {view.measured.end - 60s, view.measured.end}));
    lane.shown = figures_of(shown);
    lane.latest = view.follows_present ? lane.latest : lane.shown;
    return lane;
}

StepLane step_lane(const View& view, const FrameStream& stream, const StepName& step) {
    const Series none(view.grid.columns);
    StepLane lane{{step.name, stream.source, none, none, none, figures_of(stream.totals)},
                  step.threshold,
                  stream.totals.presents};
    // Calls overlap, so one that ends later can have begun sooner.
    for (const Frame& call : ending_in(stream.frames, {view.measured.start, kNever})) {
        if (!call.interval.within(view.measured).empty()) {
            draw_frame(lane.calls, call, view.grid);
        }
    }
    return lane;
}

// Those with the most stutters, and else the first.
std::vector<StepLane> step_lanes(const View& view, const Model& model,
                                 std::vector<const FrameStream*> streams,
                                 std::optional<Interval> caught) {
    std::ranges::stable_sort(streams, std::greater{}, [](const FrameStream* stream) {
        return std::bit_width(stream->stutters.size()) / 2;
    });
    std::vector<StepLane> lanes;
    for (const FrameStream* stream : streams) {
        if (stream->step && lanes.size() < kStepsShown) {
            lanes.push_back(step_lane(view, *stream, *stream->step));
            explain_lane(lanes.back().calls, model, *stream, view.measured, caught);
        }
    }
    return lanes;
}

}  // namespace

void add_frame_views(View& view, const Model& model, std::optional<Interval> caught) {
    view.missing_frames = explain_missing_frames(model);
    std::vector<const FrameStream*> streams;
    for (const StreamIndex index : model.streams.indices()) {
        const FrameStream& stream = model.streams[index];
        if (stream.freeze ||
            (!stream.frames.empty() && stream.frames.back().interval.end > view.measured.start)) {
            streams.push_back(&stream);
        }
    }
    view.steps = step_lanes(view, model, streams, caught);
    std::erase_if(streams, [](const FrameStream* stream) { return stream->step.has_value(); });
    if (std::ranges::any_of(streams, &FrameStream::in_workload)) {
        std::erase_if(streams, [](const FrameStream* stream) { return !stream->in_workload; });
    }
    // By orders of magnitude, so that two of a like rate do not change places.
    std::ranges::stable_sort(streams, std::greater{}, [caught](const FrameStream* stream) {
        return std::pair{caught && frame_that_starts(*stream, caught->start) != nullptr,
                         std::bit_width(stream->frames.size()) / 2};
    });
    for (const FrameStream* stream :
         std::span{streams}.first(std::min(streams.size(), kStreamsShown))) {
        view.frames.push_back(frame_lane(view, model, *stream));
        explain_lane(view.frames.back(), model, *stream, view.measured, caught);
    }
}

}  // namespace ringside
