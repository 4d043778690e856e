#include "timeline/summary.h"

#include <algorithm>
#include <functional>
#include <map>
#include <numeric>

#include "timeline/timeline.h"

namespace ringside {
namespace {

// The tables' totals leave out what is still going on. This adds it, cut to the window.
class Summariser {
public:
    explicit Summariser(const Timeline& timeline)
        : timeline_(timeline), window_(timeline.window().elapsed()) {
        for (const OpenSpan& span : timeline.open_spans()) {
            const Duration length = Interval{span.start, kNever}.within(window_).length();
            open_by_cpu_[span.cpu][span.charge] += length;
            if (span.thread != kNoThread) {
                const Thread& thread = timeline.threads()[span.thread];
                open_by_thread_[&thread][span.charge] += length;
                open_by_domain_[thread.domain][span.charge] += length;
            }
        }
    }

    [[nodiscard]] std::vector<CpuSummary> cpus() const {
        std::vector<CpuSummary> cpus;
        for (const CpuTrack* track : timeline_.cpus().all()) {
            ModeTimes modes = with_open(track->usage, open_by_cpu_, track->id).modes();
            modes[Mode::unknown] =
                window_.length() - std::reduce(modes.values.begin(), modes.values.end());
            cpus.push_back({track->id, modes});
        }
        return cpus;
    }

    [[nodiscard]] std::vector<ThreadSummary> threads() const {
        std::vector<ThreadSummary> threads;
        for (const Thread* thread : active_threads()) {
            threads.push_back(
                {identity_of(*thread), time_of(with_open(thread->usage, open_by_thread_, thread)),
                 timeline_.knows_run_time() ? std::optional{thread->switches} : std::nullopt});
        }
        std::ranges::stable_sort(threads, std::greater{},
                                 [](const ThreadSummary& thread) { return thread.time.run; });
        return threads;
    }

    [[nodiscard]] std::vector<DomainSummary> domains() const {
        const DomainTable& table = timeline_.domains();
        std::vector<bool> has_threads(table.size());
        for (const Thread* thread : active_threads()) {
            has_threads[number(thread->domain)] = true;
        }
        std::vector<DomainSummary> domains;
        for (std::size_t position = 0; position < table.size(); ++position) {
            const auto index = static_cast<DomainIndex>(position);
            const Domain& domain = table[index];
            const Usage usage = with_open(domain.usage, open_by_domain_, index);
            if (has_threads[position] || usage != Usage{} || index == table.workload() ||
                !domain.folded_engine_use.empty()) {
                domains.push_back({domain.id, domain.name, domain.kind, time_of(usage)});
            }
        }
        std::ranges::stable_sort(domains, std::greater{},
                                 [](const DomainSummary& domain) { return domain.time.run; });
        return domains;
    }

    [[nodiscard]] std::vector<EngineSummary> engines() const {
        std::vector<EngineSummary> engines;
        const std::vector<OpenJob> executing = timeline_.engines().executing();
        for (const Engine& engine : timeline_.engines().all()) {
            const auto index = static_cast<EngineIndex>(engines.size());
            const auto job = std::ranges::find(executing, index, &OpenJob::engine);
            const OpenJob open = job == executing.end() ? OpenJob{kNever, index, kNoThread} : *job;
            engines.push_back({timeline_.engines().device_of(engine), engine.name,
                               engine.total.busy + length_of(open), engine.total.jobs,
                               clients_of(engine, open)});
        }
        std::ranges::stable_sort(engines, {}, [](const EngineSummary& engine) {
            return std::tie(engine.device, engine.name);
        });
        return engines;
    }

private:
    template <class Key>
    static Usage with_open(Usage usage, const std::map<Key, Usage>& open, Key key) {
        const auto found = open.find(key);
        return found == open.end() ? usage : usage += found->second;
    }

    [[nodiscard]] Duration length_of(const OpenJob& job) const {
        return Interval{job.start, kNever}.within(window_).length();
    }

    [[nodiscard]] std::vector<const Thread*> active_threads() const {
        std::vector<const Thread*> threads;
        for (const Thread& thread : timeline_.threads().entries()) {
            if (with_open(thread.usage, open_by_thread_, &thread) != Usage{} ||
                thread.switches > 0 || thread.samples > 0 || !thread.engines.empty()) {
                threads.push_back(&thread);
            }
        }
        return threads;
    }

    [[nodiscard]] TimeSummary time_of(const Usage& usage) const {
        if (!timeline_.knows_run_time()) {
            return {};
        }
        const bool knows_waits = timeline_.coverage().waits;
        return {usage.run_time(), knows_waits ? std::optional{usage[Charge::wait]} : std::nullopt,
                usage.modes()};
    }

    [[nodiscard]] Identity identity_of(const Thread& thread) const {
        Identity who;
        who.pid = thread.pid == kNoPid ? std::nullopt : std::optional{thread.pid};
        who.tid = is_outside_namespace(thread.tid) ? std::nullopt : std::optional{thread.tid};
        who.name = thread.name.empty() ? std::nullopt : std::optional{thread.name};
        who.domain = timeline_.domains()[thread.domain].id;
        return who;
    }

    [[nodiscard]] std::vector<ClientSummary> clients_of(const Engine& engine,
                                                        const OpenJob& open) const {
        std::vector<ClientSummary> clients;
        const auto add = [&](const auto& identify, EngineUse use, bool owns_open_job) {
            use.busy += owns_open_job ? length_of(open) : 0ns;
            if (use.busy > 0ns || use.jobs > 0) {
                clients.push_back({identify(), use.busy, use.jobs});
            }
        };
        const auto use_in = [&](const std::map<EngineIndex, EngineUse>& uses) {
            return uses.contains(open.engine) ? uses.at(open.engine) : EngineUse{};
        };
        for (const Thread& thread : timeline_.threads().entries()) {
            add([&] { return identity_of(thread); }, use_in(thread.engines),
                open.submitter != kNoThread && &timeline_.threads()[open.submitter] == &thread);
        }
        for (std::size_t position = 0; position < timeline_.domains().size(); ++position) {
            const Domain& domain = timeline_.domains()[static_cast<DomainIndex>(position)];
            add([&] { return Identity{{}, {}, {}, domain.id}; }, use_in(domain.folded_engine_use),
                false);
        }
        add([] { return Identity{}; }, engine.unowned, open.submitter == kNoThread);
        std::ranges::stable_sort(clients, std::greater{}, &ClientSummary::busy);
        return clients;
    }

    const Timeline& timeline_;
    Interval window_;
    std::map<CpuId, Usage> open_by_cpu_;
    std::map<const Thread*, Usage> open_by_thread_;
    std::map<DomainIndex, Usage> open_by_domain_;
};

HealthSummary summarise(const Health& health, Interval window) {
    return {health.counters(), health.self_cpu(), health.gaps_within(window), health.sources()};
}

}  // namespace

Summary summarise(const Timeline& timeline) {
    const Summariser summariser{timeline};
    const Interval window = timeline.window().elapsed();
    return {.window = window,
            .cpus = summariser.cpus(),
            .domains = summariser.domains(),
            .threads = summariser.threads(),
            .threads_folded = timeline.census().folded(),
            .gpus = timeline.engines().gpus(),
            .engines = summariser.engines(),
            .samples = timeline.samples(),
            .marks = timeline.marks().within(window),
            .marks_dropped = timeline.marks().dropped(),
            .health = summarise(timeline.health(), window)};
}

}  // namespace ringside
