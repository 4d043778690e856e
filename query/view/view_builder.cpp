#include "query/view/view_builder.h"

#include <algorithm>
#include <map>
#include <numeric>
#include <ranges>

#include "base/cpu_list.h"
#include "query/view/column_reader.h"
#include "query/view/frame_view_builder.h"
#include "query/view/gpu_view_builder.h"
#include "query/view/program_view_builder.h"

namespace ringside {
namespace {

// That makes a column 50 ms, a whole number of frames at 60 and 120 Hz, which then draw no beat.
constexpr Duration kPresentSpan = 12s;
constexpr Duration kPresentFigures = 1s;

// It ends with the last complete column, so that no column changes once it is drawn.
Grid present_grid(Timestamp now, std::size_t columns) {
    constexpr Duration kStep = kPresentSpan / static_cast<std::int64_t>(ViewBuilder::kColumns);
    const Duration span = kStep * static_cast<std::int64_t>(columns);
    return {now - now.time_since_epoch() % kStep - span, kStep, columns};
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
    sums.values.fill(Sums(capacity.size()));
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
            sums[mode][column] = modes[mode];
        }
    }
    return sums;
}

std::vector<CpuId> ids_of(std::span<const CpuTrack* const> tracks) {
    std::vector<CpuId> ids(tracks.size());
    std::ranges::transform(tracks, ids.begin(), &CpuTrack::id);
    return ids;
}

CpuLane cpu_lane(const ColumnReader& reader, std::span<const CpuTrack* const> tracks,
                 std::span<const ChannelKind> channels) {
    EnumArray<Charge, Sums> charges;
    charges.values.fill(reader.empty());
    const std::vector<CpuId> ids = ids_of(tracks);
    for (const CpuTrack* track : tracks) {
        for (const Charge charge : kEvery<Charge>) {
            accumulate(charges[charge], reader.cpu(*track, charge));
        }
    }
    if (tracks.size() > 1) {
        for (Sums& sums : charges.values) {
            std::ranges::for_each(sums, [&](Duration& sum) { sum /= std::ssize(tracks); });
        }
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
    for (const ChannelKind channel : channels) {
        lane.gaps.push_back(reader.gaps(channel, ids));
    }
    return lane;
}

// Under Xen, the CPUs that are drawn are not those that this kernel describes.
CpuPlaced place_of(const Model& model, const CpuTrack* track) {
    return model.xen.is_present() ? CpuPlaced{track->id} : model.system.place_of(track->id);
}

// "cpu 4-7", and then P or E where the cores differ.
std::string label_for(const Model& model, std::span<const CpuTrack* const> tracks) {
    constexpr auto kLetters = names_of<CoreKind>({"", " P", " E"});
    return fmt::format("cpu {}{}", format_cpu_list(ids_of(tracks)),
                       kLetters[place_of(model, tracks.front()).kind]);
}

// CPUs of one node, cache and kind stay together. Where that makes too many rows, caches merge.
std::vector<std::vector<const CpuTrack*>> heat_groups(const Model& model) {
    std::map<std::tuple<std::int64_t, CpuId, CoreKind>, std::vector<const CpuTrack*>> groups;
    for (const bool by_cache : {true, false}) {
        groups.clear();
        for (const CpuTrack* track : model.cpus().all()) {
            const CpuPlaced place = place_of(model, track);
            groups[{place.node, by_cache ? place.cache : kNoCpu, place.kind}].push_back(track);
        }
        if (groups.size() <= ViewBuilder::kHeatRowLimit) {
            const auto members = std::views::values(groups);
            return {members.begin(), members.end()};
        }
    }
    return {model.cpus().all()};
}

// One CPU that is full must show, so neighbours that share a row are not averaged.
HeatRow heat_row(const Model& model, const ColumnReader& reader,
                 std::span<const CpuTrack* const> tracks) {
    Sums highest = reader.empty();
    for (const CpuTrack* track : tracks) {
        Sums busy = reader.empty();
        for (const Charge charge : kEvery<Charge>) {
            if (is_run_time(charge)) {
                accumulate(busy, reader.cpu(*track, charge));
            }
        }
        std::ranges::transform(highest, busy, highest.begin(), std::ranges::max);
    }
    return {label_for(model, tracks), reader.to_series(highest)};
}

void add_heat_rows(View& view, const Model& model, const ColumnReader& reader) {
    const auto groups = heat_groups(model);
    const auto rows_with = [&groups](std::size_t per_row) {
        std::size_t rows = 0;
        for (const auto& group : groups) {
            rows += (group.size() - 1) / per_row + 1;
        }
        return rows;
    };
    std::size_t per_row = 1;
    while (rows_with(per_row) > ViewBuilder::kHeatRowLimit) {
        ++per_row;
    }
    for (const std::span<const CpuTrack* const> group : groups) {
        for (std::size_t first = 0; first < group.size(); first += per_row) {
            view.heat.push_back(heat_row(
                model, reader, group.subspan(first, std::min(per_row, group.size() - first))));
        }
    }
}

void add_cpu_views(View& view, const Model& model, const ColumnReader& reader) {
    const std::vector<const CpuTrack*> tracks = model.cpus().all();
    const std::vector<ChannelKind> channels = channels_behind_modes(model);
    if (tracks.size() > ViewBuilder::kCpuLaneLimit) {
        view.cpus.push_back(cpu_lane(reader, tracks, channels));
        add_heat_rows(view, model, reader);
        return;
    }
    for (const CpuTrack* const& track : tracks) {
        view.cpus.push_back(cpu_lane(reader, {&track, 1}, channels));
        view.cpus.back().label = label_for(model, {&track, 1});
    }
}

void add_system_view(View& view, const Model& model, const ColumnReader& reader) {
    view.system = {.missing = model.system.missing(), .settings = model.system.settings()};
    for (const auto& [sensor, track] : model.system.sensors()) {
        const bool is_bytes = kSystemSensors[sensor].is_bytes();
        view.system.sensors.emplace(
            sensor, read_sensor(view, reader, track, history_unit(is_bytes), is_bytes));
    }
}

void add_gaps(View& view, const Model& model, const ColumnReader& reader) {
    for (const ChannelKind channel : kEvery<ChannelKind>) {
        view.gaps[channel] = reader.gaps(channel, ids_of(model.cpus().all()));
    }
}

HealthView health_view(const Model& model, const ColumnReader& reader) {
    const Health& health = model.health;
    HealthView view{.self_cpu = {},
                    .records = health.counters()[Counter::records],
                    .lost = health.counters()[Counter::lost],
                    .sources = health.sources(),
                    .limits = model.limits};
    if (const auto& latest = health.self_usage()) {
        Sums reported = reader.empty();
        reader.add_interval(reported, {kTimeZero, latest->time});
        view.self_cpu = reader.figure(reader.history(health.self_history()), reported);
    }
    return view;
}

}  // namespace

View ViewBuilder::build(const Model& model, std::optional<Interval> caught) {
    const Interval settled = model.settled();
    View view;
    view.follows_present = range_ == ViewRange::present;
    view.grid = view.follows_present ? present_grid(settled.end, kColumns)
                                     : Grid::covering(settled, kColumns, model.shape);
    fill(view, model, {}, caught);
    return view;
}

View ViewBuilder::build_for_card(const Model& model) {
    constexpr std::size_t kColumnsOfFigures = 24;
    View view;
    view.follows_present = true;
    view.grid = present_grid(model.settled().end, kColumns);
    view.measured = model.settled().within(view.grid.interval());
    view.knows_run_time = known_in(model)[Quantity::run_time];
    const Grid latest = present_grid(model.settled().end, kColumnsOfFigures);
    view.cpus.push_back(cpu_lane({model, latest, kPresentFigures}, model.cpus().all(), {}));
    const ColumnReader reader{model, view.grid, kPresentFigures};
    add_frame_views(view, model, {});
    add_gpu_views(view, model, reader, DomainRanking{}, gpu_order_);
    add_system_view(view, model, reader);
    return view;
}

View ViewBuilder::build(const Model& model, const Excerpt& excerpt) {
    View view;
    view.is_excerpt = true;
    view.grid = excerpt.grid;
    ViewBuilder{ViewRange::whole}.fill(view, model, excerpt);
    return view;
}

View ViewBuilder::build_machine(const Model& model, Grid grid) {
    View view;
    view.grid = grid;
    view.measured = model.settled().within(grid.interval());
    const ColumnReader reader{model, grid, view.measured.length()};
    add_cpu_views(view, model, reader);
    std::vector<std::string> order;
    add_gpu_views(view, model, reader, DomainRanking{}, order);
    add_gaps(view, model, reader);
    return view;
}

void ViewBuilder::fill(View& view, const Model& model, const Excerpt& excerpt,
                       std::optional<Interval> caught) {
    view.measured = model.settled().within(view.grid.interval());
    view.knows_run_time = known_in(model)[Quantity::run_time];
    view.knows_waits = std::ranges::any_of(
        kEvery<Host>, [&](Host host) { return known_in(model, host)[Quantity::waits]; });
    view.polled = model.coverage.polled;

    const ColumnReader reader{model, view.grid,
                              view.follows_present ? kPresentFigures : view.measured.length()};
    domains_.add_to(view, model, reader, excerpt);
    add_frame_views(view, model, caught);
    add_program_views(view, model);
    add_cpu_views(view, model, reader);
    add_gpu_views(view, model, reader, domains_.ranking(), gpu_order_);
    add_gaps(view, model, reader);
    view.marks = model.marks.within(view.measured, view.grid.step);
    add_system_view(view, model, reader);
    view.health = health_view(model, reader);
}

}  // namespace ringside
