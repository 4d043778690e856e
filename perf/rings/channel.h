// A channel: events that share one ring on each CPU. The first event is the leader. It is mapped,
// and only then can the others be redirected into its ring.
#pragma once

#include <deque>
#include <vector>

#include "base/system/rights.h"
#include "perf/records/event_description.h"
#include "perf/rings/relabeller.h"
#include "perf/rings/ring.h"
#include "timeline/events/channel_kind.h"

namespace ringside {

struct ChannelPlan {
    ChannelKind kind;
    std::size_t ring_bytes;  // Wanted; the ring can be smaller.
    std::vector<EventDescription> events;
};

struct ChannelTargets {
    std::vector<CpuId> cpus;
    std::vector<Tid> threads{kNoTid};  // kNoTid stands for every thread.
    bool overwrite = false;
};

class Channel {
public:
    struct PerCpu {
        CpuId cpu;
        Tid leader_thread;
        std::vector<UniqueFd> events;  // The leader comes first.
        Ring ring;
        Relabeller relabeller{};
    };

    // Opens all of the channels, disabled, or none. Locked memory is shared between them and with
    // the user's other processes: if it runs out, every ring is halved until they fit.
    static Result<std::vector<Channel>> open_all(const std::vector<ChannelPlan>& plans,
                                                 const ChannelTargets& targets, Rights& rights);

    Channel(Channel&&) noexcept = default;
    Channel& operator=(Channel&&) noexcept = default;

    // What would open the same events again.
    [[nodiscard]] ChannelPlan plan() const;

    // Opens one more event, disabled, into the rings of those CPUs.
    [[nodiscard]] Result<> add_event(EventDescription event, std::span<const CpuId> cpus,
                                     Rights& rights);

    // Exchanges one CPU's events for those of `fresh`, which is that plan opened on that CPU alone.
    PerCpu& renew(Channel& fresh);

    [[nodiscard]] Result<> enable() const;
    [[nodiscard]] Result<> disable() const;
    [[nodiscard]] Result<> set_paused(bool paused) const;

    // All records that the events of one CPU could not write. Zero before Linux 6.0.
    [[nodiscard]] std::uint64_t dropped(const PerCpu& cpu) const;

    [[nodiscard]] ChannelKind kind() const { return kind_; }
    [[nodiscard]] RingSize ring_size() const { return ring_size_; }
    [[nodiscard]] bool was_shrunk() const { return was_shrunk_; }
    [[nodiscard]] RecordLayout layout() const { return RecordLayout{events_.front().attributes}; }
    [[nodiscard]] const std::vector<EventDescription>& events() const { return events_; }
    [[nodiscard]] std::deque<PerCpu>& cpus() { return cpus_; }

private:
    Channel(const ChannelPlan& plan, unsigned halvings, bool overwrite);

    Result<UniqueFd> open_event(EventDescription& event, Tid thread, CpuId cpu, Rights& rights);
    Result<> map_leader(CpuId cpu, const ChannelTargets& targets, Rights& rights);
    static Result<> redirect(UniqueFd fd, std::string_view name, PerCpu& cpu);
    Result<> add_followers(PerCpu& cpu, const ChannelTargets& targets, Rights& rights);
    [[nodiscard]] Result<> tell_every_event(unsigned long request, std::string_view verb) const;

    ChannelKind kind_;
    RingSize ring_size_;
    bool was_shrunk_;
    std::vector<EventDescription> events_;
    std::deque<PerCpu> cpus_;  // Their rings stay where they are.
};

}  // namespace ringside
