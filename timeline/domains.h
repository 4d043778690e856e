// The table of domains: the owners of work. Entries are never removed, and their number is capped.
#pragma once

#include <deque>
#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "timeline/events.h"
#include "timeline/history.h"
#include "timeline/indices.h"
#include "timeline/threads.h"

namespace ringside {

inline constexpr EnumArray<DomainKind, std::string_view> kDomainKindNames{
    {"vm", "container", "cgroup", "workload", "kernel", "process", "other"}};

// Which of a domain's histories takes a charge, if any. All of its run time shares one.
[[nodiscard]] constexpr std::optional<Charge> kept_as(Charge charge) {
    if (is_run_time(charge)) {
        return Charge::task;
    }
    const bool is_wait = charge == Charge::wait || charge == Charge::gpu_wait;
    return is_wait ? std::optional{charge} : std::nullopt;
}

struct Domain {
    std::string id;
    std::string name;
    DomainKind kind;
    Usage usage{};
    EnumArray<Charge, History> history{};  // See kept_as().
    History gpu_jobs{};  // A tick for each. Unlike time, they stay where they were first counted.
    std::map<EngineIndex, History> engines{};
    std::map<EngineIndex, EngineUse> folded_engine_use{};  // Of threads that are no longer listed.
};

class DomainTable {
public:
    // Past this many, new names go to the domain `other`.
    static constexpr std::size_t kLimit = 4096;

    explicit DomainTable(HistoryShape shape);

    DomainIndex find_or_add(DomainKind kind, std::string_view name);
    [[nodiscard]] std::optional<DomainIndex> workload() const { return workload_; }

    Domain& operator[](DomainIndex index) { return domains_[number(index)]; }
    const Domain& operator[](DomainIndex index) const { return domains_[number(index)]; }
    [[nodiscard]] std::size_t size() const { return domains_.size(); }

    History& engine_history(DomainIndex domain, EngineIndex engine);

private:
    HistoryShape shape_;
    std::deque<Domain> domains_;
    std::unordered_map<std::string, DomainIndex> by_id_;
    std::optional<DomainIndex> workload_;
};

}  // namespace ringside
