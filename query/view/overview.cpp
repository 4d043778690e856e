#include "query/view/overview.h"

#include "query/view/column_reader.h"
#include "query/view/view_builder.h"

namespace ringside {

OverviewLanes OverviewLanes::take(const Model& model, Grid grid) {
    OverviewLanes lanes{ViewBuilder::build_machine(model, grid), {}};
    const ColumnReader reader{model, grid, grid.interval().length()};
    for (const DomainIndex index : model.domains.indices()) {
        const Domain& domain = model.domains[index];
        if (domain.attention == Attention::ignored) {
            continue;
        }
        const Sums run = reader.domain_time(index, Charge::task);
        const Sums wait = reader.domain_time(index, Charge::wait);
        if (total_of(run) + total_of(wait) > 0ns) {
            lanes.domains[domain.id] = {domain.name, domain.kind, reader.to_series(run),
                                        reader.to_series(wait)};
        }
    }
    return lanes;
}

}  // namespace ringside
