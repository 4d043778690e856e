#include "sources/counters/workload_counter.h"

#include <algorithm>

#include "perf/records/pmu.h"

namespace ringside {
namespace {

// Empty unless the CPU has several kinds of core.
std::vector<std::uint32_t> hybrid_pmu_types(const std::string& root) {
    std::vector<std::uint32_t> types;
    for (const std::string& name : Pmu::names(root)) {
        if (const auto pmu = Pmu::find(root, name);
            pmu && !pmu->is_shared() && !pmu->cpus().empty()) {
            types.push_back(pmu->type());
        }
    }
    return types.size() > 1 ? types : std::vector<std::uint32_t>{};
}

class WorkloadCounter final : public OpenCounter {
public:
    WorkloadCounter(const perf_event_attr& attributes, std::vector<std::uint32_t> core_pmus)
        : attributes_(attributes), core_pmus_(std::move(core_pmus)) {}

    Result<> add_thread(Task task, Rights& rights);
    [[nodiscard]] bool has_threads() const { return !threads_.empty(); }

    void tell(CounterCoverage coverage, Notes& notes) override;
    [[nodiscard]] std::string limit() const override;

private:
    struct Reading {
        std::int64_t value = 0;
        Duration enabled{};
        Duration running{};
    };
    struct Event {
        UniqueFd fd;
        Reading told{};
    };
    struct CountedThread {
        Task task;
        std::vector<Event> events{};  // One for each kind of core.
    };

    std::vector<Event> open_on_each_kind(Tid thread, Rights& rights) const;
    [[nodiscard]] bool misses_a_kind(const CountedThread& thread) const {
        return thread.events.size() < core_pmus_.size();
    }
    Reading advance(CountedThread& thread) const;

    perf_event_attr attributes_;
    std::vector<std::uint32_t> core_pmus_;
    std::vector<CountedThread> threads_;
};

std::vector<WorkloadCounter::Event> WorkloadCounter::open_on_each_kind(Tid thread,
                                                                       Rights& rights) const {
    std::vector<Event> events;
    if (attributes_.type != PERF_TYPE_HARDWARE && attributes_.type != PERF_TYPE_HW_CACHE) {
        return events;
    }
    for (const std::uint32_t pmu : core_pmus_) {
        perf_event_attr attributes = attributes_;
        attributes.config |= std::uint64_t{pmu} << 32U;
        if (auto fd = rights.open_event(attributes, thread, kNoCpu)) {
            events.push_back({std::move(*fd)});
        }
    }
    return events;
}

Result<> WorkloadCounter::add_thread(Task task, Rights& rights) {
    CountedThread thread{task, open_on_each_kind(task.tid, rights)};
    if (thread.events.empty()) {
        thread.events.push_back({TRY(rights.open_event(attributes_, task.tid, kNoCpu))});
    }
    threads_.push_back(std::move(thread));
    return {};
}

// Each event is enabled whenever the thread runs, but is running only on its own kind of core.
WorkloadCounter::Reading WorkloadCounter::advance(CountedThread& thread) const {
    Reading gain;
    for (Event& event : thread.events) {
        Reading now;
        if (read(event.fd.get(), &now, sizeof now) != sizeof now) {
            continue;
        }
        const Reading before = std::exchange(event.told, now);
        gain.value += std::max<std::int64_t>(now.value - before.value, 0);
        gain.enabled = std::max(gain.enabled, now.enabled - before.enabled);
        gain.running += now.running - before.running;
    }
    // Time on a kind that lacks the event looks like sharing, and must not be filled in. Until
    // something has been counted, a token of time marks the count as unknown.
    if (misses_a_kind(thread) && gain.enabled > 0ns) {
        gain.enabled = std::max<Duration>(gain.running, 1us);
    }
    return gain;
}

void WorkloadCounter::tell(CounterCoverage coverage, Notes& notes) {
    Notes readings;
    coverage.is_partial = true;
    for (CountedThread& thread : threads_) {
        const Reading gain = advance(thread);
        coverage.enabled += gain.enabled;
        coverage.counted += gain.running;
        readings.emplace_back(CounterReading{coverage.interval, coverage.counter, thread.task,
                                             gain.value, gain.enabled, gain.running});
    }
    // Its times stand still while it sleeps, and then nothing was missed.
    if (coverage.enabled == 0ns) {
        coverage.enabled = coverage.counted = 1us;
    }
    notes.emplace_back(coverage);
    std::ranges::move(readings, std::back_inserter(notes));
}

std::string WorkloadCounter::limit() const {
    std::string text = "without rights, only the workload is counted, and only in user mode";
    if (std::ranges::any_of(threads_, [this](const auto& each) { return misses_a_kind(each); })) {
        text += "; not every kind of core counts it";
    }
    return text;
}

}  // namespace

Result<std::unique_ptr<OpenCounter>> open_workload_counter(const CounterSpec& counter,
                                                           std::span<const Task> workload,
                                                           Rights& rights,
                                                           const std::string& root) {
    perf_event_attr attributes = counter.attributes;
    attributes.inherit = attributes.exclude_kernel = attributes.exclude_hv = 1;
    attributes.read_format = PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    const bool is_software = attributes.type == PERF_TYPE_SOFTWARE;
    auto opened = std::make_unique<WorkloadCounter>(
        attributes, is_software ? std::vector<std::uint32_t>{} : hybrid_pmu_types(root));
    Error refusal{"", EACCES};
    for (const Task task : workload) {
        if (const auto added = opened->add_thread(task, rights); !added) {
            refusal = added.error();
        }
    }
    if (!opened->has_threads()) {
        return std::unexpected(refusal);
    }
    return opened;
}

}  // namespace ringside
