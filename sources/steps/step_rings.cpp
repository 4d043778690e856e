#include "sources/steps/step_rings.h"

#include "perf/records/event_catalogue.h"
#include "perf/records/pmu.h"

namespace ringside {
namespace {

Result<std::vector<EventDescription>> describe_step_probes(const StepProbes& probes) {
    const auto pmu = Pmu::find("", "uprobe");
    if (!pmu) {
        return fail("this kernel has no uprobes; it needs CONFIG_UPROBE_EVENTS");
    }
    std::vector<EventDescription> events;
    for (const LocatedStep& step : probes.steps) {
        for (const StepSite& site : step.sites) {
            std::string terms =
                site.edge == StepEdge::function_return ? "retprobe=1" : "retprobe=0";
            if (site.semaphore != 0) {
                terms += fmt::format(",ref_ctr_offset={}", site.semaphore);
            }
            events.push_back(describe_step_probe(
                "the probe for " + step.name, pmu->type(), TRY(pmu->encode(terms)).config,
                fmt::format("/proc/self/fd/{}", step.file.get()), site.offset));
        }
    }
    return events;
}

std::vector<std::string> names_of_steps(const StepProbes& probes) {
    std::vector<std::string> names(probes.steps.size());
    std::ranges::transform(probes.steps, names.begin(), &LocatedStep::name);
    return names;
}

}  // namespace

Result<std::unique_ptr<StepRings>> StepRings::open(const StepProbes& probes,
                                                   const ChannelTargets& targets,
                                                   std::size_t ring_bytes, Rights& rights) {
    const ChannelPlan plan{ChannelKind::frames, ring_bytes, TRY(describe_step_probes(probes))};
    std::vector<Channel> opened = TRY(Channel::open_all({plan}, targets, rights));
    TRY(opened.front().enable());
    return std::unique_ptr<StepRings>{new StepRings{std::move(opened.front()), probes}};
}

StepRings::StepRings(Channel channel, const StepProbes& probes)
    : channel_(std::move(channel)), calls_(names_of_steps(probes), probes.threshold) {
    auto event = channel_.events().begin();
    for (std::size_t step = 0; step < probes.steps.size(); ++step) {
        for (const StepSite& site : probes.steps[step].sites) {
            for (const std::uint64_t id : event->ids) {
                probes_[id] = {step, site.edge};
            }
            ++event;
        }
    }
    for (Channel::PerCpu& cpu : channel_.cpus()) {
        merger_.add(cpu.ring, {channel_.kind(), cpu.cpu}, layout_);
    }
}

void StepRings::take(Bytes records) {
    for_each_record(records, [this](Record record) {
        if (record.type() == PERF_RECORD_SAMPLE) {
            take_sample(record);
        }
    });
}

void StepRings::take_sample(Record sample) {
    const auto probe = probes_.find(layout_.id_of(sample).value_or(0));
    const auto origin = layout_.origin_of(sample);
    if (probe == probes_.end() || !origin || origin->time < blind_until_ ||
        !is_thread(origin->task.tid)) {
        return;
    }
    ByteReader registers{layout_.rest_of(sample)};
    registers.take(sizeof(std::uint64_t));  // Their ABI.
    calls_.add({origin->time, origin->task, probe->second.step, probe->second.edge,
                registers.read<std::uint64_t>()});
}

// A thread's other hits may be in other rings, so none of them can be paired until there is room.
void StepRings::loss_began(RingName /*ring*/, Timestamp time) {
    losing_since_ = std::min(losing_since_, time);
    blind_until_ = kNever;
    calls_.forget_open_calls();
}

void StepRings::loss_ended(RingName /*ring*/, Timestamp /*time*/, std::uint64_t count) {
    reported_lost_ += count;
    has_new_report_ = true;
}

// A record tells of a loss only once another hit follows. Since Linux 6.0, the events can be asked.
std::uint64_t StepRings::count_new_losses() {
    std::uint64_t dropped = 0;
    for (const Channel::PerCpu& cpu : channel_.cpus()) {
        dropped += channel_.dropped(cpu);
    }
    const std::uint64_t lost = std::max({dropped, reported_lost_, told_lost_});
    return lost - std::exchange(told_lost_, lost);
}

void StepRings::drain(Timestamp horizon, Notes& notes, StepLoss& loss) {
    merger_.refresh();
    merger_.deliver_until(horizon);
    merger_.release();
    const bool was_losing = losing_since_ != kNever;
    if (was_losing) {
        blind_until_ = monotonic_now();
        loss.since = std::min(loss.since, std::exchange(losing_since_, kNever));
    }
    if (std::exchange(has_new_report_, false) || was_losing) {
        loss.hits += count_new_losses();
    }
    calls_.take_ended(notes);
}

void StepRings::list_descriptors(std::vector<pollfd>& watched) {
    for (const Channel::PerCpu& cpu : channel_.cpus()) {
        watched.push_back({cpu.events.front().get(), POLLIN, 0});
    }
}

bool StepRings::has_hung_up() {
    pollfd leader{channel_.cpus().front().events.front().get(), 0, 0};
    return poll(&leader, 1, 0) > 0 && (leader.revents & POLLHUP) != 0;
}

}  // namespace ringside
