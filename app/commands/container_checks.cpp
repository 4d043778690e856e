#include "app/commands/container_checks.h"

#include <linux/capability.h>

#include "base/text.h"
#include "sources/cgroups/cgroup_files.h"
#include "sources/proc/proc_scanner.h"

namespace ringside {
namespace {

Diagnosis lacks_capability(std::string_view name, std::string_view loss) {
    return {std::string{loss},
            fmt::format("--cap-add {0}; in a pod, capabilities: add: [{0}]", name)};
}

Diagnosis lacks_mount(std::string_view path, std::string_view loss) {
    return {std::string{loss},
            fmt::format("-v {0}:{0}:ro; in a pod, a read-only hostPath for {0}", path)};
}

// Debian's and Ubuntu's kernels have levels at which CAP_PERFMON is not enough.
void add_rights_to_trace(std::vector<Diagnosis>& found) {
    const bool needs_administration = read_number("/proc/sys/kernel/perf_event_paranoid") > 2;
    if (!has_capability(CAP_SYS_ADMIN) && (needs_administration || !has_capability(CAP_PERFMON))) {
        found.push_back(lacks_capability(needs_administration ? "SYS_ADMIN" : "PERFMON",
                                         "it may not open the kernel's events"));
    } else if (own_status("Seccomp") == "2") {
        found.push_back({"its seccomp filter may be what refuses the kernel's events",
                         "--security-opt seccomp=unconfined; in a pod, seccompProfile: type: "
                         "Unconfined"});
    }
}

}  // namespace

std::string own_status(std::string_view key) {
    for (const std::string status = read_file("/proc/self/status").value_or("");
         const std::string_view line : split(status, '\n')) {
        if (split_once(line, ':').first == key) {
            return std::string{trim(split_once(line, ':').second)};
        }
    }
    return "";
}

bool has_capability(unsigned bit) {
    return (parse_number<std::uint64_t>(own_status("CapEff"), 16).value_or(0) >> bit & 1U) != 0;
}

bool is_in_container() {
    return exists("/.dockerenv") || exists("/run/.containerenv") ||
           exists("/run/systemd/container") || environment("container") ||
           environment("KUBERNETES_SERVICE_HOST") || is_in_pid_namespace();
}

std::vector<Diagnosis> diagnose_container(Rights& rights, bool can_trace) {
    std::vector<Diagnosis> found;
    if (!can_trace) {
        add_rights_to_trace(found);
    }
    if (!rights.read_format("sched", "sched_switch")) {
        found.push_back(
            lacks_mount("/sys/kernel/tracing", "it cannot read the tracepoints' formats"));
    }
    if (is_in_pid_namespace()) {
        found.push_back({"it sees only its own processes", "--pid host; in a pod, hostPID: true"});
    }
    if (!shows_all_quotas(find_cgroup_mounts(""), "")) {
        found.push_back(lacks_mount("/sys/fs/cgroup", "it cannot see other cgroups' CPU quotas"));
        found.back().fix.insert(0, "--cgroupns host ");
    }
    if (!has_capability(CAP_SYS_PTRACE)) {
        found.push_back(lacks_capability(
            "SYS_PTRACE", "it cannot reach the runtimes' files, functions' names or GPU clients"));
    }
    if (!has_capability(CAP_SYSLOG)) {
        found.push_back(lacks_capability("SYSLOG", "it cannot name the kernel's functions"));
    }
    return found;
}

}  // namespace ringside
