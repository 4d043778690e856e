#include "gpu/poll/gpu_poller.h"

#include <unistd.h>

#include "gpu/poll/fdinfo_probe.h"
#include "gpu/poll/intel_pmu_probe.h"
#include "gpu/poll/kfd_probe.h"
#include "gpu/poll/nvml_probe.h"
#include "gpu/poll/sysfs_probe.h"
#include "gpu/trace/gpu_channel.h"

namespace ringside {
namespace {

constexpr Duration kSurveyPeriod = 500ms;

SourceStatus status_of(GpuSource source, Availability state, std::string reason = "") {
    return {std::string{kGpuSourceNames[source]}, state, std::move(reason)};
}

bool is_same(const GpuDevice& one, const GpuDevice& other) {
    return one.identity.device == other.identity.device &&
           one.identity.driver == other.identity.driver && one.nodes == other.nodes;
}

bool is_nvidia(const GpuDevice& gpu) {
    return gpu.identity.driver == "nvidia";
}

}  // namespace

GpuPoller::GpuPoller(std::vector<GpuDevice> gpus, GpuPollOptions options, Rights& rights)
    : gpus_(std::move(gpus)), options_(std::move(options)), rights_(rights) {}

void GpuPoller::load_nvml(Notes& notes) {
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

std::vector<std::unique_ptr<GpuProbe>> GpuPoller::probes_for(const GpuDevice& gpu, Notes& notes) {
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
        probes.push_back(make_intel_pmu_probe(
            gpu, options_.root, wants(GpuSource::fdinfo) && options_.has_own_proc, rights_));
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
        counts_on_broker_ |= rights_.is_root() && gpu.identity.is_polled;
        notes.emplace_back(status_of(
            GpuSource::fdinfo, Availability::on,
            sees_all ? "" : "only the GPU clients of this user and pid namespace are counted"));
        probes.push_back(make_fdinfo_probe(
            gpu, holders_ ? *holders_ : holders_.emplace(options_.root, rights_)));
    }
    if (wants(GpuSource::fdinfo) && !options_.in_pid_namespace) {
        probes.push_back(make_kfd_probe(gpu, options_.root));
    }
    std::erase(probes, nullptr);
    return probes;
}

void GpuPoller::take_up(GpuDevice gpu, Timestamp now, Notes& notes) {
    gpus_.push_back(gpu);
    gpu.identity.is_polled =
        !is_traced(gpu, gpus_, options_.traced_events.value_or(std::vector<EventDescription>{}));
    if (is_nvidia(gpu) && !nvml_ && options_.sources[GpuSource::nvml]) {
        load_nvml(notes);
    }
    notes.emplace_back(gpu.identity);
    if (gpu.identity.is_polled && !gpu.is_passed_through) {
        if (!has_lost_broker_) {
            notes.emplace_back(
                GapBegan{now, kNoCpu, ChannelKind::gpu, GapReason::not_recorded, surveyed_});
            notes.emplace_back(GapEnded{now, kNoCpu, ChannelKind::gpu});
        }
    }
    watches_.emplace_back(gpu, probes_for(gpu, notes), !gpu.identity.is_polled, now);
}

void GpuPoller::survey(Timestamp now, Notes& notes) {
    if (counts_on_broker_ && !rights_.is_root() && !std::exchange(has_lost_broker_, true)) {
        notes.emplace_back(
            GapBegan{now, kNoCpu, ChannelKind::gpu, GapReason::not_recorded, surveyed_});
    }
    if (changes_.have_come()) {
        if (tracer_) {
            options_.traced_events = tracer_();
        }
        const std::vector<GpuDevice> found = find_gpus(options_.root);
        const auto is_among = [](const GpuDevice& gpu, const std::vector<GpuDevice>& list) {
            return std::ranges::any_of(list,
                                       [&](const GpuDevice& other) { return is_same(gpu, other); });
        };
        const auto has_gone = [&](const GpuDevice& gpu) {
            return !gpu.folder.empty() && !is_among(gpu, found);
        };
        std::erase_if(gpus_, has_gone);
        std::erase_if(watches_, [&](const GpuWatch& watch) { return has_gone(watch.device()); });
        for (const GpuDevice& gpu : found) {
            if (!is_among(gpu, gpus_)) {
                take_up(gpu, now, notes);
            }
        }
    }
    surveyed_ = now;
}

Notes GpuPoller::start(Timestamp now) {
    Notes notes;
    if (options_.traced_events && options_.sources != GpuSources{}) {
        std::ignore = changes_.have_come();
        surveyed_ = now;
    }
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

Notes GpuPoller::poll(Timestamp now, bool is_last) {
    Notes notes;
    if (now - surveyed_ >= (is_last ? 0ns : kSurveyPeriod)) {
        survey(now, notes);
    }
    if (holders_) {
        holders_->update(now);
    }
    for (GpuWatch& watch : watches_) {
        watch.be_one_of(watches_.size());
        watch.poll(now, is_last, notes);
    }
    return notes;
}

// Waking costs more than the reading. So the survey and the search for clients wait for a GPU's
// turn.
Timestamp GpuPoller::due() const {
    Timestamp due = surveyed_ + (watches_.empty() ? kSurveyPeriod : 2 * kSurveyPeriod);
    for (const GpuWatch& watch : watches_) {
        due = std::min(due, watch.due());
    }
    return due;
}

}  // namespace ringside
