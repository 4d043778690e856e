// Perfetto's own format. This file has the tracks, and hands the scheduler's events and the samples
// to their writers.
#include <functional>
#include <map>

#include "base/text.h"
#include "report/export/export.h"
#include "report/export/pftrace_samples.h"
#include "report/export/pftrace_sched.h"
#include "report/export/timeline_tracks.h"

namespace ringside {
namespace pftrace {
namespace {

void add_annotation(Message<TrackEvent>& event, const SliceArgument& argument) {
    if (std::holds_alternative<std::monostate>(argument.value)) {
        return;
    }
    Message<DebugAnnotation> annotation{event, TrackEvent::debug_annotations};
    annotation.add_string(DebugAnnotation::name, std::string{argument.name});
    if (const auto* whole = std::get_if<std::int64_t>(&argument.value)) {
        annotation.add_int64(DebugAnnotation::int_value, *whole);
    } else if (const auto* time = std::get_if<Duration>(&argument.value)) {
        annotation.add_double(DebugAnnotation::double_value,
                              static_cast<double>(time->count()) / 1000);
    } else if (const auto* text = std::get_if<std::string_view>(&argument.value)) {
        annotation.add_string(DebugAnnotation::string_value, valid_utf8(*text));
    }
}

class TrackEvents final : public TrackWriter {
public:
    TrackEvents(const Model& model, Packets& packets, Tasks& tasks)
        : model_(model), packets_(packets), tasks_(tasks) {}

    TrackId add_track(const TrackSpec& track, Timestamp time) override {
        const TrackId parent = is_process(track.process) ? track_of_process(track.process, time)
                                                         : track_of_group(track.group, time);
        return describe(time, [&](Message<TrackDescriptor>& descriptor) {
            descriptor.add_string(TrackDescriptor::name, valid_utf8(track.name));
            descriptor.add_uint64(TrackDescriptor::parent_uuid, number(parent));
            if (!track.unit.empty()) {
                Message<CounterDescriptor>{descriptor, TrackDescriptor::counter}.add_string(
                    CounterDescriptor::unit_name, std::string{track.unit});
            }
        });
    }

    void write_slice(TrackId track, const Slice& slice, SliceArguments arguments) override {
        const TrackEventType type =
            slice.is_instant ? TrackEventType::instant : TrackEventType::slice_begin;
        write(track, slice.interval.start, type, [&](Message<TrackEvent>& event) {
            event.add_string(TrackEvent::categories, std::string{slice.category});
            event.add_string(TrackEvent::name, valid_utf8(slice.name));
            for (const SliceArgument& argument : arguments) {
                add_annotation(event, argument);
            }
        });
        if (!slice.is_instant) {
            write(track, slice.interval.start + slice.interval.length(), TrackEventType::slice_end,
                  [](Message<TrackEvent>& /*event*/) {});
        }
    }

    void write_value(TrackId track, Timestamp time, double value) override {
        write(track, time, TrackEventType::counter, [value](Message<TrackEvent>& event) {
            event.add_double(TrackEvent::double_counter_value, value);
        });
    }

private:
    TrackId describe(Timestamp time, const std::function<void(Message<TrackDescriptor>&)>& fill) {
        const TrackId track{++tracks_};
        packets_.add(Sequence::main, time, [&](Message<TracePacket>& packet) {
            Message<TrackDescriptor> descriptor{packet, TracePacket::track_descriptor};
            descriptor.add_uint64(TrackDescriptor::uuid, number(track));
            fill(descriptor);
        });
        return track;
    }

    TrackId track_of_group(TrackGroup group, Timestamp time) {
        const auto [entry, is_new] = groups_.try_emplace(group);
        if (is_new) {
            entry->second = describe(time, [&](Message<TrackDescriptor>& descriptor) {
                descriptor.add_string(TrackDescriptor::name,
                                      std::string{name_of_group(group, model_.xen.is_present())});
            });
        }
        return entry->second;
    }

    TrackId track_of_process(Pid pid, Timestamp time) {
        const auto [entry, is_new] = processes_.try_emplace(pid);
        if (!is_new) {
            return entry->second;
        }
        if (const ThreadIndex main = model_.threads.find(main_thread_of(pid)); main != kNoThread) {
            tasks_.introduce(main, time);
        }
        entry->second = describe(time, [pid](Message<TrackDescriptor>& descriptor) {
            Message<ProcessDescriptor>{descriptor, TrackDescriptor::process}.add_int32(
                ProcessDescriptor::pid, number(pid));
        });
        return entry->second;
    }

    void write(TrackId track, Timestamp time, TrackEventType type,
               const std::function<void(Message<TrackEvent>&)>& fill) {
        packets_.add(Sequence::main, time, [&](Message<TracePacket>& packet) {
            Message<TrackEvent> event{packet, TracePacket::track_event};
            event.add_enum(TrackEvent::type, number(type));
            event.add_uint64(TrackEvent::track_uuid, number(track));
            fill(event);
        });
    }

    const Model& model_;
    Packets& packets_;
    Tasks& tasks_;
    std::uint32_t tracks_ = 0;
    std::map<TrackGroup, TrackId> groups_;
    std::map<Pid, TrackId> processes_;
};

class NativeExport final : public Export {
public:
    NativeExport(Timeline& timeline, Writer write)
        : model_(timeline.model()),
          packets_(std::move(write)),
          tracks_(timeline, events_),
          subscriptions_{timeline.on_state_end(std::bind_front(&NativeExport::state_ended, this)),
                         timeline.on_wakeup_event(std::bind_front(&Sched::woke, &sched_)),
                         timeline.on_sample(std::bind_front(&Samples::add, &samples_))} {}

    Result<> finish() override {
        const Interval window = model_.window.elapsed();
        for (const ThreadIndex index : threads_with_open_spans(model_)) {
            state_ended(index, window.end);
        }
        sched_.finish();
        samples_.finish();
        tracks_.finish();
        // With nothing else in it, the file is still a trace.
        packets_.add(Sequence::main, window.start, [](Message<TracePacket>& /*packet*/) {});
        packets_.flush();
        return {};
    }

private:
    void state_ended(ThreadIndex index, Timestamp end) {
        const Thread& thread = model_.threads[index];
        if (thread.host == sched_.host()) {
            sched_.state_ended(index, end);
        } else if (const auto span = span_until(model_, thread, end);
                   span && span->is_run && is_valid(thread.cpu)) {
            tracks_.write_run(thread, span->interval);
        }
    }

    const Model& model_;
    Packets packets_;
    Tasks tasks_{model_, packets_};
    Sched sched_{model_, packets_, tasks_};
    Samples samples_{model_, packets_, tasks_};
    TrackEvents events_{model_, packets_, tasks_};
    TimelineTracks tracks_;
    std::vector<Subscription> subscriptions_;
};

}  // namespace
}  // namespace pftrace

std::unique_ptr<Export> start_pftrace_export(Timeline& timeline, ExportRequest request) {
    return std::make_unique<pftrace::NativeExport>(timeline, std::move(request.write));
}

}  // namespace ringside
