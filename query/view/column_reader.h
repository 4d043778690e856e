// Reads the timeline's histories on one grid, and adds what is still going on.
#pragma once

#include <vector>

#include "query/knowledge.h"
#include "query/view/view.h"
#include "timeline/model.h"

namespace ringside {

using Sums = std::vector<Duration>;

// Readings lag. What they have not reached yet is left blank, and not marked as unknown.
inline constexpr Duration kReadingLag = 1500ms;

class ColumnReader {
public:
    // Figures average over the last `figures_span` of what was measured.
    ColumnReader(const Model& model, Grid grid, Duration figures_span);

    [[nodiscard]] Sums empty() const { return Sums(grid_.columns); }
    [[nodiscard]] Sums history(const History& history) const;
    [[nodiscard]] Sums cpu(const CpuTrack& track, Charge charge) const;

    // Charge::task stands for all of the domain's run time.
    [[nodiscard]] Sums domain_time(DomainIndex domain, Charge charge) const;

    // The engine's time for one domain's jobs or, with none, for jobs with no owner.
    [[nodiscard]] Sums engine(EngineIndex engine, std::optional<DomainIndex> domain) const;

    void add_interval(Sums& sums, Interval interval) const;

    // How much of each column lies inside the window.
    [[nodiscard]] const Sums& measured() const { return measured_; }

    // The part of that in which a quantity is known.
    [[nodiscard]] Sums known_time(Quantity quantity, Host host = Host::kernel) const;

    // A channel's gaps, averaged over the CPUs, which are in ascending order.
    [[nodiscard]] GapView gaps(ChannelKind channel, std::span<const CpuId> cpus) const;

    // 1 for each column that readings should have covered by now, and have not.
    [[nodiscard]] Series unread(const Sums& covered) const;

    [[nodiscard]] Series to_series(const Sums& sums) const;

    // `sums` over `whole` in the columns that figures cover; unknown if that is nothing.
    [[nodiscard]] Figure figure(const Sums& sums, const Sums& whole) const;

    // The average over all measured columns.
    [[nodiscard]] float average(const Sums& sums) const;

private:
    const Model& model_;
    Grid grid_;
    Interval window_;
    Sums measured_;
    std::size_t first_figure_column_ = 0;
    std::vector<OpenSpan> open_spans_;
    std::vector<OpenJob> open_jobs_;
    std::vector<Gap> gaps_;
};

// Over a recording, its figure is its mean, unless it is a level. See history_unit().
[[nodiscard]] SensorLane read_sensor(const View& view, const ColumnReader& reader,
                                     const SensorTrack& track, double unit, bool is_level);

// Adds `other` to `sums`, column by column.
void accumulate(Sums& sums, const Sums& other);

// Adds to each column its part of `span`, which must lie inside the grid.
void add_span(Sums& sums, const Grid& grid, Interval span);

[[nodiscard]] Duration total_of(const Sums& sums);

}  // namespace ringside
