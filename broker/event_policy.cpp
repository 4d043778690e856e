#include "broker/event_policy.h"

#include <sys/stat.h>

#include <algorithm>
#include <cerrno>

#include "base/system/files.h"
#include "base/system/plain_elf.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr std::string_view kSystems =
    "sched irq irq_vectors cgroup kvm drm dma_fence gpu_scheduler amdgpu i915 xe drm_msm_gpu v3d "
    "virtio_gpu block writeback vmscan compaction signal";

constexpr std::uint64_t kSampleFields = PERF_SAMPLE_IDENTIFIER | PERF_SAMPLE_TID |
                                        PERF_SAMPLE_TIME | PERF_SAMPLE_CPU | PERF_SAMPLE_RAW |
                                        PERF_SAMPLE_IP | PERF_SAMPLE_CALLCHAIN | PERF_SAMPLE_READ |
                                        PERF_SAMPLE_CGROUP | PERF_SAMPLE_PERIOD;

std::unexpected<Error> refuse(std::string_view what) {
    return fail_system(EPERM, fmt::format("the broker refuses {}", what));
}

bool is_pmu(const perf_event_attr& attributes, std::string_view name) {
    return read_number(fmt::format("/sys/bus/event_source/devices/{}/type", name)) ==
           attributes.type;
}

// A PMU's raw data can tell the addresses that others read, and on Intel's a period of 1 turns on
// the trace of every branch.
bool counts_or_profiles(const perf_event_attr& attributes) {
    constexpr std::uint64_t kShortestPeriod = 1000;
    if (attributes.sample_period == 0) {
        return attributes.sample_type == 0;
    }
    return (attributes.sample_type & PERF_SAMPLE_RAW) == 0 &&
           (attributes.freq != 0 || attributes.sample_period >= kShortestPeriod);
}

// What remains once every harmless field is cleared must be nothing, also of fields yet to come.
Result<> check_fields(perf_event_attr rest) {
    if (rest.size != sizeof rest) {
        return refuse("attributes of another size");
    }
    rest.sample_type &= ~kSampleFields;
    rest.type = rest.size = rest.wakeup_watermark = 0;
    rest.config = rest.config1 = rest.config2 = rest.sample_period = rest.read_format = 0;
    rest.disabled = rest.inherit = rest.watermark = rest.write_backward = rest.sample_id_all = 0;
    rest.exclude_user = rest.exclude_kernel = rest.exclude_hv = rest.exclude_idle = 0;
    rest.exclude_host = rest.exclude_guest = rest.use_clockid = 0;
    rest.mmap = rest.mmap2 = rest.comm = rest.comm_exec = rest.task = rest.context_switch = 0;
    rest.freq = rest.exclude_callchain_kernel = 0;
    rest.clockid = 0;
    const bool is_clear = std::ranges::all_of(std::as_bytes(std::span{&rest, 1}),
                                              [](std::byte byte) { return byte == std::byte{}; });
    return is_clear ? Result<>{} : refuse("an event with such attributes");
}

// It may have one register: the window that is presented, or the stack pointer.
Result<> check_probe_fields(perf_event_attr rest) {
    rest.sample_type &= ~std::uint64_t{PERF_SAMPLE_REGS_USER};
    rest.sample_regs_user &= rest.sample_regs_user - 1;
    return check_fields(rest);
}

// Code that is jumped to has no return address for a return probe to replace.
bool is_called_function(const std::string& name) {
    return !name.empty() && name != "_start" && !name.contains(".cold") &&
           !name.starts_with("_dl_") && !name.starts_with("__restore");
}

bool is_declared_site(const perf_event_attr& attributes, int file) {
    constexpr std::uint64_t kReturnProbe = 1;
    const bool is_usdt = std::ranges::any_of(usdt_sites_in(file), [&](const UsdtSite& site) {
        return site.offset == attributes.config2 && site.semaphore << 32U == attributes.config;
    });
    return is_usdt || (attributes.config <= kReturnProbe &&
                       is_called_function(function_at(file, attributes.config2, SymbolScope::any)));
}

}  // namespace

Result<> EventPolicy::check_tracepoint(std::string_view system, std::string_view name) {
    const bool is_plain =
        !name.empty() &&
        name.find_first_not_of("abcdefghijklmnopqrstuvwxyz0123456789_") == std::string_view::npos;
    return is_plain && is_listed(system, kSystems) ? Result<>{} : refuse("this tracepoint");
}

void EventPolicy::admit(std::string_view format) {
    for (const std::string_view line : split(format, '\n')) {
        if (const auto id = line.starts_with("ID: ") ? parse_number<std::uint64_t>(line.substr(4))
                                                     : std::nullopt) {
            tracepoints_.insert(*id);
        }
    }
}

Result<> EventPolicy::check_event(const perf_event_attr& attributes) const {
    TRY(check_fields(attributes));
    if (attributes.type == PERF_TYPE_TRACEPOINT) {
        return tracepoints_.contains(attributes.config) ? Result<>{} : refuse("this tracepoint");
    }
    if (attributes.type == PERF_TYPE_SOFTWARE) {
        return attributes.config <= PERF_COUNT_SW_DUMMY ? Result<>{}
                                                        : refuse("this software event");
    }
    const bool is_planted = attributes.type == PERF_TYPE_BREAKPOINT ||
                            is_pmu(attributes, "kprobe") || is_pmu(attributes, "uprobe");
    // These record every branch, whatever the attributes say.
    const bool traces = std::ranges::any_of(
        entries_of("/sys/bus/event_source/devices"), [&](const std::string& pmu) {
            return (pmu.starts_with("intel_pt") || pmu.starts_with("intel_bts") ||
                    pmu.starts_with("cs_etm") || pmu.starts_with("arm_spe")) &&
                   is_pmu(attributes, pmu);
        });
    return counts_or_profiles(attributes) && !is_planted && !traces
               ? Result<>{}
               : refuse("an event that does more than count or profile");
}

Result<> EventPolicy::check_stack_copies(const perf_event_attr& attributes) {
    perf_event_attr rest = attributes;
    rest.sample_type &= ~std::uint64_t{PERF_SAMPLE_REGS_USER | PERF_SAMPLE_STACK_USER};
    rest.sample_regs_user = 0;
    rest.sample_stack_user = 0;
    rest.exclude_callchain_user = 0;
    TRY(check_fields(rest));
    const bool is_allowed = attributes.config == PERF_COUNT_SW_CPU_CLOCK ||
                            attributes.config == PERF_COUNT_SW_CONTEXT_SWITCHES;
    return attributes.type == PERF_TYPE_SOFTWARE && is_allowed
               ? Result<>{}
               : refuse("copies of stacks on any event but the clock and switches");
}

Result<> EventPolicy::check_probe(const perf_event_attr& attributes, int file) {
    TRY(check_probe_fields(attributes));
    const std::string function = function_at(file, attributes.config2, SymbolScope::exported);
    const bool is_allowed = is_listed(function, "glXSwapBuffers eglSwapBuffers") ||
                            is_listed(function,
                                      "glXDestroyContext glXDestroyWindow eglDestroySurface "
                                      "eglTerminate");
    return is_pmu(attributes, "uprobe") && attributes.config == 0 && is_allowed
               ? Result<>{}
               : refuse(
                     "a probe anywhere but at the start of a function that presents or closes a "
                     "window");
}

Result<> EventPolicy::check_step_probe(const perf_event_attr& attributes, int file, uid_t user) {
    TRY(check_probe_fields(attributes));
    struct stat status{};
    if (!is_pmu(attributes, "uprobe") || attributes.inherit != 0 || fstat(file, &status) != 0 ||
        !S_ISREG(status.st_mode) || (status.st_mode & (S_ISUID | S_ISGID)) != 0) {
        return refuse("such a probe for a step");
    }
    return status.st_uid == user || is_declared_site(attributes, file)
               ? Result<>{}
               : refuse("a probe in another user's file, but at a function or a USDT probe");
}

}  // namespace ringside
