#include "timeline/frame_view_builder.h"

#include <bit>

#include "timeline/timeline.h"

namespace ringside {
namespace {

constexpr std::size_t kStreamsShown = 2;

void count_frame(FrameTotals& totals, const Frame& frame) {
    ++totals.lengths[rounded_length(frame.interval.length())];
    totals.time += frame.interval.length();
    totals.cpu += frame.cpu.value_or(0ns);
    totals.gpu += frame.gpu.value_or(0ns);
    totals.gpu_frames += frame.gpu ? 1 : 0;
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

FrameLane frame_lane(const View& view, const Timeline& timeline, const FrameStream& stream) {
    const Series none(view.grid.columns);
    FrameLane lane{identity_now(timeline, stream.process).name.value_or("?"), stream.source, none,
                   none, none};
    FrameTotals shown;
    FrameTotals latest;
    const Timestamp judged = view.measured.end - Frames::kSettlingTime - 50ms;
    for (const Frame& frame : overlapping(stream.frames, view.measured)) {
        draw_frame(lane, frame, view.grid);
        count_frame(shown, frame);
        if (frame.interval.end > judged - 1s && frame.interval.end <= judged) {
            count_frame(latest, frame);
        }
    }
    lane.shown = figures_of(view.follows_present || view.is_excerpt ? shown : stream.totals);
    lane.latest = view.follows_present ? figures_of(latest) : lane.shown;

    // The last that is in view or, in a whole recording, the worst.
    const auto stutters = overlapping(stream.stutters, view.measured);
    if (!stutters.empty()) {
        const auto length_of = [](const Stutter& stutter) { return stutter.interval.length(); };
        lane.explained = summarise_stutter(
            timeline, view.follows_present ? stutters.back()
                                           : *std::ranges::max_element(stutters, {}, length_of));
    }
    return lane;
}

}  // namespace

void add_frame_views(View& view, const Timeline& timeline) {
    std::vector<const FrameStream*> streams;
    for (const FrameStream& stream : timeline.frames().all()) {
        if (!stream.frames.empty() && stream.frames.back().interval.end > view.measured.start) {
            streams.push_back(&stream);
        }
    }
    if (std::ranges::any_of(streams, &FrameStream::in_workload)) {
        std::erase_if(streams, [](const FrameStream* stream) { return !stream->in_workload; });
    }
    // By orders of magnitude, so that two of a like rate do not change places.
    std::ranges::stable_sort(streams, std::greater{}, [](const FrameStream* stream) {
        return std::bit_width(stream->frames.size()) / 2;
    });
    for (const FrameStream* stream :
         std::span{streams}.first(std::min(streams.size(), kStreamsShown))) {
        view.frames.push_back(frame_lane(view, timeline, *stream));
    }
}

}  // namespace ringside
