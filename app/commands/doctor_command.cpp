#include <sys/resource.h>
#include <unistd.h>

#include "app/commands/commands.h"
#include "app/commands/container_checks.h"
#include "app/launch/exit_status.h"
#include "app/session/outputs.h"
#include "base/system/files.h"
#include "base/system/online_cpus.h"
#include "base/text.h"
#include "gpu/devices/discovery.h"
#include "overlay/window/hud_window.h"
#include "perf/records/event_catalogue.h"
#include "perf/records/pmu.h"
#include "sources/binaries/symbol_table.h"
#include "sources/counters/open_counter.h"
#include "sources/presents/injection.h"
#include "sources/presents/uprobes.h"

namespace ringside {
namespace {

// `needed` is the highest level of perf_event_paranoid at which anyone may do it.
Diagnosis explain_refusal_at(const Error& error, long needed, const Rights& rights) {
    constexpr unsigned kSystemAdministration = 21;
    constexpr unsigned kPerformanceMonitoring = 38;
    const auto level = read_number("/proc/sys/kernel/perf_event_paranoid");
    if (!level) {
        return {"this kernel has no perf events", "boot one with CONFIG_PERF_EVENTS"};
    }
    const bool is_exempt = (rights.is_root() && geteuid() != 0) ||
                           has_capability(kSystemAdministration) ||
                           (*level < 3 && has_capability(kPerformanceMonitoring));
    if (*level > needed && !is_exempt) {
        const char* despite = has_capability(kPerformanceMonitoring)
                                  ? ", at which even CAP_PERFMON is not enough"
                                  : "";
        return {fmt::format("kernel.perf_event_paranoid is {}{}", *level, despite),
                geteuid() == 0
                    ? "give the container the right: docker run --cap-add SYS_ADMIN"
                    : fmt::format("sudo ringside, or: sudo sysctl kernel.perf_event_paranoid={}",
                                  needed)};
    }
    if (own_status("Seccomp") == "2") {
        return {"a seccomp filter refuses perf_event_open",
                "docker run --security-opt seccomp=unconfined"};
    }
    return {error.message, "see dmesg for a denial by SELinux, AppArmor or lockdown"};
}

perf_event_attr trial_event() {
    perf_event_attr attributes = describe_task_records(false).attributes;
    attributes.read_format = 0;
    return attributes;
}

Diagnosis check_own_events(Rights& rights, CpuId cpu) {
    perf_event_attr attributes = trial_event();
    attributes.exclude_kernel = attributes.exclude_hv = 1;
    const auto opened = rights.open_event(attributes, Tid{getpid()}, cpu);
    return opened ? Diagnosis{} : explain_refusal_at(opened.error(), 2, rights);
}

Diagnosis check_tracefs(Rights& rights, CpuId /*cpu*/) {
    const auto format = rights.read_format("sched", "sched_switch");
    if (format) {
        return {};
    }
    if (!read_file("/proc/filesystems").value_or("").contains("tracefs") ||
        format.error().code == ENOENT) {
        return {"this kernel has no tracepoints", "boot one with CONFIG_EVENT_TRACING"};
    }
    if (is_in_container()) {
        return {"it is not in this container", "see above"};
    }
    const bool is_mounted = read_file("/proc/self/mounts").value_or("").contains(" tracefs ");
    return {is_mounted ? "it is not readable for you" : "it is not mounted",
            fmt::format("sudo ringside, or: {}sudo chmod -R a+rX /sys/kernel/tracing",
                        is_mounted ? "" : "sudo mount -t tracefs tracefs /sys/kernel/tracing && ")};
}

Diagnosis check_system_events(Rights& rights, CpuId cpu) {
    auto event = describe_tracepoint({"sched", "sched_switch"}, rights);
    perf_event_attr attributes = event ? event->attributes : trial_event();
    attributes.read_format = 0;
    const auto opened = rights.open_event(attributes, kNoTid, cpu);
    if (!opened) {
        return explain_refusal_at(opened.error(), -1, rights);
    }
    return event ? Diagnosis{} : Diagnosis{"they need tracefs", "see above"};
}

Diagnosis check_locked_memory(Rights& /*rights*/, CpuId /*cpu*/) {
    constexpr unsigned kLockMemory = 14;
    constexpr std::uint64_t kWantedForACpu = 4 << 20;
    rlimit limit{};
    getrlimit(RLIMIT_MEMLOCK, &limit);
    const std::uint64_t wanted =
        kWantedForACpu *
        std::min<std::size_t>(online_cpus().value_or(std::vector<CpuId>{}).size(), 32);
    if (limit.rlim_max >= wanted || has_capability(kLockMemory) ||
        read_number("/proc/sys/kernel/perf_event_paranoid") == -1) {
        return {};
    }
    return {fmt::format("the limit is {}, so system-wide rings would be shrunk",
                        format_bytes(static_cast<double>(limit.rlim_max))),
            fmt::format("sudo prlimit --pid $$ --memlock={}", wanted)};
}

Diagnosis check_uprobes(Rights& rights, CpuId /*cpu*/) {
    if (!Pmu::find("", "uprobe")) {
        return {"this kernel has none",
                "boot one with CONFIG_UPROBE_EVENTS; a command still gets the shim"};
    }
    if (!may_use_uprobes(rights)) {
        return {"they need root", "sudo ringside; a command still gets the shim"};
    }
    return describe_present_probes({}).empty()
               ? Diagnosis{"libGLX and libEGL are not in the usual places",
                           "name their folder in LD_LIBRARY_PATH"}
               : Diagnosis{};
}

Diagnosis check_injected(Rights& /*rights*/, CpuId /*cpu*/) {
    for (const SourceStatus& source : plan_injection(true, true).sources) {
        if (source.state != Availability::on) {
            return {source.reason};
        }
    }
    return {};
}

Diagnosis check_kernel_symbols(Rights& rights, CpuId /*cpu*/) {
    auto file = rights.open_guarded({GuardedFile::Kind::kernel_symbols});
    file = file ? std::move(file) : open_file("/proc/kallsyms", O_RDONLY);
    if (!file) {
        return {"this kernel lists none", "boot one with CONFIG_KALLSYMS"};
    }
    if (!SymbolTable::from_kallsyms(file->get()).empty()) {
        return {};
    }
    return {"their addresses are hidden", read_number("/proc/sys/kernel/kptr_restrict") == 2
                                              ? "sudo sysctl kernel.kptr_restrict=1"
                                              : "sudo ringside"};
}

Diagnosis check_hardware_counters(Rights& rights, CpuId cpu) {
    const Task self{Pid{getpid()}, Tid{getpid()}};
    const auto opened = open_counter(find_counter("instructions").value_or(CounterSpec{}),
                                     {&cpu, 1}, {&self, 1}, rights);
    return {opened ? "" : opened.error().message};
}

Diagnosis check_gpus(Rights& /*rights*/, CpuId /*cpu*/) {
    return find_gpus().empty() ? Diagnosis{"sysfs shows none",
                                           "in a container, pass it in: docker run --device "
                                           "/dev/dri, or --gpus all"}
                               : Diagnosis{};
}

Diagnosis check_display(Rights& /*rights*/, CpuId /*cpu*/) {
    return HudWindow::diagnose();
}

struct Examination {
    std::string_view subject;
    Diagnosis (*check)(Rights&, CpuId);
};

constexpr std::array kExaminations{
    Examination{"tracefs", check_tracefs},
    Examination{"system-wide events", check_system_events},
    Examination{"a command's own events", check_own_events},
    Examination{"locked memory", check_locked_memory},
    Examination{"uprobes", check_uprobes},
    Examination{"layer and shim", check_injected},
    Examination{"kernel symbols", check_kernel_symbols},
    Examination{"hardware counters", check_hardware_counters},
    Examination{"GPUs", check_gpus},
    Examination{"display", check_display},
};

Result<> print_diagnosis(std::string_view subject, const Diagnosis& diagnosis) {
    const auto& [blocker, fix] = diagnosis;
    TRY(print(fmt::format("{:<23} {}{}\n", subject,
                          blocker.empty() ? "ok" : "no: ", printable(blocker))));
    return fix.empty() ? Result<>{} : print(fmt::format("{:<23} fix: {}\n", "", fix));
}

Result<> print_container(Rights& rights, CpuId cpu) {
    perf_event_attr attributes = trial_event();
    const bool can_trace = rights.open_event(attributes, kNoTid, cpu).has_value();
    std::vector<Diagnosis> found = diagnose_container(rights, can_trace);
    found.resize(std::max<std::size_t>(found.size(), 1));
    for (const Diagnosis& diagnosis : found) {
        TRY(print_diagnosis("this container", diagnosis));
    }
    return {};
}

}  // namespace

Result<int> run_doctor(Rights& rights) {
    const CpuId cpu = TRY(online_cpus()).front();
    if (is_in_container()) {
        TRY(print_container(rights, cpu));
    }
    for (const auto& [subject, check] : kExaminations) {
        TRY(print_diagnosis(subject, check(rights, cpu)));
    }
    return kExitSuccess;
}

}  // namespace ringside
