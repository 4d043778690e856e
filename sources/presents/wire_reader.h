// ringside's side of one process's wire. The writer is another program, so nothing is trusted.
#pragma once

#include <map>
#include <optional>
#include <vector>

#include "base/system/mapping.h"
#include "inject/wire.h"
#include "timeline/events/note.h"

namespace ringside {

class WireReader {
public:
    // `pid` is the writer's, as ringside knows it.
    WireReader(Pid pid, Mapping memory, Duration clock_offset = {})
        : pid_(pid), memory_(std::move(memory)), clock_offset_(clock_offset) {}

    [[nodiscard]] Pid pid() const { return pid_; }
    [[nodiscard]] bool is_long() const { return slots().size() > Wire::kSlotCount; }

    // Adds what has been written since the last call. Unless this `is_last`, it stops once at a
    // slot whose writer is still at work, and then returns false.
    bool read(Notes& notes, bool is_last);

private:
    [[nodiscard]] const Wire& wire() const {
        return *reinterpret_cast<const Wire*>(memory_.memory().data());
    }

    [[nodiscard]] std::span<const WireSlot> slots() const {
        const std::span memory = memory_.memory().subspan(offsetof(Wire, slots));
        return {reinterpret_cast<const WireSlot*>(memory.data()), memory.size() / sizeof(WireSlot)};
    }

    // A slot's fields, once they are known to belong together.
    struct Entry {
        std::array<std::uint64_t, 2> words;  // The time and the window.
        std::int32_t tid;
        WireSource source;
        WireEvent event;
    };

    [[nodiscard]] Timestamp time_of(std::uint64_t nanoseconds) const;
    void add_to_name(const Entry& entry);
    [[nodiscard]] std::optional<Note> note_of(const Entry& entry, const std::string& name);
    void skip_overwritten(std::uint64_t end, Notes& notes);
    bool read_slot(Notes& notes);
    Tid thread_of(std::int32_t own_tid);

    Pid pid_;
    Mapping memory_;
    Duration clock_offset_;
    std::uint64_t next_ = 0;
    std::optional<std::uint64_t> stuck_at_;
    Timestamp last_event_ = kTimeZero;
    std::string name_;                     // For the next event. Empty unless it is whole so far.
    std::map<std::int32_t, Tid> threads_;  // By their ids inside the writer's pid namespace.
};

}  // namespace ringside
