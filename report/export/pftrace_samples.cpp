#include "report/export/pftrace_samples.h"

#include <algorithm>

#include "base/text.h"

namespace ringside::pftrace {
namespace {

constexpr std::size_t kMostHeldSamples = 1 << 20;
constexpr std::size_t kMostInternedFrames = 1 << 21;

CpuMode cpu_mode_of(Mode mode) {
    switch (mode) {
        case Mode::user:
            return CpuMode::user;
        case Mode::kernel:
            return CpuMode::kernel;
        case Mode::hypervisor:
            return CpuMode::hypervisor;
        case Mode::guest_user:
            return CpuMode::guest_user;
        case Mode::guest_kernel:
            return CpuMode::guest_kernel;
        default:
            return CpuMode::unknown;
    }
}

// Perfetto puts a slash before it.
std::string mapping_path_of(const CodeId& code) {
    constexpr auto kStandIns =
        names_of<CodeKind>({"", kUnmapped, "[kernel]", "[guest kernel]", "[guest user]"});
    if (code.kind != CodeKind::file) {
        return std::string{kStandIns[code.kind]};
    }
    return code.path.substr(code.path.starts_with('/') ? 1 : 0);
}

void intern_text(Message<InternedData>& news, InternedData table, std::uint64_t id,
                 std::string_view text) {
    Message<InternedString> entry{news, table};
    entry.add_uint64(InternedString::iid, id);
    entry.add_bytes(InternedString::str, valid_utf8(text));
}

std::chrono::microseconds whole_microseconds(Timestamp time) {
    return std::chrono::floor<std::chrono::microseconds>(time.time_since_epoch());
}

void write_sample_clock(Message<TracePacket>& packet, std::chrono::microseconds now) {
    Message<ClockSnapshot> snapshot{packet, TracePacket::clock_snapshot};
    {
        Message<Clock> boot{snapshot, ClockSnapshot::clocks};
        boot.add_uint32(Clock::clock_id, kBootClock);
        boot.add_int64(Clock::timestamp, Duration{now}.count());
    }
    Message<Clock> own{snapshot, ClockSnapshot::clocks};
    own.add_uint32(Clock::clock_id, kOwnClock);
    own.add_int64(Clock::timestamp, now.count());
    own.add_bool(Clock::is_incremental, true);
    own.add_int64(Clock::unit_multiplier_ns, Duration{1us}.count());
}

}  // namespace

// Where a thread's stacks are unwound, those stand for its samples, which have no callers.
void Samples::add(ThreadIndex index, const Sample& sample, SampleKey key) {
    if (key.is_unwound_apart) {
        return;
    }
    Task task{Pid{0}, kIdleTid};
    if (index != kNoThread) {
        tasks_.introduce(index, sample.time);
        const Thread& thread = model_.threads[index];
        task = {thread.pid == kNoPid ? Pid{number(thread.tid)} : thread.pid, thread.tid};
    } else if (sample.task.tid != kIdleTid) {
        task = {Pid{kTidLimit}, tasks_.introduce_stand_in(
                                    is_valid(sample.cpu) ? sample.cpu : CpuId{}, sample.time)};
    }
    held_.push_back({sample.time, model_.profile.table().stacks.handle_of(key.stack), task,
                     sample.cpu, sample.true_mode(), key.profile});
    if (held_.size() >= kMostHeldSamples) {
        write_oldest(kMostHeldSamples / 4);
    }
}

void Samples::write_oldest(std::size_t count) {
    // Perfetto would mix the samples of several events in one flame graph.
    if (!profile_) {
        profile_ = main_profile_of(model_.sampler.events());
    }
    interned_.known_stacks.clear();  // Some may have got names since.
    std::ranges::stable_sort(held_, {}, &Held::time);
    for (; count > 0; --count) {
        if (held_.front().profile == profile_ || held_.front().profile == kUnwoundProfile) {
            write(held_.front());
        }
        held_.pop_front();
    }
}

std::uint64_t Samples::intern_mapping(const Code& code, Message<InternedData>& news) {
    const auto [entry, is_new] =
        interned_.mappings.try_emplace(mapping_path_of(code.id), interned_.mappings.size() + 1);
    const auto& [path, id] = *entry;
    if (is_new) {
        intern_text(news, InternedData::mapping_paths, id, path);
        Message<Mapping> mapping{news, InternedData::mappings};
        mapping.add_uint64(Mapping::iid, id);
        mapping.add_uint64(Mapping::path_string_ids, id);
    }
    return id;
}

// All places in one function are one frame.
std::uint64_t Samples::intern_frame(const Stack& stack, Message<InternedData>& news) {
    const StackTable& table = model_.profile.table();
    const std::uint64_t mapping = intern_mapping(table.codes[stack.code], news);
    const auto [entry, is_new] =
        interned_.frames.try_emplace({mapping, table.name_of(stack)}, interned_.frames.size() + 1);
    const std::uint64_t id = entry->second;
    if (is_new) {
        intern_text(news, InternedData::function_names, id, entry->first.second);
        Message<Frame> frame{news, InternedData::frames};
        frame.add_uint64(Frame::iid, id);
        frame.add_uint64(Frame::function_name_id, id);
        frame.add_uint64(Frame::mapping_id, mapping);
        frame.add_uint64(Frame::rel_pc, stack.place);
    }
    return id;
}

std::uint64_t Samples::intern_callstack(const Held& sample, Message<InternedData>& news) {
    const auto& stacks = model_.profile.table().stacks;
    const StackIndex innermost =
        stacks.contains(sample.stack) ? sample.stack.index : StackTable::folded(sample.mode);
    std::uint64_t& known = interned_.known_stacks[stacks.handle_of(innermost)];
    if (known != 0) {
        return known;
    }
    std::vector<std::uint64_t> frames;
    for (StackIndex at = innermost; at != kNoStack; at = stacks[at].caller) {
        frames.push_back(intern_frame(stacks[at], news));
    }
    std::ranges::reverse(frames);
    const auto [entry, is_new] =
        interned_.callstacks.try_emplace(frames, interned_.callstacks.size() + 1);
    known = entry->second;
    if (is_new) {
        interned_.size += frames.size();
        Message<Callstack> callstack{news, InternedData::callstacks};
        callstack.add_uint64(Callstack::iid, known);
        for (const std::uint64_t frame : frames) {
            callstack.add_uint64(Callstack::frame_ids, frame);
        }
    }
    return known;
}

// Each sample's time is given in microseconds since the one before, which halves their size.
void Samples::start_anew(Timestamp time) {
    interned_ = {};
    clock_ = std::max(clock_, whole_microseconds(time));
    packets_.add(Sequence::samples, std::nullopt, [this](Message<TracePacket>& packet) {
        packet.add_uint32(TracePacket::sequence_flags, kIncrementalStateCleared);
        write_sample_clock(packet, clock_);
        Message<TracePacketDefaults> defaults{packet, TracePacket::trace_packet_defaults};
        defaults.add_uint32(TracePacketDefaults::timestamp_clock_id, kOwnClock);
        // Perfetto draws a counter of this name for each CPU, which would be zero.
        Message<PerfSampleDefaults> sampling{defaults, TracePacketDefaults::perf_sample_defaults};
        Message<Timebase>{sampling, PerfSampleDefaults::timebase}.add_string(
            Timebase::name, valid_utf8(name_of_event()) + " (not counted)");
    });
}

std::string Samples::name_of_event() const {
    const std::vector<SampledEvent>& events = model_.sampler.events();
    const std::size_t place = number(profile_.value_or(ProfileIndex{}));
    return place < events.size() ? events[place].name : SampledEvent{}.name;
}

void Samples::write(const Held& sample) {
    if (interned_.size == 0 || interned_.size >= kMostInternedFrames) {
        start_anew(sample.time);
    }
    const auto step = std::max(whole_microseconds(sample.time) - clock_, 0us);
    clock_ += step;
    std::string news;
    Message<InternedData> builder{news};
    const std::uint64_t callstack = intern_callstack(sample, builder);
    packets_.add(Sequence::samples, std::nullopt, [&](Message<TracePacket>& packet) {
        packet.add_int64(TracePacket::timestamp, step.count());
        packet.add_uint32(TracePacket::sequence_flags, kNeedsIncrementalState);
        if (!news.empty()) {
            packet.add_message(TracePacket::interned_data, news);
        }
        Message<PerfSample> fields{packet, TracePacket::perf_sample};
        if (is_valid(sample.cpu)) {
            fields.add_int32(PerfSample::cpu, number(sample.cpu));
        }
        fields.add_int32(PerfSample::pid, number(sample.task.pid));
        fields.add_int32(PerfSample::tid, number(sample.task.tid));
        fields.add_uint64(PerfSample::callstack_iid, callstack);
        fields.add_enum(PerfSample::cpu_mode, number(cpu_mode_of(sample.mode)));
    });
}

}  // namespace ringside::pftrace
