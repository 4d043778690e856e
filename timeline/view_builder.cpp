#include "timeline/view_builder.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/cpu_list.h"
#include "timeline/column_reader.h"
#include "timeline/gpu_view_builder.h"

namespace ringside {
namespace {

// That makes a column 50 ms, a whole number of frames at 60 and 120 Hz, which then draw no beat.
constexpr Duration kPresentSpan = 12s;
constexpr Duration kPresentFigures = 1s;

// It ends with the last complete column, so that no column changes once it is drawn.
Grid present_grid(Timestamp now, std::size_t columns) {
    const Duration step = kPresentSpan / static_cast<std::int64_t>(columns);
    return {now - now.time_since_epoch() % step - kPresentSpan, step, columns};
}

// The modes of each column. A column too quiet to hold a sample borrows the lane's own ratio.
EnumArray<Mode, Sums> split_columns(const EnumArray<Charge, Sums>& charges, const Sums& capacity) {
    const Duration all_user = total_of(charges[Charge::user_weight]);
    const Duration all_kernel = total_of(charges[Charge::kernel_weight]);
    EnumArray<Mode, Sums> sums;
    for (std::size_t column = 0; column < capacity.size(); ++column) {
        Usage usage;
        for (const Charge charge : kEvery<Charge>) {
            usage[charge] = charges[charge][column];
        }
        if (!usage.has_weights()) {
            usage[Charge::user_weight] = all_user;
            usage[Charge::kernel_weight] = all_kernel;
        }
        ModeTimes modes = usage.modes();
        modes[Mode::unknown] = capacity[column] - usage.run_time() - usage[Charge::idle];
        for (const Mode mode : kEvery<Mode>) {
            sums[mode].push_back(modes[mode]);
        }
    }
    return sums;
}

std::vector<CpuId> ids_of(std::span<const CpuTrack* const> tracks) {
    std::vector<CpuId> ids(tracks.size());
    std::ranges::transform(tracks, ids.begin(), &CpuTrack::id);
    return ids;
}

CpuLane cpu_lane(const ColumnReader& reader, std::span<const CpuTrack* const> tracks) {
    EnumArray<Charge, Sums> charges;
    charges.values.fill(reader.empty());
    const std::vector<CpuId> ids = ids_of(tracks);
    for (const CpuTrack* track : tracks) {
        for (const Charge charge : kEvery<Charge>) {
            accumulate(charges[charge], reader.cpu(*track, charge));
        }
    }
    for (Sums& sums : charges.values) {
        std::ranges::for_each(sums, [&](Duration& sum) { sum /= std::ssize(tracks); });
    }
    CpuLane lane{"cpu " + format_cpu_list(ids), {}, {}};
    const auto modes = split_columns(charges, reader.measured());
    for (const Mode mode : kEvery<Mode>) {
        lane.modes[mode] = reader.to_series(modes[mode]);
    }
    Sums busy = charges[Charge::task];
    accumulate(busy, charges[Charge::irq]);
    accumulate(busy, charges[Charge::softirq]);
    Sums known = busy;
    accumulate(known, charges[Charge::idle]);
    lane.busy = reader.figure(busy, known);
    for (const ChannelKind channel : {ChannelKind::samples, ChannelKind::irq, ChannelKind::sched}) {
        lane.gaps.push_back(reader.gaps(channel, ids));
    }
    return lane;
}

std::vector<CpuLane> cpu_lanes(const Timeline& timeline, const ColumnReader& reader) {
    const std::vector<const CpuTrack*> tracks = timeline.cpus().all();
    constexpr std::size_t kLimit = ViewBuilder::kCpuLaneLimit;
    const std::size_t per_lane = (tracks.size() + kLimit - 1) / kLimit;
    std::vector<CpuLane> lanes;
    for (std::size_t first = 0; first < tracks.size(); first += per_lane) {
        const std::size_t count = std::min(per_lane, tracks.size() - first);
        lanes.push_back(cpu_lane(reader, std::span{tracks}.subspan(first, count)));
    }
    return lanes;
}

// CPUs and engines kept busy: half of it for what the lane shows, and half for its figure.
std::vector<float> domain_loads(const Timeline& timeline, const ColumnReader& reader) {
    std::vector<float> loads(timeline.domains().size());
    for (std::size_t position = 0; position < loads.size(); ++position) {
        const auto index = static_cast<DomainIndex>(position);
        Sums busy = reader.domain_time(index, Charge::task);
        for (const auto& [engine, history] : timeline.domains()[index].engines) {
            accumulate(busy, reader.history(history));
        }
        loads[position] =
            (reader.average(busy) + reader.figure(busy, reader.measured()).value_or(0)) / 2;
    }
    return loads;
}

DomainLane domain_lane(const Timeline& timeline, const ColumnReader& reader, DomainIndex index,
                       ColourSlot slot) {
    const bool knows_waits = timeline.coverage().waits;
    const Sums covered = reader.covered_by(ChannelKind::sched);
    const Sums run = reader.domain_time(index, Charge::task);
    const Sums wait = knows_waits ? reader.domain_time(index, Charge::wait) : reader.empty();
    return {.name = timeline.domains()[index].name,
            .is_workload = index == timeline.domains().workload(),
            .slot = slot,
            .run = reader.to_series(run),
            .wait = reader.to_series(wait),
            .run_figure = timeline.knows_run_time() ? reader.figure(run, covered) : Figure{},
            .wait_figure = knows_waits ? reader.figure(wait, covered) : Figure{}};
}

HealthView health_view(const Health& health, const ColumnReader& reader) {
    HealthView view{.self_cpu = {},
                    .records = health.counters()[Counter::records],
                    .lost = health.counters()[Counter::lost],
                    .sources = health.sources()};
    if (const auto& latest = health.self_usage()) {
        Sums reported = reader.empty();
        reader.add_interval(reported, {kDawn, latest->time});
        view.self_cpu = reader.figure(reader.history(health.self_history()), reported);
    }
    return view;
}

}  // namespace

View ViewBuilder::build(const Timeline& timeline) {
    const Interval settled = timeline.settled();
    View view;
    view.follows_present = range_ == ViewRange::present;
    view.grid = view.follows_present ? present_grid(settled.end, kColumns)
                                     : Grid::covering(settled, kColumns, timeline.history_shape());
    view.measured = settled.within(view.grid.interval());
    view.knows_run_time = timeline.knows_run_time();
    view.knows_waits = timeline.coverage().waits;
    view.polled = timeline.coverage().polled;

    const ColumnReader reader{timeline, view.grid,
                              view.follows_present ? kPresentFigures : view.measured.length()};
    if (ranking_.is_due(settled.end)) {
        ranking_.review(domain_loads(timeline, reader), timeline.domains().workload(), settled.end);
    }
    for (const DomainIndex index : ranking_.rows()) {
        view.domains.push_back(domain_lane(timeline, reader, index, ranking_.slot_of(index)));
    }
    view.cpus = cpu_lanes(timeline, reader);
    add_gpu_views(view, timeline, reader, ranking_, gpu_order_);
    for (const ChannelKind channel : kEvery<ChannelKind>) {
        view.gaps[channel] = reader.gaps(channel, ids_of(timeline.cpus().all()));
    }
    view.marks = timeline.marks().within(view.measured, view.grid.step);
    view.health = health_view(timeline.health(), reader);
    return view;
}

}  // namespace ringside
