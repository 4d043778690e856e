#include "report/export/pftrace_bundle.h"

#include <algorithm>
#include <functional>
#include <utility>

#include "base/text.h"

namespace ringside::pftrace {
namespace {

constexpr std::size_t kMostRowsInBundle = 4096;
constexpr std::size_t kMostEventBytes = 32 << 10;

// Priorities are not recorded. With none, Perfetto would draw every thread as a real-time one.
constexpr std::int32_t kDefaultPriority = 120;

// Of an event's common_flags.
constexpr std::int32_t kInHardInterrupt = 0x08;
constexpr std::int32_t kInSoftirq = 0x10;

void write_column(Message<CompactSched>& compact, CompactSched field, const auto& rows,
                  auto value_of) {
    protozero::packed_field_int64 column{compact, number(field)};
    for (const auto& row : rows) {
        column.add_element(std::invoke(value_of, row));
    }
}

// Each counts from the one before.
void write_times(Message<CompactSched>& compact, CompactSched field, const auto& rows) {
    Timestamp previous = kTimeZero;
    write_column(compact, field, rows, [&previous](const auto& row) {
        return (row.time - std::exchange(previous, row.time)).count();
    });
}

}  // namespace

std::int32_t Bundle::intern(std::string_view name) {
    if (const auto known = names_.find(name); known != names_.end()) {
        return known->second;
    }
    const auto index = static_cast<std::int32_t>(names_.size());
    names_.emplace(name, index);
    return index;
}

void Bundle::add_switch(Timestamp time, EndState previous, Tid next, std::string_view name) {
    switches_.push_back({time, number(next), intern(name), number(previous)});
    flush_if_full();
}

void Bundle::add_waking_by_interrupt(const Waking& waking, std::string_view name, bool is_hard) {
    wakings_.push_back({waking.time, number(waking.tid), intern(name),
                        is_hard ? kInHardInterrupt : kInSoftirq, number(waking.target)});
    flush_if_full();
}

void Bundle::add_waking(const Waking& waking, std::string_view name, Tid waker) {
    {
        Message<FtraceEventBundle> bundle{events_};
        Message<FtraceEvent> event{bundle, FtraceEventBundle::event};
        event.add_int64(FtraceEvent::timestamp, nanoseconds_of(waking.time));
        event.add_int32(FtraceEvent::pid, number(waker));
        Message<SchedWaking> fields{event, FtraceEvent::sched_waking};
        fields.add_string(SchedWaking::comm, valid_utf8(name));
        fields.add_int32(SchedWaking::pid, number(waking.tid));
        fields.add_int32(SchedWaking::prio, kDefaultPriority);
        fields.add_int32(SchedWaking::target_cpu, number(waking.target));
    }
    flush_if_full();
}

void Bundle::add_end_of_thread(Timestamp time, Tid tid) {
    {
        Message<FtraceEventBundle> bundle{events_};
        Message<FtraceEvent> event{bundle, FtraceEventBundle::event};
        event.add_int64(FtraceEvent::timestamp, nanoseconds_of(time));
        event.add_int32(FtraceEvent::pid, number(kIdleTid));
        Message<SchedProcessFree>{event, FtraceEvent::sched_process_free}.add_int32(
            SchedProcessFree::pid, number(tid));
    }
    flush_if_full();
}

void Bundle::write_compact(Message<FtraceEventBundle>& bundle) const {
    Message<CompactSched> compact{bundle, FtraceEventBundle::compact_sched};
    std::vector<std::string_view> table(names_.size());
    for (const auto& [name, index] : names_) {
        table[static_cast<std::size_t>(index)] = name;
    }
    for (const std::string_view name : table) {
        compact.add_string(CompactSched::intern_table, valid_utf8(name));
    }
    const auto priority = [](const Row& /*row*/) { return kDefaultPriority; };
    write_times(compact, CompactSched::switch_timestamp, switches_);
    write_column(compact, CompactSched::switch_prev_state, switches_, &Row::state_or_flags);
    write_column(compact, CompactSched::switch_next_pid, switches_, &Row::tid);
    write_column(compact, CompactSched::switch_next_prio, switches_, priority);
    write_column(compact, CompactSched::switch_next_comm_index, switches_, &Row::name);
    write_times(compact, CompactSched::waking_timestamp, wakings_);
    write_column(compact, CompactSched::waking_pid, wakings_, &Row::tid);
    write_column(compact, CompactSched::waking_target_cpu, wakings_, &Row::target);
    write_column(compact, CompactSched::waking_prio, wakings_, priority);
    write_column(compact, CompactSched::waking_comm_index, wakings_, &Row::name);
    write_column(compact, CompactSched::waking_common_flags, wakings_, &Row::state_or_flags);
}

void Bundle::flush_if_full() {
    if (switches_.size() + wakings_.size() >= kMostRowsInBundle ||
        events_.size() >= kMostEventBytes) {
        flush();
    }
}

void Bundle::flush() {
    if (names_.empty() && events_.empty()) {
        return;
    }
    std::ranges::stable_sort(wakings_, {}, &Row::time);
    Message<FtraceEventBundle> bundle{events_};
    bundle.add_int32(FtraceEventBundle::cpu, number(cpu_));
    write_compact(bundle);
    packets_.add(Sequence::main, std::nullopt, [this](Message<TracePacket>& packet) {
        packet.add_message(TracePacket::ftrace_events, events_);
    });
    names_.clear();
    switches_.clear();
    wakings_.clear();
    events_.clear();
}

}  // namespace ringside::pftrace
