#include "sources/counters/open_counter.h"

#include "base/cpu_list.h"
#include "sources/counters/cpu_counter.h"
#include "sources/counters/workload_counter.h"

namespace ringside {
namespace {

class SystemCounter final : public OpenCounter {
public:
    explicit SystemCounter(bool is_software) : is_software_(is_software) {}

    Result<> add_cpu(CpuId cpu, const CounterSpec& counter, Rights& rights) {
        cpus_.push_back(TRY(CpuCounter::open(cpu, attributes_on(cpu, counter), rights)));
        return {};
    }
    void leave_out(CpuId cpu) { left_out_.push_back(cpu); }
    [[nodiscard]] bool has_cpus() const { return !cpus_.empty(); }

    Duration drain() override;
    [[nodiscard]] bool is_bound_to_cpus() const override { return true; }
    void tell(CounterCoverage coverage, Notes& notes) override;
    [[nodiscard]] std::string limit() const override {
        return left_out_.empty()
                   ? ""
                   : fmt::format("CPUs {} do not have it", format_cpu_list(left_out_));
    }

private:
    bool is_software_;
    std::vector<CpuCounter> cpus_;
    std::vector<CpuId> left_out_;
};

Duration SystemCounter::drain() {
    std::size_t fullest = 0;
    for (CpuCounter& cpu : cpus_) {
        fullest = std::max(fullest, cpu.drain());
    }
    return fullest > kCounterRingBytes / 64 ? 3ms : 15ms;
}

void SystemCounter::tell(CounterCoverage coverage, Notes& notes) {
    CountsByThread threads;
    for (CpuCounter& cpu : cpus_) {
        const CpuCounter::Counts counts = cpu.take_counts();
        coverage.enabled += counts.enabled;
        coverage.counted += counts.running;
        for (const auto& [thread, count] : counts.threads) {
            threads[thread] += count;
        }
    }
    // Idle time says nothing about how well the threads were counted.
    if (const ThreadCount busy = sum_of(threads); busy.enabled > 0ns) {
        coverage.enabled = busy.enabled;
        coverage.counted = busy.counted;
    }
    notes.emplace_back(coverage);
    for (const auto& [thread, count] : threads) {
        // Most threads have no page faults, and their times would only fill the recording.
        if (is_software_ && count.value == 0 && count.counted == count.enabled) {
            continue;
        }
        notes.emplace_back(CounterReading{coverage.interval,
                                          coverage.counter,
                                          {thread.first, thread.second},
                                          count.value,
                                          count.enabled,
                                          count.counted});
    }
}

std::unexpected<Error> explain_refusal(const Error& error) {
    if (error.code == EACCES || error.code == EPERM) {
        return fail("it needs root, or a command and kernel.perf_event_paranoid at 2 or less");
    }
    if (error.code == EBUSY) {
        return fail("another tool or a guest owns the PMU");
    }
    const bool is_absent = error.code == ENOENT || error.code == EOPNOTSUPP ||
                           error.code == EINVAL || error.code == ENODEV;
    return is_absent ? fail("this machine does not count it") : fail("{}", error.message);
}

Result<std::unique_ptr<OpenCounter>> open_for_workload(const CounterSpec& counter,
                                                       std::span<const Task> workload,
                                                       Rights& rights) {
    // These happen only inside the kernel, and would read as zero.
    if (counter.meaning == "context_switches" || counter.meaning == "cpu_migrations" ||
        counter.attributes.exclude_user != 0) {
        return fail("it needs root");
    }
    auto opened = open_workload_counter(counter, workload, rights);
    if (!opened) {
        return explain_refusal(opened.error());
    }
    return opened;
}

}  // namespace

Result<std::unique_ptr<OpenCounter>> open_counter(const CounterSpec& counter,
                                                  std::span<const CpuId> cpus,
                                                  std::span<const Task> workload, Rights& rights) {
    auto opened = std::make_unique<SystemCounter>(counter.attributes.type == PERF_TYPE_SOFTWARE);
    Error refusal;
    for (const CpuId cpu : cpus) {
        if (const auto added = opened->add_cpu(cpu, counter, rights); !added) {
            refusal = added.error();
            opened->leave_out(cpu);
        }
    }
    if (opened->has_cpus()) {
        return opened;
    }
    return refusal.code == EACCES ? open_for_workload(counter, workload, rights)
                                  : explain_refusal(refusal);
}

}  // namespace ringside
