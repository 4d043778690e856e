#include "tests/support/environment.h"

#include <unistd.h>

#include "base/system/files.h"
#include "tests/support/sandbox.h"

namespace ringside {

std::string source_path(const std::string& relative) {
    return SOURCE_FOLDER "/" + relative;
}

std::string build_folder() {
    return BUILD_FOLDER;
}

std::string corpus_path(const std::string& relative) {
    return environment("RINGSIDE_CORPUS").value_or(source_path("../shared/corpus")) + "/" +
           relative;
}

bool has_corpus() {
    return access(corpus_path("README.md").c_str(), R_OK) == 0;
}

// perf is asked, so that a fault in ringside cannot turn its own tests into skips.
bool can_trace_system() {
    return geteuid() == 0 &&
           Sandbox{}.run(isolated("perf stat -a -e sched:sched_switch true")).status == 0;
}

bool skips_are_forbidden() {
    return environment("RINGSIDE_NO_SKIPS").has_value();
}

bool may_users_use_perf() {
    return read_number("/proc/sys/kernel/perf_event_paranoid") <= 2;
}

}  // namespace ringside
