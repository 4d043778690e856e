#include "gpu/gpu_poller.h"

#include <unistd.h>

#include "gpu/fdinfo_probe.h"
#include "gpu/intel_pmu_probe.h"
#include "gpu/nvml_probe.h"
#include "gpu/sysfs_probe.h"

namespace ringside {
namespace {

SourceStatus status_of(GpuSource source, Availability state, std::string reason = "") {
    return {std::string{kGpuSourceNames[source]}, state, std::move(reason)};
}

bool is_nvidia(const GpuDevice& gpu) {
    return gpu.identity.driver == "nvidia";
}

}  // namespace

GpuPoller::GpuPoller(std::vector<GpuDevice> gpus, GpuPollOptions options, Rights& rights)
    : gpus_(std::move(gpus)), options_(std::move(options)), rights_(rights) {}

void GpuPoller::load_nvml(GpuNotes& notes) {
    const bool is_expected = std::ranges::any_of(gpus_, is_nvidia);
    auto library = SharedLibrary::load(options_.nvml_library);
    if (!library) {
        if (is_expected) {
            notes.emplace_back(status_of(
                GpuSource::nvml, Availability::unavailable,
                options_.nvml_library + " is missing; install NVIDIA's driver utilities"));
        }
        return;
    }
    nvml_.emplace(std::move(*library));
    if (is_expected) {
        return;
    }
    const auto found = list_nvml_devices(*nvml_);
    if (!found) {
        notes.emplace_back(
            status_of(GpuSource::nvml, Availability::unavailable, found.error().message));
    }
    for (GpuDevice gpu : found.value_or(std::vector<GpuDevice>{})) {
        gpu.identity.is_polled = true;
        notes.emplace_back(gpu.identity);
        gpus_.push_back(std::move(gpu));
    }
}

std::vector<std::unique_ptr<GpuProbe>> GpuPoller::probes_for(const GpuDevice& gpu,
                                                             GpuNotes& notes) {
    std::vector<std::unique_ptr<GpuProbe>> probes;
    const auto wants = [&](GpuSource source) {
        return options_.sources[source] && !gpu.is_passed_through;
    };
    if (is_nvidia(gpu)) {
        if (nvml_) {
            probes.push_back(make_nvml_probe(gpu, *nvml_, !options_.in_pid_namespace));
        }
        return probes;
    }
    if (wants(GpuSource::pmu)) {
        probes.push_back(make_intel_pmu_probe(gpu, options_.root, rights_));
    }
    if (auto probe = wants(GpuSource::sensors) ? make_sysfs_probe(gpu) : nullptr) {
        notes.emplace_back(status_of(GpuSource::sensors, Availability::on));
        probes.push_back(std::move(probe));
    }
    if (wants(GpuSource::fdinfo) && !options_.has_own_proc) {
        notes.emplace_back(status_of(GpuSource::fdinfo, Availability::unavailable,
                                     "/proc is another pid namespace's; mount this one's"));
    } else if (wants(GpuSource::fdinfo)) {
        const bool sees_all = rights_.is_root() && !options_.in_pid_namespace;
        notes.emplace_back(status_of(
            GpuSource::fdinfo, Availability::on,
            sees_all ? "" : "only the GPU clients of this user and pid namespace are counted"));
        probes.push_back(make_fdinfo_probe(
            gpu, holders_ ? *holders_ : holders_.emplace(options_.root, rights_)));
    }
    std::erase(probes, nullptr);
    return probes;
}

GpuNotes GpuPoller::start(Timestamp now) {
    GpuNotes notes;
    if (options_.sources[GpuSource::nvml]) {
        load_nvml(notes);
    }
    for (const GpuDevice& gpu : gpus_) {
        watches_.emplace_back(gpu, probes_for(gpu, notes), !gpu.identity.is_polled, now);
    }
    for (const GpuSource source : kEvery<GpuSource>) {
        if (!options_.sources[source] && !gpus_.empty()) {
            notes.emplace_back(status_of(source, Availability::off, "left out by --gpu-sources"));
        }
    }
    std::ranges::move(poll(now), std::back_inserter(notes));
    return notes;
}

GpuNotes GpuPoller::poll(Timestamp now, bool is_last) {
    if (holders_) {
        holders_->update(now);
    }
    GpuNotes notes;
    for (GpuWatch& watch : watches_) {
        watch.poll(now, is_last, notes);
    }
    return notes;
}

Timestamp GpuPoller::due() const {
    Timestamp due = holders_ ? holders_->due() : kNever;
    for (const GpuWatch& watch : watches_) {
        due = std::min(due, watch.due());
    }
    return due;
}

}  // namespace ringside
