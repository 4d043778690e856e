#include "perf/decode/scheduler_decoder.h"

namespace ringside {
namespace {

// The bits of `prev_state` have moved between releases, so they are taken from the print format.
// It names each way to sleep. A bit that it does not name marks a preemption.
class StateBits {
public:
    explicit StateBits(const std::vector<NamedFlag>& flags) {
        if (flags.empty()) {
            return;
        }
        asleep_ = 0;
        dead_ = 0;
        for (const NamedFlag& flag : flags) {
            asleep_ |= flag.value;
            uninterruptible_ = flag.name == "D" ? flag.value : uninterruptible_;
            stopped_ = flag.name == "T" ? flag.value : stopped_;
            traced_ = flag.name == "t" ? flag.value : traced_;
            dead_ |= flag.name == "X" || flag.name == "Z" || flag.name == "x" ? flag.value : 0;
        }
    }

    [[nodiscard]] Departure departure(std::uint64_t state) const {
        if ((state & asleep_) == 0) {
            return Departure::runnable;
        }
        return (state & dead_) != 0 ? Departure::dead : Departure::asleep;
    }

    [[nodiscard]] bool is_uninterruptible(std::uint64_t state) const {
        return (state & asleep_) == uninterruptible_;
    }

    [[nodiscard]] Stop stop(std::uint64_t state) const {
        if ((state & traced_) != 0) {
            return Stop::debugger;
        }
        return (state & stopped_) != 0 ? Stop::signal : Stop::none;
    }

private:
    std::uint64_t uninterruptible_ = 0x02;
    std::uint64_t stopped_ = 0x04;
    std::uint64_t traced_ = 0x08;
    std::uint64_t asleep_ = 0xFF;
    std::uint64_t dead_ = 0x30;
};

std::int32_t read_id(const Field& field, Bytes raw) {
    return static_cast<std::int32_t>(field.number(raw));
}

TraceHandler bind_switch(Binding& binding) {
    const Field previous_id = binding.required("prev_pid");
    const Field state = binding.required("prev_state");
    const Field next_id = binding.required("next_pid");
    binding.sink.push(Coverage{.switches = binding.missing().empty()});
    return
        [=, &sink = binding.sink, &ids = binding.ids, previous_name = binding.optional("prev_comm"),
         next_name = binding.optional("next_comm"),
         bits = StateBits{binding.format.flags}](const TraceRecord& record) {
            const std::uint64_t bits_of_state = state.number(record.raw);
            const Departure departure = bits.departure(bits_of_state);
            sink.push(Switch{.time = record.time,
                             .cpu = record.cpu,
                             .previous = record.current,
                             .departure = departure,
                             .next = ids.mentioned(read_id(next_id, record.raw)),
                             .previous_name = previous_name.padded_text(record.raw),
                             .next_name = next_name.padded_text(record.raw),
                             .is_uninterruptible = bits.is_uninterruptible(bits_of_state),
                             .stop = bits.stop(bits_of_state)});
            if (departure == Departure::dead) {
                ids.forget(read_id(previous_id, record.raw));
            }
        };
}

TraceHandler bind_wakeup(Binding& binding) {
    const Field id = binding.required("pid");
    const Field target = binding.optional("target_cpu");
    const bool covers_sleepers = binding.format.name != "sched_wakeup_new";
    binding.sink.push(Coverage{.waits = covers_sleepers && binding.missing().empty()});
    return [=, &sink = binding.sink, &ids = binding.ids, name = binding.optional("comm"),
            flags = binding.optional("common_flags")](const TraceRecord& record) {
        const CpuId cpu = target.size == 0 ? kNoCpu : CpuId{read_id(target, record.raw)};
        sink.push(Wakeup{record.time, ids.mentioned(read_id(id, record.raw)), cpu,
                         name.padded_text(record.raw), record.cpu, record.current,
                         is_in_interrupt(flags, record.raw),
                         (flags.number(record.raw) & kInHardInterrupt) != 0});
    };
}

TraceHandler bind_migration(Binding& binding) {
    const Field id = binding.required("pid");
    const Field target = binding.required("dest_cpu");
    binding.sink.push(Coverage{.migrations = binding.missing().empty()});
    return [=, &sink = binding.sink, &ids = binding.ids](const TraceRecord& record) {
        sink.push(Migration{record.time, ids.mentioned(read_id(id, record.raw)),
                            CpuId{read_id(target, record.raw)}});
    };
}

}  // namespace

TraceHandler decode_scheduler_event(Binding& binding) {
    const std::string& name = binding.format.name;
    if (name == "sched_switch") {
        return bind_switch(binding);
    }
    if (name == "sched_waking" || name == "sched_wakeup" || name == "sched_wakeup_new") {
        return bind_wakeup(binding);
    }
    return name == "sched_migrate_task" ? bind_migration(binding) : TraceHandler{};
}

}  // namespace ringside
