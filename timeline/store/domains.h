// The table of domains: the owners of work.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <unordered_map>

#include "timeline/events/attention.h"
#include "timeline/events/domain_events.h"
#include "timeline/events/events.h"
#include "timeline/store/history.h"
#include "timeline/store/indices.h"
#include "timeline/store/limits.h"
#include "timeline/store/tallies.h"
#include "timeline/store/threads.h"

namespace ringside {

inline constexpr auto kDomainKindNames =
    names_of<DomainKind>({"vm", "container", "cgroup", "workload", "kernel", "process", "other"});

// Which of a domain's histories takes a charge, if any. All of its run time shares one.
[[nodiscard, gnu::always_inline]] constexpr std::optional<Charge> kept_as(Charge charge) {
    if (is_run_time(charge)) {
        return Charge::task;
    }
    const bool is_wait =
        charge == Charge::wait || charge == Charge::gpu_wait || charge == Charge::throttled;
    return is_wait ? std::optional{charge} : std::nullopt;
}

// All of a domain but its history.
struct DomainState {
    std::string id{};
    std::string name{};
    DomainKind kind = DomainKind::other;
    Attention attention = Attention::active;
    Host host = Host::kernel;
    bool is_listed_when_idle = false;
    Timestamp last_left = kTimeZero;  // When a thread last exited in it, or moved out of it.
    Usage usage{};
    Tallies tallies{};
    EngineUses folded_engine_use{};  // Of threads that are no longer listed.
    // Resident, as of the latest reading of one of its processes.
    std::optional<std::int64_t> memory_bytes{};
    std::optional<std::int64_t> peak_memory_bytes{};

    // The part of `usage` that came from folded domains, and its modes as each of them had them.
    Usage folded_usage{};
    ModeTimes folded_modes{};

    std::vector<std::string> former_names{};  // And other names that options match it by.
    ContainerOrigin origin{};

    // Whether the user means this one by `word`.
    [[nodiscard]] bool is_called(std::string_view word) const;

    void absorb(const DomainState& folded) {
        usage += folded.usage;
        folded_usage += folded.usage;
        const ModeTimes its_modes = folded.usage.modes();
        for (const Mode mode : kEvery<Mode>) {
            folded_modes[mode] += its_modes[mode];
        }
        tallies += folded.tallies;
        folded_engine_use += folded.folded_engine_use;
    }
};

struct Domain : DomainState {
    EnumArray<Charge, History> history{};  // See kept_as().
    History gpu_jobs{};  // A tick for each. Unlike time, they stay where they were first counted.
    std::map<EngineIndex, History> engines{};
    std::map<std::uint32_t, History> counters{};
};

class DomainTable : private SlotTable<DomainIndex, Domain> {
public:
    using SlotTable::operator[];
    using SlotTable::contains;
    using SlotTable::handle_of;
    using SlotTable::indices;
    using SlotTable::size;
    using SlotTable::slot_count;
    using SlotTable::transformed;

    DomainTable(HistoryShape shape, AttentionList attention, LimitsReached& limits);

    // `key` makes the id, where the name would not tell two domains apart or may change.
    DomainIndex find_or_add(DomainKind kind, std::string_view name, std::string_view key = {});
    [[nodiscard]] std::optional<DomainIndex> find(DomainKind kind, std::string_view key) const;
    // The domain, or `other` once it has been folded.
    [[nodiscard]] DomainIndex heir_of(DomainHandle handle) const {
        return contains(handle) ? handle.index : kOtherDomain;
    }
    // The same for any holder of a CPU. It is right only before a new domain takes the slot.
    [[nodiscard]] DomainIndex heir_of(DomainIndex holder) const {
        return is_domain(holder) && !contains(holder) ? kOtherDomain : holder;
    }

    // Adds all that it has been charged to `other`, and removes it.
    void fold(DomainIndex index);

    void rename(DomainIndex index, std::string_view name);
    void add_alias(DomainIndex index, std::string_view name);
    // Options go on matching it by the names that it has had.
    void rename_workload(DomainIndex index, std::string_view name);

    // From then on, the stream's own choices count no more.
    void set_attention(AttentionList list);
    void apply(const AttentionChosen& event);
    [[nodiscard]] const AttentionList& attention() const { return attention_; }

    [[nodiscard]] std::optional<DomainIndex> workload() const { return workload_; }

    History& engine_history(DomainIndex domain, EngineIndex engine);
    History& counter_history(DomainIndex domain, std::uint32_t counter);

private:
    [[nodiscard]] Attention attention_for(const Domain& domain) const;
    void review_attention();

    HistoryShape shape_;
    AttentionList attention_;
    bool follows_stream_;
    LimitsReached& limits_;
    std::unordered_map<std::string, DomainIndex> by_id_;
    std::optional<DomainIndex> workload_;
};

}  // namespace ringside
