// Keeps the clock of a stream of records. For other tools' files, which do not say so
// themselves, it also works out the window, the CPUs, and where records are missing.
#pragma once

#include <cstdint>
#include <vector>

#include "perf/records/record.h"
#include "timeline/events/event_sink.h"

namespace ringside {

class StreamClock {
public:
    explicit StreamClock(EventSink& sink) : sink_(sink) {}

    // The stream is ringside's own, and its notes tell all that is otherwise inferred.
    void trust_notes() { has_notes_ = true; }
    [[nodiscard]] bool has_notes() const { return has_notes_; }

    // The buffers overwrote their oldest records, so nothing is known of a CPU before its first.
    void expect_overwriting() { overwrites_ = true; }
    // The file says that they did.
    void report_overrun() { has_overrun_ = true; }

    [[nodiscard]] Timestamp now() const { return now_; }

    void advance(Timestamp time) {
        now_ = std::max(now_, time);
        sink_.advance(time);
    }

    // Counts a record that measures something, and moves on to it. A straggler's time is moved to
    // the present.
    [[gnu::always_inline]] void begin_record(Origin& origin) {
        if (origin.time < now_) {
            sink_.push(Counted{Counter::late});
        }
        sink_.begin_record(origin.time);
        now_ = std::max(now_, origin.time);
        origin.time = now_;
        if (!has_notes_) {
            note_cpu(origin.cpu);
        }
    }

    // Each CPU has one buffer for all events, so all were lost from its last record until `end`.
    void report_loss(CpuId cpu, Timestamp end, std::uint64_t count);

    // The file was cut, so nothing is known of a CPU after its last record.
    void report_cut();

private:
    void note_cpu(CpuId cpu) {
        const auto position = static_cast<std::size_t>(number(cpu));
        if (position < last_seen_.size() && last_seen_[position] != kNever) {
            last_seen_[position] = now_;
        } else {
            add_cpu(cpu);
        }
    }
    void add_cpu(CpuId cpu);

    EventSink& sink_;
    Timestamp now_ = kTimeZero;
    std::vector<Timestamp> last_seen_;  // By CPU; kNever if there has been no record.
    bool has_notes_ = false;
    bool overwrites_ = false;
    bool has_overrun_ = false;
};

}  // namespace ringside
