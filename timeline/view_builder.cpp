#include "timeline/view_builder.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "base/cpu_list.h"
#include "timeline/column_reader.h"
#include "timeline/frame_view_builder.h"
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
    Usage whole;
    for (const Charge charge : kEvery<Charge>) {
        whole[charge] = total_of(charges[charge]);
    }
    const auto borrow = [&whole](Usage& usage, Charge user, Charge kernel) {
        if (usage[user] <= 0ns && usage[kernel] <= 0ns) {
            usage[user] = whole[user];
            usage[kernel] = whole[kernel];
        }
    };
    EnumArray<Mode, Sums> sums;
    for (std::size_t column = 0; column < capacity.size(); ++column) {
        Usage usage;
        for (const Charge charge : kEvery<Charge>) {
            usage[charge] = charges[charge][column];
        }
        if (usage[Charge::guest] > 0ns) {
            borrow(usage, Charge::guest_user_weight, Charge::guest_kernel_weight);
        }
        if (usage[Charge::guest] > 0ns ||
            usage[Charge::guest_user_weight] + usage[Charge::guest_kernel_weight] == 0ns) {
            borrow(usage, Charge::user_weight, Charge::kernel_weight);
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

CpuLane cpu_lane(const ColumnReader& reader, std::span<const CpuTrack* const> tracks, bool is_xen) {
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
    Sums busy = reader.empty();
    for (const Charge charge : kEvery<Charge>) {
        if (is_run_time(charge)) {
            accumulate(busy, charges[charge]);
        }
    }
    Sums known = busy;
    accumulate(known, charges[Charge::idle]);
    lane.busy = reader.figure(busy, known);

    lane.steal_figure = total_of(charges[Charge::steal]) > 0ns
                            ? reader.figure(charges[Charge::steal], reader.measured())
                            : Figure{};
    for (const ChannelKind channel : {ChannelKind::samples, ChannelKind::irq, ChannelKind::kvm,
                                      ChannelKind::sched, ChannelKind::xen}) {
        if (is_xen == (channel == ChannelKind::xen)) {
            lane.gaps.push_back(reader.gaps(channel, ids));
        }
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
        lanes.push_back(
            cpu_lane(reader, std::span{tracks}.subspan(first, count), timeline.xen().is_present()));
    }
    return lanes;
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
    view.knows_waits = timeline.coverage().waits || timeline.xen().is_traced();
    view.polled = timeline.coverage().polled;

    const ColumnReader reader{timeline, view.grid,
                              view.follows_present ? kPresentFigures : view.measured.length()};
    domains_.add_to(view, timeline, reader);
    add_frame_views(view, timeline);
    view.cpus = cpu_lanes(timeline, reader);
    add_gpu_views(view, timeline, reader, domains_.ranking(), gpu_order_);
    for (const ChannelKind channel : kEvery<ChannelKind>) {
        view.gaps[channel] = reader.gaps(channel, ids_of(timeline.cpus().all()));
    }
    view.marks = timeline.marks().within(view.measured, view.grid.step);
    view.health = health_view(timeline.health(), reader);
    return view;
}

}  // namespace ringside
