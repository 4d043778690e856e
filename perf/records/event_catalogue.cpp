#include "perf/records/event_catalogue.h"

#include <ctime>

#include "base/text.h"
#include "perf/records/record.h"
#include "perf/records/tracepoint_format.h"

namespace ringside {
namespace {

perf_event_attr common_attributes(std::uint32_t type, std::uint64_t config) {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    attributes.type = type;
    attributes.config = config;
    attributes.sample_period = 1;
    attributes.sample_type =
        PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_CPU;
    attributes.read_format = kFormatLost;
    attributes.disabled = 1;
    attributes.sample_id_all = 1;
    attributes.use_clockid = 1;
    attributes.clockid = CLOCK_MONOTONIC;
    return attributes;
}

}  // namespace

perf_event_attr tracepoint_attributes(std::uint64_t id) {
    perf_event_attr attributes = common_attributes(PERF_TYPE_TRACEPOINT, id);
    attributes.sample_type |= PERF_SAMPLE_RAW;
    return attributes;
}

Result<EventDescription> describe_tracepoint(TracepointName name, Rights& rights) {
    FormatText text{std::string{name.system}, TRY(rights.read_format(name.system, name.name))};
    const TracepointFormat format = TRY(parse_format(text));
    return EventDescription{fmt::format("{}:{}", name.system, name.name),
                            tracepoint_attributes(format.id), std::move(text)};
}

EventDescription describe_clock_samples(Duration period, bool with_chains) {
    EventDescription event{"cpu-clock",
                           common_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CPU_CLOCK)};
    event.attributes.sample_period = static_cast<std::uint64_t>(period.count());
    event.attributes.sample_type |= PERF_SAMPLE_IP;
    event.attributes.sample_type |= with_chains ? std::uint64_t{PERF_SAMPLE_CALLCHAIN} : 0;
    event.attributes.exclude_idle = 1;
    return event;
}

EventDescription describe_stack_copies(Duration period, std::uint64_t registers,
                                       std::size_t bytes) {
    EventDescription event = describe_clock_samples(period, true);
    event.name = "stack copies";
    event.attributes.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    event.attributes.exclude_callchain_user = 1;
    event.attributes.sample_regs_user = registers;
    event.attributes.sample_stack_user = static_cast<std::uint32_t>(bytes);
    return event;
}

EventDescription describe_departures(std::uint64_t registers) {
    EventDescription event{"departures",
                           common_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_CONTEXT_SWITCHES)};
    event.attributes.sample_type |= PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER;
    event.attributes.sample_regs_user = registers;
    event.attributes.sample_stack_user = sizeof(std::uint64_t);
    event.attributes.inherit = 1;
    return event;
}

EventDescription describe_counter_samples(std::string name, const perf_event_attr& counter,
                                          std::optional<std::uint64_t> period, int frequency) {
    EventDescription event{std::move(name), common_attributes(counter.type, counter.config)};
    perf_event_attr& attributes = event.attributes;
    attributes.config1 = counter.config1;
    attributes.config2 = counter.config2;
    attributes.exclude_user = counter.exclude_user;
    attributes.exclude_kernel = counter.exclude_kernel;
    attributes.exclude_idle = counter.type == PERF_TYPE_SOFTWARE ? 1 : 0;
    attributes.sample_type |= PERF_SAMPLE_IP;
    attributes.sample_period = period.value_or(frequency);
    // Asked for its period, a software event that has a fixed one is sampled every time.
    if (!period) {
        attributes.freq = 1;
        attributes.sample_type |= PERF_SAMPLE_PERIOD;
    }
    return event;
}

EventDescription describe_sample_leader() {
    EventDescription event{"sample-leader",
                           common_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY)};
    event.attributes.sample_type |= PERF_SAMPLE_IP;
    return event;
}

EventDescription describe_task_records(bool with_mappings) {
    EventDescription event{"task-records",
                           common_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY)};
    event.attributes.comm = 1;
    event.attributes.comm_exec = 1;
    event.attributes.task = 1;
    event.attributes.mmap = event.attributes.mmap2 = with_mappings ? 1 : 0;
    return event;
}

EventDescription describe_switch_records() {
    EventDescription event{"switch-records",
                           common_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_DUMMY)};
    event.attributes.context_switch = 1;
    return event;
}

EventDescription describe_major_faults() {
    EventDescription event{"major-faults",
                           common_attributes(PERF_TYPE_SOFTWARE, PERF_COUNT_SW_PAGE_FAULTS_MAJ)};
    event.attributes.config1 = kFaultEventMark;
    return event;
}

EventDescription describe_present_probe(std::string name, std::uint32_t pmu, std::string file,
                                        std::uint64_t offset) {
    EventDescription event{.name = std::move(name),
                           .attributes = common_attributes(pmu, 0),
                           .probed_file = std::move(file)};
    event.attributes.config2 = offset;
#if defined(__x86_64__)
    event.attributes.sample_regs_user = 1U << 4U;  // rsi
#elif defined(__aarch64__)
    event.attributes.sample_regs_user = 1U << 1U;  // x1
#endif
    event.attributes.sample_type |=
        event.attributes.sample_regs_user != 0 ? std::uint64_t{PERF_SAMPLE_REGS_USER} : 0;
    return event;
}

EventDescription describe_step_probe(std::string name, std::uint32_t pmu, std::uint64_t config,
                                     std::string file, std::uint64_t offset) {
    EventDescription event = describe_present_probe(std::move(name), pmu, std::move(file), offset);
    event.attributes.config = config;
#if defined(__x86_64__)
    event.attributes.sample_regs_user = 1U << 7U;
#elif defined(__aarch64__)
    event.attributes.sample_regs_user = 1U << 31U;
#endif
    return event;
}

perf_event_attr as_recorded_probe(const EventDescription& probe, Pid ignored) {
    perf_event_attr attributes = probe.attributes;
    attributes.type = PERF_TYPE_SOFTWARE;
    attributes.config = PERF_COUNT_SW_DUMMY;
    attributes.config1 =
        is_listed(probe.name, kSwapFunctions) ? kPresentEventMark : kTeardownEventMark;
    attributes.config2 = static_cast<std::uint32_t>(ignored);
    return attributes;
}

void restrict_to_own_threads(EventDescription& event) {
    event.attributes.inherit = 1;
    event.attributes.exclude_kernel = 1;
    event.attributes.exclude_hv = 1;
    // Newer kernels refuse a user's call chains without this, though they would have no such part.
    event.attributes.exclude_callchain_kernel = 1;
}

}  // namespace ringside
