// What the terminal view shows of one moment: lanes for every domain, and a table's worth of
// figures.
#pragma once

#include <map>

#include "query/summary/summary.h"
#include "query/view/view.h"

namespace ringside {

struct DomainSeries {
    std::string name;
    DomainKind kind;
    Series run;
    Series wait;
};

struct OverviewLanes {
    // The timeline must hold its history on that grid.
    static OverviewLanes take(const Model& model, Grid grid);

    View view;
    std::map<std::string, DomainSeries> domains;  // By id. Those that did nothing are left out.
};

struct Overview {
    OverviewLanes lanes;
    Summary summary;
};

}  // namespace ringside
