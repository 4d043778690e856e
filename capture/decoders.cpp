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

}  // namespace

std::vector<TracepointGroup> tracepoints_of(ChannelKind channel, std::span<const GpuDevice> gpus) {
    return kChannelEvents[channel].tracepoints(gpus);
}

Decoders::Decoders(const TimelineOptions& options)
    : timeline_(options),
      tracepoints_(timeline_, all_decoders()),
      records_(timeline_, clock_, tracepoints_,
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
        timeline_.push(Counted{Counter::malformed});
        return;
    }
    records_.add_event(tracepoint_attributes(format->id), opened.ids);
    records_.add_format(*format);
}

void Decoders::take_note(Timestamp time, Bytes raw) {
    clock_.advance(time);
    const auto note = decode_note(clock_.now(), raw);
    if (!note) {
        timeline_.push(Counted{Counter::malformed});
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
    std::visit([this](const auto& event) { timeline_.push(event); }, note);
}

}  // namespace ringside
