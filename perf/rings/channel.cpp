#include "perf/rings/channel.h"

#include <sys/ioctl.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/system/files.h"

namespace ringside {
namespace {

// Sets a failed mmap apart from a failed open, which can have the same errno.
constexpr int kOutOfLockedMemory = ENOBUFS;
constexpr unsigned kMostHalvings = 10;

}  // namespace

Channel::Channel(const ChannelPlan& plan, unsigned halvings, bool overwrite)
    : kind_(plan.kind),
      ring_size_(RingSize::at_most(plan.ring_bytes >> halvings)),
      was_shrunk_(halvings > 0),
      events_(plan.events) {
    for (EventDescription& event : events_) {
        event.attributes.write_backward = overwrite ? 1 : 0;
        // A drain leaves the newest records for the next one, so the ring must hold two helpings
        // and still have room while the reader wakes up.
        event.attributes.watermark = 1;
        event.attributes.wakeup_watermark =
            static_cast<std::uint32_t>(ring_size_.bytes() / (overwrite ? 1 : 4));
    }
}

Result<UniqueFd> Channel::open_event(EventDescription& event, Tid thread, CpuId cpu,
                                     Rights& rights) {
    const UniqueFd file =
        event.probed_file.empty() ? UniqueFd{} : TRY(open_regular_file(event.probed_file));
    const auto open = [&] {
        return file ? rights.open_probe(event.attributes, thread, cpu, file.get())
                    : rights.open_event(event.attributes, thread, cpu);
    };
    auto fd = open();
    if (!fd && fd.error().code == EINVAL && event.attributes.read_format != 0) {
        event.attributes.read_format = 0;  // Linux before 6.0 cannot count drops for each event.
        fd = open();
    }
    if (!fd) {
        return fail_system(fd.error().code,
                           fmt::format("cannot open {} on CPU {}", event.name, number(cpu)));
    }
    std::uint64_t id = 0;
    if (ioctl(fd->get(), PERF_EVENT_IOC_ID, &id) != 0) {
        const int code = errno;
        return fail_system(
            code, fmt::format("cannot get the id of {} in {}", event.name, kChannelNames[kind_]));
    }
    event.ids.push_back(id);
    return fd;
}

Result<> Channel::map_leader(CpuId cpu, const ChannelTargets& targets, Rights& rights) {
    for (const Tid thread : targets.threads) {
        auto leader = open_event(events_.front(), thread, cpu, rights);
        if (!leader && leader.error().code == ESRCH) {
            continue;  // The thread has exited since it was listed.
        }
        UniqueFd fd = TRY(std::move(leader));
        auto ring = Ring::map(fd.get(), ring_size_, targets.overwrite);
        if (!ring && (ring.error().code == EPERM || ring.error().code == ENOMEM)) {
            return std::unexpected(
                Error{"there is no locked memory left for the rings; raise `ulimit -l`",
                      kOutOfLockedMemory});
        }
        cpus_.push_back({cpu, thread, {}, TRY(std::move(ring))});
        cpus_.back().events.push_back(std::move(fd));
        return {};
    }
    return fail("the threads to measure have all exited");
}

Result<> Channel::redirect(UniqueFd fd, std::string_view name, PerCpu& cpu) {
    if (ioctl(fd.get(), PERF_EVENT_IOC_SET_OUTPUT, cpu.events.front().get()) != 0) {
        const int code = errno;
        return fail_system(code,
                           fmt::format("cannot redirect {} on CPU {}", name, number(cpu.cpu)));
    }
    cpu.events.push_back(std::move(fd));
    return {};
}

Result<> Channel::add_event(EventDescription event, std::span<const CpuId> cpus, Rights& rights) {
    std::vector<std::pair<PerCpu*, UniqueFd>> opened;
    for (PerCpu& cpu : cpus_) {
        if (std::ranges::count(cpus, cpu.cpu) != 0) {
            opened.emplace_back(&cpu, TRY(open_event(event, kNoTid, cpu.cpu, rights)));
        }
    }
    events_.push_back(std::move(event));
    for (auto& [cpu, fd] : opened) {
        TRY(redirect(std::move(fd), events_.back().name, *cpu));
    }
    return {};
}

Result<> Channel::add_followers(PerCpu& cpu, const ChannelTargets& targets, Rights& rights) {
    for (EventDescription& event : events_) {
        if (!event.only_on.empty() && std::ranges::count(event.only_on, cpu.cpu) == 0) {
            continue;
        }
        for (const Tid thread : targets.threads) {
            if (&event == &events_.front() && thread == cpu.leader_thread) {
                continue;
            }
            auto follower = open_event(event, thread, cpu.cpu, rights);
            if (!follower && follower.error().code == ESRCH) {
                continue;
            }
            TRY(redirect(TRY(std::move(follower)), event.name, cpu));
        }
    }
    return {};
}

Result<std::vector<Channel>> Channel::open_all(const std::vector<ChannelPlan>& plans,
                                               const ChannelTargets& targets, Rights& rights) {
    const auto map_leaders = [&](unsigned halvings) -> Result<std::vector<Channel>> {
        std::vector<Channel> channels;
        for (const ChannelPlan& plan : plans) {
            channels.push_back(Channel{plan, halvings, targets.overwrite});
            for (const CpuId cpu : targets.cpus) {
                TRY(channels.back().map_leader(cpu, targets, rights));
            }
        }
        return channels;
    };
    auto mapped = map_leaders(0);
    for (unsigned halvings = 1;
         halvings <= kMostHalvings && !mapped && mapped.error().code == kOutOfLockedMemory;
         ++halvings) {
        mapped = map_leaders(halvings);
    }
    std::vector<Channel> channels = TRY(std::move(mapped));
    for (Channel& channel : channels) {
        for (PerCpu& cpu : channel.cpus_) {
            TRY(channel.add_followers(cpu, targets, rights));
        }
    }
    return channels;
}

ChannelPlan Channel::plan() const {
    ChannelPlan plan{kind_, ring_size_.bytes(), events_};
    for (EventDescription& event : plan.events) {
        event.ids.clear();
    }
    return plan;
}

Channel::PerCpu& Channel::renew(Channel& fresh) {
    PerCpu& opened = fresh.cpus_.front();
    for (std::size_t event = 0; event < events_.size(); ++event) {
        for (const std::uint64_t id : fresh.events_[event].ids) {
            opened.relabeller.add(id, events_[event].ids.front());
        }
    }
    const auto dead = std::ranges::find(cpus_, opened.cpu, &PerCpu::cpu);
    if (dead == cpus_.end()) {
        return cpus_.emplace_back(std::move(opened));
    }
    std::swap(*dead, opened);
    return *dead;
}

Result<> Channel::tell_every_event(unsigned long request, std::string_view verb) const {
    for (const PerCpu& cpu : cpus_) {
        for (const UniqueFd& event : cpu.events) {
            if (ioctl(event.get(), request, 0) != 0) {
                const int code = errno;
                return fail_system(code, fmt::format("cannot {} the channel {} on CPU {}", verb,
                                                     kChannelNames[kind_], number(cpu.cpu)));
            }
        }
    }
    return {};
}

Result<> Channel::enable() const {
    return tell_every_event(PERF_EVENT_IOC_ENABLE, "enable");
}

Result<> Channel::disable() const {
    return tell_every_event(PERF_EVENT_IOC_DISABLE, "disable");
}

Result<> Channel::set_paused(bool paused) const {
    for (const PerCpu& cpu : cpus_) {
        if (ioctl(cpu.events.front().get(), PERF_EVENT_IOC_PAUSE_OUTPUT, paused ? 1 : 0) != 0) {
            const int code = errno;
            return fail_system(
                code, fmt::format("cannot {} the channel {} on CPU {}", paused ? "pause" : "resume",
                                  kChannelNames[kind_], number(cpu.cpu)));
        }
    }
    return {};
}

std::uint64_t Channel::dropped(const PerCpu& cpu) const {
    if (events_.front().attributes.read_format != kFormatLost) {
        return 0;
    }
    std::uint64_t total = 0;
    for (const UniqueFd& event : cpu.events) {
        std::array<std::uint64_t, 2> count_and_lost{};
        if (read(event.get(), count_and_lost.data(), sizeof count_and_lost) > 0) {
            total += count_and_lost[1];
        }
    }
    return total;
}

}  // namespace ringside
