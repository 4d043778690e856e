#include "query/summary/frame_summary.h"

#include <algorithm>
#include <array>
#include <numeric>

#include "query/summary/snapshot.h"

namespace ringside {
namespace {

// That of the most time.
std::optional<std::string_view> bottleneck_of(const FrameTotals& totals) {
    const Bottleneck most = std::ranges::max(
        kEvery<Bottleneck>, {}, [&](Bottleneck bottleneck) { return totals.bound_by[bottleneck]; });
    return known_if(totals.bound_by[most] > 0ns && most != Bottleneck::unknown,
                    kBottleneckNames[most]);
}

StreamSummary summarise_stream(const StreamSnapshot& stream) {
    FrameTotals sums = stream.totals;
    if (stream.freeze) {
        sums.count_length(stream.freeze->summary.interval.length());
        ++sums.stutters;
        for (const FindingFacts& finding : stream.freeze->findings) {
            sums.lost[finding.cause] += finding.excess;
        }
    }
    StreamSummary summary{stream.who,    stream.source,    stream.in_workload,
                          sums.presents, figures_of(sums), sums.stutters};
    summary.has_gaps = stream.has_gaps;
    summary.step = stream.step;
    summary.lost = sums.lost;
    summary.lengths = std::move(sums.lengths);
    std::erase_if(summary.lengths, [](const auto& entry) { return entry.second == 0; });
    if (stream.step) {
        summary.figures.average_fps.reset();  // Calls overlap, and have rests between them.
    }
    for (const StutterFacts& stutter : stream.stutters) {
        summary.stutters.push_back(put_into_words(stutter));
    }
    if (stream.freeze) {
        summary.stutters.push_back(put_into_words(*stream.freeze));
    }
    for (const SlowdownFacts& slowdown : stream.slowdowns) {
        summary.slowdowns.push_back(put_into_words(slowdown));
    }
    return summary;
}

// The shortest length that so many thousandths of `count` frames do not exceed.
std::optional<Duration> percentile_of(const FrameTotals& totals, std::int64_t count,
                                      std::int64_t thousandths) {
    for (std::int64_t passed = 0; const auto& [length, frames] : totals.lengths) {
        passed += frames;
        if (1000 * passed >= thousandths * count) {
            return length;
        }
    }
    return std::nullopt;
}

// The position at which the last `count` items start.
std::ptrdiff_t start_of_last(const auto& items, std::int64_t count) {
    return std::ssize(items) - std::min(count, std::ssize(items));
}

// Ten to a decade from 10 µs on, in the series R10. The last lies beyond any length of time.
Duration histogram_bound(std::size_t position) {
    constexpr std::array kSeries{100, 125, 160, 200, 250, 315, 400, 500, 630, 800};
    Duration bound = kSeries.at(position % kSeries.size()) * 100ns;
    for (std::size_t decade = 0; decade < position / kSeries.size(); ++decade) {
        bound *= 10;
    }
    return bound;
}

}  // namespace

std::vector<FrameBucket> StreamSummary::histogram() const {
    std::vector<FrameBucket> buckets;
    std::size_t position = 0;
    for (const auto& [length, frames] : lengths) {
        while (length > rounded_length(histogram_bound(position))) {
            ++position;
            if (!buckets.empty()) {
                buckets.push_back({histogram_bound(position), 0});
            }
        }
        if (buckets.empty()) {
            buckets.push_back({histogram_bound(position), 0});
        }
        buckets.back().count += frames;
    }
    return buckets;
}

std::int64_t StreamSummary::frames_over(Duration length) const {
    std::int64_t frames = 0;
    for (auto longer = lengths.upper_bound(rounded_length(length)); longer != lengths.end();
         ++longer) {
        frames += longer->second;
    }
    return frames;
}

Duration StreamSummary::all_lost() const {
    return std::reduce(lost.values.begin(), lost.values.end());
}

void StreamSnapshot::list_stutters(const Model& model, const FrameStream& stream, Timestamp since,
                                   const FrameTotals& before) {
    const auto first_stutter =
        start_of_last(stream.stutters, totals.stutters - totals.unexplained -
                                           (before.stutters - before.unexplained));
    for (auto stutter = stream.stutters.begin() + first_stutter; stutter != stream.stutters.end();
         ++stutter) {
        stutters.push_back(facts_of(model, *stutter));
    }
    if (stream.freeze && stream.freeze->interval.end > since) {
        freeze = facts_of(model, *stream.freeze);
    }
    const auto first_new = start_of_last(stream.slowdowns, totals.slowdowns - before.slowdowns);
    for (std::ptrdiff_t position = 0; const Slowdown& slowdown : stream.slowdowns) {
        if (position >= first_new || slowdown.interval.end > since) {
            slowdowns.push_back(facts_of(model, slowdown));
        }
        ++position;
    }
}

FrameFigures figures_of(const FrameTotals& totals) {
    std::int64_t count = 0;
    for (const auto& [length, frames] : totals.lengths) {
        count += frames;
    }
    if (count == 0 || totals.time <= 0ns) {
        return {};
    }
    FrameFigures figures{static_cast<double>(count) / seconds_of(totals.time)};
    figures.p50 = percentile_of(totals, count, 500);
    figures.p95 = percentile_of(totals, count, 950);
    figures.p99 = percentile_of(totals, count, 990);
    figures.p999 = percentile_of(totals, count, 999);
    figures.longest = percentile_of(totals, count, 1000);
    figures.gpu = known_if(totals.gpu_frames > 0,
                           totals.gpu / std::max<std::int64_t>(totals.gpu_watched_frames, 1));
    figures.bound_by = bottleneck_of(totals);
    figures.known = totals.time;
    figures.cpu_known = std::min(totals.cpu_watched, totals.time);
    figures.gpu_known = totals.gpu_frames > 0 ? std::min(totals.gpu_watched, totals.time) : 0ns;
    figures.has_gpu_gaps = totals.gpu_hidden_frames > 0;
    return figures;
}

std::vector<StreamSummary> summarise_frames(const Snapshot& snapshot) {
    std::vector<StreamSummary> streams;
    for (const StreamIndex index : snapshot.streams.indices()) {
        StreamSummary stream = summarise_stream(snapshot.streams[index]);
        if (stream.count > 0 || stream.stutter_count > 0) {
            streams.push_back(std::move(stream));
        }
    }
    std::ranges::stable_sort(streams, std::greater{}, [](const StreamSummary& stream) {
        return std::pair{stream.in_workload, stream.count};
    });
    return streams;
}

}  // namespace ringside
