#include "query/view/column_reader.h"

#include <algorithm>
#include <functional>
#include <numeric>

#include "timeline/open_spans.h"

namespace ringside {
namespace {

float ratio(Duration part, Duration whole) {
    if (part <= 0ns || whole <= 0ns) {
        return 0;
    }
    return static_cast<float>(part.count()) / static_cast<float>(whole.count());
}

}  // namespace

SensorLane read_sensor(const View& view, const ColumnReader& reader, const SensorTrack& track,
                       double unit, bool is_level) {
    const Sums covered = reader.history(track.covered);
    const Sums sums = reader.history(track.history);
    SensorLane lane{Series(sums.size()), reader.unread(covered), std::nullopt};
    for (std::size_t column = 0; column < sums.size(); ++column) {
        if (covered[column] > 0ns) {
            lane.values[column] =
                static_cast<float>(seconds_of(sums[column]) / seconds_of(covered[column]) * unit);
            if (view.measured.end - view.grid.column(column).end < kStaleAfter) {
                lane.latest = track.latest;
            }
        }
    }
    if (!view.follows_present && !is_level) {
        lane.latest = track.total.sum / seconds_of(track.total.covered);
    }
    return lane;
}

void accumulate(Sums& sums, const Sums& other) {
    std::ranges::transform(sums, other, sums.begin(), std::plus{});
}

void add_span(Sums& sums, const Grid& grid, Interval span) {
    if (span.empty()) {
        return;
    }
    for (auto column = static_cast<std::size_t>((span.start - grid.start) / grid.step);
         column < grid.columns && grid.column(column).start < span.end; ++column) {
        sums[column] += span.within(grid.column(column)).length();
    }
}

Duration total_of(const Sums& sums) {
    return std::reduce(sums.begin(), sums.end());
}

ColumnReader::ColumnReader(const Model& model, Grid grid, Duration figures_span)
    : model_(model),
      grid_(grid),
      window_(model.settled().within(grid.interval())),
      measured_(empty()),
      open_spans_(open_spans(model)),
      open_jobs_(model.jobs.executing()),
      gaps_(model.health.gaps_within(window_)) {
    add_interval(measured_, window_);
    if (window_.end - figures_span > grid.start) {
        const Duration skipped = window_.end - figures_span - grid.start;
        first_figure_column_ =
            std::min(static_cast<std::size_t>(skipped / grid.step), grid.columns);
    }
}

void ColumnReader::add_interval(Sums& sums, Interval interval) const {
    add_span(sums, grid_, interval.within(window_));
}

Sums ColumnReader::history(const History& history) const {
    Sums sums = empty();
    history.read(grid_, sums);
    return sums;
}

Sums ColumnReader::cpu(const CpuTrack& track, Charge charge) const {
    Sums sums = history(track.history[charge]);
    for (const OpenSpan& span : open_spans_) {
        if (span.cpu == track.id && span.charge == charge) {
            add_interval(sums, span.interval);
        }
    }
    return sums;
}

Sums ColumnReader::domain_time(DomainIndex domain, Charge charge) const {
    const DomainTable& domains = model_.domains;
    const auto is_shown_here = [&](DomainIndex index) {
        return index == domain ||
               (domain == kOtherDomain && domains[index].attention == Attention::ignored);
    };
    Sums sums = history(domains[domain].history[charge]);
    if (domain == kOtherDomain) {
        for (const DomainIndex index : domains.indices()) {
            if (domains[index].attention == Attention::ignored) {
                domains[index].history[charge].read(grid_, sums);
            }
        }
    }
    for (const OpenSpan& span : open_spans_) {
        if (span.domain && is_shown_here(*span.domain) && kept_as(span.charge) == charge) {
            add_interval(sums, span.interval);
        }
    }
    return sums;
}

Sums ColumnReader::engine(EngineIndex engine, std::optional<DomainIndex> domain) const {
    Sums sums = empty();
    if (!domain) {
        model_.engines[engine].unowned_history.read(grid_, sums);
    } else if (const auto& used = model_.domains[*domain].engines; used.contains(engine)) {
        used.at(engine).read(grid_, sums);
    }
    for (const OpenJob& job : open_jobs_) {
        const bool matches =
            job.submitter == kNoThread ? !domain : model_.threads[job.submitter].domain == domain;
        if (job.engine == engine && matches) {
            add_interval(sums, {job.start, kNever});
        }
    }
    return sums;
}

Sums ColumnReader::known_time(Quantity quantity, Host host) const {
    Sums sums = empty();
    for (const Interval part : known_parts(model_, quantity, host, window_)) {
        add_interval(sums, part);
    }
    return sums;
}

GapView ColumnReader::gaps(ChannelKind channel, std::span<const CpuId> cpus) const {
    GapView view;
    Sums sums = empty();
    for (const Gap& gap : gaps_) {
        if (gap.affects(channel) &&
            (gap.cpu == kNoCpu || std::ranges::binary_search(cpus, gap.cpu))) {
            add_interval(sums, gap.interval);
            view.latest_reason = gap.reason;
        }
    }
    view.share = to_series(sums);
    for (float& share : view.share) {
        share /= static_cast<float>(std::max<std::size_t>(cpus.size(), 1));
    }
    return view;
}

Series ColumnReader::unread(const Sums& covered) const {
    Sums due = empty();
    add_interval(due, {kTimeZero, window_.end - kReadingLag});
    Series missing(covered.size());
    for (std::size_t column = 0; column < covered.size(); ++column) {
        missing[column] = 2 * covered[column] < due[column] ? 1 : 0;
    }
    return missing;
}

Series ColumnReader::to_series(const Sums& sums) const {
    Series series(sums.size());
    std::ranges::transform(sums, measured_, series.begin(), ratio);
    return series;
}

Figure ColumnReader::figure(const Sums& sums, const Sums& whole) const {
    const auto skipped = static_cast<std::ptrdiff_t>(first_figure_column_);
    const Duration known = std::reduce(whole.begin() + skipped, whole.end());
    if (known <= 0ns) {
        return std::nullopt;
    }
    return ratio(std::reduce(sums.begin() + skipped, sums.end()), known);
}

float ColumnReader::average(const Sums& sums) const {
    return ratio(total_of(sums), window_.length());
}

}  // namespace ringside
