// What the sources in this folder can tell.
#pragma once

#include <variant>
#include <vector>

#include "timeline/domain_events.h"
#include "timeline/events.h"

namespace ringside {

using DomainNote = std::variant<SourceStatus, Coverage, HierarchyFound, CgroupFound, CgroupSeen,
                                ContainerNamed, QuotaReading, GuestNamed, StealReading,
                                XenDomainNamed, XenRunstate, XenLoss, XenVcpuReading, XenCpuReading,
                                CounterChosen, CounterCoverage, CounterReading, Symbol>;
using DomainNotes = std::vector<DomainNote>;

}  // namespace ringside
