#include "domains/libpfm.h"

#include <perfmon/pfmlib.h>

#include <cstdlib>

#include "base/files.h"

namespace ringside {
namespace {

// pfm_perf_encode_arg_t, whose header has its own copy of the kernel's and clashes with that.
struct EncodeRequest {
    perf_event_attr* attributes;
    char** full_name = nullptr;
    std::size_t size = 0;  // Zero stands for this first version of the structure.
    int index = 0;
    int cpu = 0;
    int flags = 0;
    int padding = 0;
};

// NOLINTBEGIN(concurrency-mt-unsafe): the environment is libpfm4's only way to be configured.
bool start_libpfm() {
    // Its "perf" PMU would read every tracepoint, and mount tracefs by doing so.
    static constexpr const char* kDisabled = "LIBPFM_DISABLED_PMUS";
    static const bool has_started = [] {
        const auto before = environment(kDisabled);
        setenv(kDisabled, (before.value_or("") + ",perf").c_str(), 1);
        const bool started = pfm_initialize() == PFM_SUCCESS;
        before ? setenv(kDisabled, before->c_str(), 1) : unsetenv(kDisabled);
        return started;
    }();
    return has_started;
}
// NOLINTEND(concurrency-mt-unsafe)

}  // namespace

Result<perf_event_attr> encode_with_libpfm(const std::string& name) {
    perf_event_attr attributes{};
    attributes.size = sizeof attributes;
    EncodeRequest request{&attributes};
    const int status = start_libpfm()
                           ? pfm_get_os_event_encoding(name.c_str(), PFM_PLM0 | PFM_PLM3 | PFM_PLMH,
                                                       PFM_OS_PERF_EVENT, &request)
                           : PFM_ERR_NOTFOUND;
    if (status != PFM_SUCCESS) {
        return std::unexpected(Error{status == PFM_ERR_NOTFOUND ? "" : pfm_strerror(status)});
    }
    attributes.exclude_guest = 0;  // A virtual machine's count is mostly its guest's.
    return attributes;
}

std::vector<std::string> libpfm_event_names() {
    std::vector<std::string> names;
    for (int model = 0; model < PFM_PMU_MAX && start_libpfm(); ++model) {
        pfm_pmu_info_t pmu{};
        if (pfm_get_pmu_info(static_cast<pfm_pmu_t>(model), &pmu) != PFM_SUCCESS ||
            pmu.is_present == 0 || pmu.type != PFM_PMU_TYPE_CORE) {
            continue;
        }
        for (int index = pmu.first_event; index != -1; index = pfm_get_event_next(index)) {
            if (pfm_event_info_t event{};
                pfm_get_event_info(index, PFM_OS_NONE, &event) == PFM_SUCCESS) {
                names.push_back(fmt::format("{}::{}", pmu.name, event.name));
            }
        }
    }
    return names;
}

}  // namespace ringside
