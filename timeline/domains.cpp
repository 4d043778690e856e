#include "timeline/domains.h"

#include "base/text.h"

namespace ringside {
namespace {

// Ids are compared by scripts after a trip through JSON, so they are valid UTF-8 from the start.
std::string id_of(DomainKind kind, std::string_view name) {
    const bool only_one =
        kind == DomainKind::workload || kind == DomainKind::kernel || kind == DomainKind::other;
    const std::string prefix{kDomainKindNames[kind]};
    return only_one ? prefix : prefix + ":" + valid_utf8(name);
}

}  // namespace

DomainTable::DomainTable(HistoryShape shape) : shape_(shape) {
    find_or_add(DomainKind::other, "other");
}

DomainIndex DomainTable::find_or_add(DomainKind kind, std::string_view name) {
    std::string id = id_of(kind, name);
    if (const auto found = by_id_.find(id); found != by_id_.end()) {
        return found->second;
    }
    if (domains_.size() >= kLimit) {
        return kOtherDomain;
    }
    const auto index = static_cast<DomainIndex>(domains_.size());
    by_id_.emplace(id, index);
    domains_.push_back({.id = std::move(id),
                        .name = std::string{name},
                        .kind = kind,
                        .gpu_jobs = History{shape_}});
    for (History& history : domains_.back().history.values) {
        history = History{shape_};
    }
    if (kind == DomainKind::workload) {
        workload_ = index;
    }
    return index;
}

History& DomainTable::engine_history(DomainIndex domain, EngineIndex engine) {
    return (*this)[domain].engines.try_emplace(engine, shape_).first->second;
}

}  // namespace ringside
