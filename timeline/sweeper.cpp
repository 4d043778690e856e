#include "timeline/sweeper.h"

namespace ringside {
namespace {

constexpr Duration kSweepingPeriod = 100ms;

// Nothing more will be charged to it.
bool has_ended(const Thread& thread) {
    return thread.exited && (thread.state == RunState::asleep || thread.state == RunState::unknown);
}

Duration busy_time(const EngineUses& engines) {
    Duration busy{};
    for (const auto& [engine, use] : engines) {
        busy += use.busy;
    }
    return busy;
}

// Those that no thread is in any more. One that was kept waiting counts like one that ran.
std::vector<Ended<DomainIndex>> ended_domains(const Model& model) {
    IndexSet<DomainIndex> in_use;
    in_use.insert(kOtherDomain);
    in_use.insert(model.domains.workload().value_or(kOtherDomain));
    std::vector<Duration> on_engines(model.domains.slot_count());
    for (const ThreadIndex index : model.threads.indices()) {
        const Thread& thread = model.threads[index];
        on_engines[number(thread.domain)] += busy_time(thread.engines);
        if (!has_ended(thread)) {
            in_use.insert(thread.domain);
        }
    }
    std::vector<Ended<DomainIndex>> ended;
    for (const DomainIndex index : model.domains.indices()) {
        if (const Domain& domain = model.domains[index]; !in_use.contains(index)) {
            const Duration weight = domain.usage.run_time() + domain.usage[Charge::wait] +
                                    on_engines[number(index)] + busy_time(domain.folded_engine_use);
            ended.push_back({index, domain.last_left, weight.count()});
        }
    }
    return ended;
}

}  // namespace

// Threads can end by the thousand within one period.
Sweeper::Sweeper(Model& model)
    : model_(model), exits_(model.census.exit_observers().add([this](ThreadIndex /*thread*/) {
          if (threads_.is_reached(model_.census.exited_count(), model_.window.now())) {
              due_ = kTimeZero;
          }
      })) {}

void Sweeper::fold_thread(ThreadIndex index) {
    model_.census.fold(index);
    ++model_.limits[Limit::exited_threads];
}

void Sweeper::forget_folded_threads() {
    model_.occupancy.pass_to_heirs(model_.domains);
    model_.states.drop_closed();
    model_.xen.forget_folded_threads();
    model_.unprivileged.forget_folded_threads();
    model_.guests.forget_folded_threads();
    model_.gpu_waits.forget_folded_threads();
    model_.prospects.forget_folded_threads();
    model_.spaces.forget_ended_processes();
}

void Sweeper::sweep_threads() {
    std::vector<Ended<ThreadIndex>> ended;
    for (const ThreadIndex index : model_.threads.indices()) {
        if (const Thread& thread = model_.threads[index]; has_ended(thread)) {
            const Duration weight = thread.usage.run_time() + busy_time(thread.engines);
            ended.push_back({index, thread.exit_time, weight.count()});
        }
    }
    const std::size_t kept = kLimits[Limit::exited_threads].size / 2;
    for (const ThreadIndex index : choose_to_fold(std::move(ended), kept, model_.window.now())) {
        fold_thread(index);
    }
    forget_folded_threads();
}

// A domain's threads go with it.
void Sweeper::sweep_domains() {
    const std::size_t kept = kLimits[Limit::ended_domains].size / 2;
    const auto chosen = choose_to_fold(ended_domains(model_), kept, model_.window.now());
    if (chosen.empty()) {
        return;
    }
    IndexSet<DomainIndex> is_chosen;
    for (const DomainIndex index : chosen) {
        is_chosen.insert(index);
    }
    for (const ThreadIndex index : model_.threads.indices()) {
        if (is_chosen.contains(model_.threads[index].domain)) {
            fold_thread(index);
        }
    }
    for (const DomainIndex index : chosen) {
        model_.domains.fold(index);
    }
    model_.ledger.pass_domains_to_heirs();
    forget_folded_threads();
    if (model_.limits[Limit::domains] > 0) {
        model_.census.place_those_in_other();
    }
}

void Sweeper::sweep_stacks() {
    IndexSet<StackIndex> in_use;
    model_.journal.list_stacks(in_use);
    model_.frames.list_stacks(in_use);
    model_.steps.list_stacks(in_use);
    model_.profile.sweep(
        std::move(in_use), model_.window.now(),
        [this](const Profile::Heirs& heirs) { model_.ledger.pass_stacks_to_heirs(heirs); });
}

std::size_t Sweeper::cgroup_count() const {
    return std::max({model_.cgroups.all().size(), model_.cgroups.paths_by_id().size(),
                     model_.census.placement().container_names().size()});
}

void Sweeper::sweep() {
    const Timestamp now = model_.window.now();
    due_ = now + kSweepingPeriod;
    if (domains_.is_reached(model_.domains.size(), now)) {
        sweep_domains();
        domains_.reset(model_.domains.size(), now);
    }
    if (threads_.is_reached(model_.census.exited_count(), now)) {
        sweep_threads();
        threads_.reset(model_.census.exited_count(), now);
    }
    if (streams_.is_reached(model_.streams.size(), now)) {
        model_.frames.sweep_streams();
        streams_.reset(model_.streams.size(), now);
    }
    if (stacks_.is_reached(model_.profile.fullness(), now)) {
        sweep_stacks();
        stacks_.reset(model_.profile.fullness(), now);
    }
    if (cgroups_.is_reached(cgroup_count(), now)) {
        model_.census.sweep_cgroups();
        model_.throttling.forget_swept_cgroups();
        cgroups_.reset(cgroup_count(), now);
    }
}

}  // namespace ringside
