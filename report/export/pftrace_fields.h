// The numbers of the fields that are written, under the names that Perfetto's .proto files in
// protos/perfetto/trace give them.
#pragma once

#include <cstdint>

namespace ringside::pftrace {

enum class Trace : std::uint32_t { packet = 1 };

enum class TracePacket : std::uint32_t {
    ftrace_events = 1,
    process_tree = 2,
    clock_snapshot = 6,
    timestamp = 8,
    trusted_packet_sequence_id = 10,
    track_event = 11,
    interned_data = 12,
    sequence_flags = 13,
    compressed_packets = 50,
    trace_packet_defaults = 59,
    track_descriptor = 60,
    perf_sample = 66,
};

enum class TracePacketDefaults : std::uint32_t {
    perf_sample_defaults = 12,
    timestamp_clock_id = 58,
};

enum class ClockSnapshot : std::uint32_t { clocks = 1 };
enum class Clock : std::uint32_t { clock_id = 1, timestamp, is_incremental, unit_multiplier_ns };

// The first is the clock of every time that names none. The second is a sequence's own.
inline constexpr std::uint32_t kBootClock = 6;
inline constexpr std::uint32_t kOwnClock = 64;

// ---- ftrace/

enum class FtraceEventBundle : std::uint32_t { cpu = 1, event = 2, compact_sched = 4 };

enum class CompactSched : std::uint32_t {
    switch_timestamp = 1,
    switch_prev_state = 2,
    switch_next_pid = 3,
    switch_next_prio = 4,
    intern_table = 5,
    switch_next_comm_index = 6,
    waking_timestamp = 7,
    waking_pid = 8,
    waking_target_cpu = 9,
    waking_prio = 10,
    waking_comm_index = 11,
    waking_common_flags = 12,
};

enum class FtraceEvent : std::uint32_t {
    timestamp = 1,
    pid = 2,
    sched_waking = 20,
    sched_process_free = 240,
};

enum class SchedWaking : std::uint32_t { comm = 1, pid = 2, prio = 3, target_cpu = 5 };
enum class SchedProcessFree : std::uint32_t { pid = 2 };

// ---- ps/

enum class ProcessTree : std::uint32_t { processes = 1, threads = 2 };
enum class TreeProcess : std::uint32_t { pid = 1, cmdline = 3 };
enum class TreeThread : std::uint32_t { tid = 1, name = 2, tgid = 3 };

// ---- track_event/

enum class TrackDescriptor : std::uint32_t {
    uuid = 1,
    name = 2,
    process = 3,
    parent_uuid = 5,
    counter = 8,
};

enum class ProcessDescriptor : std::uint32_t { pid = 1 };
enum class CounterDescriptor : std::uint32_t { unit_name = 6 };

enum class TrackEvent : std::uint32_t {
    debug_annotations = 4,
    type = 9,
    track_uuid = 11,
    categories = 22,
    name = 23,
    double_counter_value = 44,
};

enum class TrackEventType : std::int32_t { slice_begin = 1, slice_end, instant, counter };

enum class DebugAnnotation : std::uint32_t {
    int_value = 4,
    double_value = 5,
    string_value = 6,
    name = 10,
};

// ---- profiling/ and interned_data/

enum class PerfSample : std::uint32_t { cpu = 1, pid, tid, callstack_iid, cpu_mode };

enum class PerfSampleDefaults : std::uint32_t { timebase = 1 };
enum class Timebase : std::uint32_t { name = 10 };

enum class CpuMode : std::int32_t { unknown, kernel, user, hypervisor, guest_kernel, guest_user };

enum class InternedData : std::uint32_t {
    function_names = 5,
    frames = 6,
    callstacks = 7,
    mapping_paths = 17,
    mappings = 19,
};

enum class InternedString : std::uint32_t { iid = 1, str = 2 };
enum class Mapping : std::uint32_t { iid = 1, path_string_ids = 7 };
enum class Frame : std::uint32_t { iid = 1, function_name_id, mapping_id, rel_pc };
enum class Callstack : std::uint32_t { iid = 1, frame_ids = 2 };

// Of TracePacket::sequence_flags.
inline constexpr std::uint32_t kIncrementalStateCleared = 1;
inline constexpr std::uint32_t kNeedsIncrementalState = 2;

}  // namespace ringside::pftrace
