// Where decoders send their events, in time order. Nothing of the model can be read through it.
#pragma once

#include <span>
#include <variant>

#include "timeline/events/health_counters.h"
#include "timeline/events/note.h"

namespace ringside {

// Any of the less frequent events: one that only records bring, or a note. It is not copied.
template <class... Notes>
auto pointer_to_event(const std::variant<Notes...>& note) -> std::variant<
    const Migration*, const Sample*, const ProfileNamed*, const OwnSwitch*, const Fork*,
    const Rename*, const NameHint*, const CgroupJoined*, const CgroupSampled*, const GuestEntry*,
    const GuestExit*, const GuestLeftToUser*, const HaltEnded*, const XenGuestEdge*,
    const JobQueued*, const JobHandedOver*, const HandOverEnded*, const JobPreempted*,
    const JobDone*, const JobDismissed*, const GpuWait*, const Signalled*, const Vblank*,
    const DisplayEvent*, const DriverFlip*, const MajorFault*, const MarkClosed*, const PlotPoint*,
    const OnlySomeTasks*, const Counted*, const StreamEnded*, const DiskRequest*,
    const DiskCompletion*, const InodeDirtied*, const InodeWriteback*, const MemoryStall*,
    const StopSent*, const CgroupFrozen*, const Notes*...>;
using EventPointer = decltype(pointer_to_event(Note{}));

struct ComingSwitch {
    CpuId cpu;
    Tid previous;
    Tid next;
};

class EventSink {
public:
    EventSink() = default;
    EventSink(const EventSink&) = delete;
    EventSink& operator=(const EventSink&) = delete;
    virtual ~EventSink() = default;

    // Everything up to `time` has been seen. Call it before pushing an event of that time.
    virtual void advance(Timestamp time) = 0;

    // The same for a record with that stamp, which it also counts.
    virtual void begin_record(Timestamp stamp) = 0;

    // Nearly all events are of these three kinds, so they take the shortest way.
    virtual void push(const Switch& event) = 0;
    virtual void push(const Wakeup& event) = 0;
    virtual void push(const Interrupt& event) = 0;

    template <class Event>
    void push(const Event& event) {
        take(EventPointer{std::in_place_type<const Event*>, &event});
    }

    // Hearing of switches before they are pushed can make it faster. That changes no figure.
    [[nodiscard]] virtual bool wants_look_ahead() const = 0;
    virtual void look_ahead(std::span<const ComingSwitch> switches) const = 0;

private:
    virtual void take(EventPointer event) = 0;
};

}  // namespace ringside
