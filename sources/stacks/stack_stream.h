// Turns the records of the stack events into notes of their callers. The copies go no further.
#pragma once

#include "perf/decode/record_decoder.h"
#include "perf/records/event_description.h"
#include "perf/rings/ring_merger.h"
#include "sources/stacks/unwinder.h"

namespace ringside {

class StackStream final : public MergedStream, private EventSink {
public:
    explicit StackStream(Rights& rights);

    void add(const EventDescription& event);
    // Learns what a process had mapped before the events were opened.
    void read_mappings_of(Pid pid);
    void forget_ended_processes() { spaces_.forget_ended_processes(); }

    // The chain of a copy that did not come through this stream.
    [[nodiscard]] std::vector<std::uint64_t> unwind(Task task, const StackCopy& copy);

    [[nodiscard]] Notes take_stacks() { return std::exchange(stacks_, {}); }
    [[nodiscard]] std::uint64_t lost() const { return lost_; }

private:
    void take(Bytes records) override { decoder_.decode_all(records); }
    void loss_began(RingName /*ring*/, Timestamp /*time*/) override {}
    void loss_ended(RingName ring, Timestamp time, std::uint64_t count) override;

    void take(EventPointer event) override;
    void advance(Timestamp /*time*/) override {}
    void begin_record(Timestamp /*stamp*/) override {}
    void push(const Switch& /*event*/) override {}
    void push(const Wakeup& /*event*/) override {}
    void push(const Interrupt& /*event*/) override {}
    [[nodiscard]] bool wants_look_ahead() const override { return false; }
    void look_ahead(std::span<const ComingSwitch> /*switches*/) const override {}

    void note_stack(const Sample& sample);

    Rights& rights_;
    TimeWindow window_{{kTimeZero, kNever}};
    LimitsReached limits_;
    AddressSpaces spaces_;
    Unwinder unwinder_{spaces_, &rights_};
    StreamClock clock_{*this};
    Tracepoints tracepoints_{*this, {}};
    RecordDecoder decoder_{*this, clock_, tracepoints_, {}};
    std::string file_;  // Of the sample that is being decoded.
    Notes stacks_;
    std::uint64_t lost_ = 0;
};

}  // namespace ringside
