#include "capture/decoders.h"

#include <array>

#include "capture/recording/notes.h"
#include "gpu/trace/display_decoder.h"
#include "gpu/trace/fence_decoder.h"
#include "gpu/trace/gpu_channel.h"
#include "gpu/trace/job_decoder.h"
#include "perf/decode/interrupt_decoder.h"
#include "perf/decode/marker_decoder.h"
#include "perf/decode/scheduler_decoder.h"
#include "perf/records/format_bytes.h"
#include "sources/cgroups/cgroup_decoder.h"
#include "sources/presents/uprobes.h"
#include "sources/virt/kvm_decoder.h"
#include "sources/waits/wait_decoder.h"

namespace ringside {
namespace {

using GpuDevices = std::span<const GpuDevice>;

struct ChannelEvents {
    // Those that it opens live.
    std::vector<TracepointGroup> (*tracepoints)(GpuDevices);
    std::array<Decoder, 3> decoders;
};

template <auto list>
std::vector<TracepointGroup> on_any_machine(GpuDevices /*gpus*/) {
    return list();
}

std::vector<TracepointGroup> scheduler_tracepoints() {
    return {{kSchedulerTracepoints.begin(), kSchedulerTracepoints.end()}};
}

std::vector<TracepointGroup> no_tracepoints(GpuDevices /*gpus*/) {
    return {};
}

constexpr auto kChannelEvents = table_of<ChannelKind, ChannelEvents>({
    {on_any_machine<scheduler_tracepoints>, {decode_scheduler_event}},                // sched
    {on_any_machine<interrupt_tracepoints>, {decode_interrupt_event}},                // irq
    {gpu_tracepoints, {decode_job_event, decode_fence_event, decode_display_event}},  // gpu
    {no_tracepoints, {}},                                                             // samples
    {on_any_machine<cgroup_tracepoints>, {decode_cgroup_event}},                      // tasks
    {on_any_machine<kvm_tracepoints>, {decode_kvm_event}},                            // kvm
    {no_tracepoints, {}},                                                             // xen
    {no_tracepoints, {decode_present_probe}},                                         // frames
    {no_tracepoints, {}},                                                             // profiles
    {on_any_machine<wait_tracepoints>, {decode_disk_event, decode_memory_event, decode_stop_event}},
});

template <class... Kinds>
bool is_one_of(const Note& note) {
    return (std::holds_alternative<Kinds>(note) || ...);
}

// Markers come only from other tools' files, and have no channel.
std::vector<Decoder> all_decoders() {
    std::vector<Decoder> decoders;
    for (const ChannelEvents& channel : kChannelEvents.values) {
        std::ranges::remove_copy(channel.decoders, std::back_inserter(decoders), nullptr);
    }
    decoders.push_back(decode_marker);
    return decoders;
}

class EventTee final : public EventSink {
public:
    EventTee(EventSink& first, EventSink& second) : first_(first), second_(second) {}

    void advance(Timestamp time) override {
        first_.advance(time);
        second_.advance(time);
    }
    void begin_record(Timestamp stamp) override {
        first_.begin_record(stamp);
        second_.begin_record(stamp);
    }
    void push(const Switch& event) override { pass_on(event); }
    void push(const Wakeup& event) override { pass_on(event); }
    void push(const Interrupt& event) override { pass_on(event); }
    [[nodiscard]] bool wants_look_ahead() const override { return false; }
    void look_ahead(std::span<const ComingSwitch> /*switches*/) const override {}

private:
    void take(EventPointer event) override {
        std::visit([this](const auto* pointed) { pass_on(*pointed); }, event);
    }

    template <class Event>
    void pass_on(const Event& event) {
        first_.push(event);
        second_.push(event);
    }

    EventSink& first_;
    EventSink& second_;
};

}  // namespace

std::vector<TracepointGroup> tracepoints_of(ChannelKind channel, std::span<const GpuDevice> gpus) {
    return kChannelEvents[channel].tracepoints(gpus);
}

Decoders::Decoders(const TimelineOptions& options, EventSink* listener)
    : timeline_(options),
      tee_(listener != nullptr ? std::make_unique<EventTee>(*listener, timeline_) : nullptr),
      tracepoints_(sink_, all_decoders()),
      records_(sink_, clock_, tracepoints_,
               [this](Timestamp time, Bytes raw) { take_note(time, raw); }) {}

Result<> Decoders::add(const EventDescription& event) {
    records_.add_event(event.attributes, event.ids);
    if (!event.ids.empty()) {
        records_.name_event(event.ids.front(), event.name);
    }
    if (event.format) {
        records_.add_format(TRY(parse_format(*event.format)));
    }
    return {};
}

void Decoders::add_late(const TracepointOpened& opened) {
    constexpr std::size_t kMostLate = 1024;
    ByteReader reader{opened.format};
    const std::optional<TracepointFormat> format = take_format(reader);
    if (!format || ++late_count_ > kMostLate) {
        sink_.push(Counted{Counter::malformed});
        return;
    }
    records_.add_event(tracepoint_attributes(format->id), opened.ids);
    records_.add_format(*format);
}

void Decoders::take_note(Timestamp time, Bytes raw) {
    clock_.advance(time);
    const auto note = decode_note(clock_.now(), raw);
    if (!note) {
        sink_.push(Counted{Counter::malformed});
        return;
    }
    apply(*note);
}

void Decoders::apply(const Note& note) {
    constexpr std::size_t kLongestPreamble = 1 << 13;
    if (std::holds_alternative<WindowClosed>(note)) {
        saw_end_ = true;
    } else if (std::holds_alternative<InPidNamespace>(note)) {
        tracepoints_.ids().enter_namespace();
    } else if (const auto* coverage = std::get_if<Coverage>(&note)) {
        records_.expect(*coverage);
    } else if (const auto* opened = std::get_if<TracepointOpened>(&note)) {
        add_late(*opened);
    }
    if (is_one_of<CpuListed, GroupingChosen, InPidNamespace, TracepointOpened>(note) &&
        preamble_.size() < kLongestPreamble) {
        preamble_.push_back(note);
    }
    std::visit([this](const auto& event) { sink_.push(event); }, note);
}

}  // namespace ringside
