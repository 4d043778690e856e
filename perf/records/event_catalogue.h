// The attributes of each kind of event that ringside opens. All use CLOCK_MONOTONIC and start
// disabled, and all put the id, thread, time and CPU at the same places.
#pragma once

#include <string_view>
#include <vector>

#include "base/ids.h"
#include "base/system/rights.h"
#include "base/time.h"
#include "perf/records/event_description.h"

namespace ringside {

struct TracepointName {
    std::string_view system;
    std::string_view name;
};

// Tracepoints that are of use only together.
using TracepointGroup = std::vector<TracepointName>;

[[nodiscard]] perf_event_attr tracepoint_attributes(std::uint64_t id);

// Fails with ENOENT if this kernel lacks the tracepoint.
[[nodiscard]] Result<EventDescription> describe_tracepoint(TracepointName name, Rights& rights);

// cpu-clock, sampled while a CPU is not idle.
[[nodiscard]] EventDescription describe_clock_samples(Duration period, bool with_chains);

// The same with the kernel's callers, these registers of user mode and so much of its stack.
[[nodiscard]] EventDescription describe_stack_copies(Duration period, std::uint64_t registers,
                                                     std::size_t bytes);

// The user's registers of a thread, each time that it leaves its CPU.
[[nodiscard]] EventDescription describe_departures(std::uint64_t registers);

// A counter, sampled each time that it has counted `period` more or, without one, about `frequency`
// times a second.
[[nodiscard]] EventDescription describe_counter_samples(std::string name,
                                                        const perf_event_attr& counter,
                                                        std::optional<std::uint64_t> period,
                                                        int frequency);

// It records nothing, and so can lead those samples on CPUs of any kind.
[[nodiscard]] EventDescription describe_sample_leader();

// No samples, only the records of forks, names, exits and, if wanted, mappings of code.
[[nodiscard]] EventDescription describe_task_records(bool with_mappings);

// The same for the threads' own switches. Like the two above, it needs no tracepoint, and so can be
// opened without rights.
[[nodiscard]] EventDescription describe_switch_records();

// Each major page fault. These samples are not a profile's.
[[nodiscard]] EventDescription describe_major_faults();

// A uprobe at the start of a function that presents the window in its second argument.
[[nodiscard]] EventDescription describe_present_probe(std::string name, std::uint32_t pmu,
                                                      std::string file, std::uint64_t offset);

// A uprobe for --step, with the stack pointer. `config` says whether it waits for the function's
// return, and where its semaphore is.
[[nodiscard]] EventDescription describe_step_probe(std::string name, std::uint32_t pmu,
                                                   std::uint64_t config, std::string file,
                                                   std::uint64_t offset);

// The functions that are probed: those that present, and those after which a program that presents
// no more has closed its window.
inline constexpr std::string_view kSwapFunctions = "glXSwapBuffers eglSwapBuffers";
inline constexpr std::string_view kTeardownFunctions =
    "glXDestroyContext glXDestroyWindow eglDestroySurface eglTerminate";

// How a stream describes a probe. A uprobe's own attributes mean nothing on another machine.
[[nodiscard]] perf_event_attr as_recorded_probe(const EventDescription& probe, Pid ignored);

// Marks in `config1` of a software event, for ringside's own uses of samples. They are ASCII.
inline constexpr std::uint64_t kFaultEventMark = 0x746c7561662d7372;     // "rs-fault"
inline constexpr std::uint64_t kPresentEventMark = 0x656d6172662d7372;   // "rs-frame"
inline constexpr std::uint64_t kTeardownEventMark = 0x65736f6c632d7372;  // "rs-close"
// In `sig_data` of a recorded event of any kind: it has a profile, and does not divide time.
inline constexpr std::uint64_t kProfileEventMark = 0x666f72702d7372;  // "rs-prof"

// Follows one thread and all that it starts, in user mode only.
void restrict_to_own_threads(EventDescription& event);

}  // namespace ringside
