#include "sources/presents/wire_reader.h"

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr std::size_t kMostThreads = 4096;

// The last number of NSpid is the id that the thread knows itself by.
std::optional<std::int32_t> innermost_id(Pid pid, int tid) {
    const std::string status =
        read_file(fmt::format("/proc/{}/task/{}/status", number(pid), tid)).value_or("");
    for (const std::string_view line : split(status, '\n')) {
        if (line.starts_with("NSpid:")) {
            return parse_number<std::int32_t>(split(line, '\t').back());
        }
    }
    return std::nullopt;
}

Tid find_thread(Pid pid, std::int32_t own_tid) {
    for (const int tid : numbered_entries(fmt::format("/proc/{}/task", number(pid)))) {
        if (innermost_id(pid, tid) == own_tid) {
            return Tid{tid};
        }
    }
    return kNoTid;
}

bool is_known(WireSource source) {
    return source == WireSource::layer || source == WireSource::shim ||
           source == WireSource::program;
}

}  // namespace

// kNoTid for a thread in another pid namespace that has exited before it could be looked up.
Tid WireReader::thread_of(std::int32_t own_tid) {
    const std::int32_t own_pid = wire().pid;
    if (own_tid == own_pid) {
        return main_thread_of(pid_);
    }
    if (own_pid == number(pid_)) {
        return is_thread(Tid{own_tid}) ? Tid{own_tid} : kNoTid;
    }
    if (threads_.size() == kMostThreads) {
        threads_.clear();
    }
    const auto [thread, is_new] = threads_.try_emplace(own_tid);
    if (is_new) {
        thread->second = find_thread(pid_, own_tid);
    }
    return thread->second;
}

// False if the slot does not hold the next event, whole.
bool WireReader::read_slot(Notes& notes) {
    const WireSlot& slot = wire().slots[next_ % Wire::kSlotCount];
    const bool was_ready = slot.sequence.load(std::memory_order_acquire) == next_ + 1;
    const Timestamp at = timestamp_from(static_cast<std::uint64_t>(slot.nanoseconds.load()) -
                                        static_cast<std::uint64_t>(clock_offset_.count()));
    const std::uint64_t window = slot.window;
    const std::int32_t tid = slot.tid;
    const WireSource source = slot.source;
    const WireEvent event = slot.event;
    if (!was_ready || slot.sequence.load(std::memory_order_acquire) != next_ + 1) {
        return false;
    }
    if (at > monotonic_now() || !is_known(source)) {
        return true;
    }
    last_event_ = at;
    if (event == WireEvent::present) {
        notes.emplace_back(
            Present{at, {pid_, thread_of(tid)}, static_cast<FrameSource>(source), window});
    } else {
        notes.emplace_back(SurfaceEvent{at, pid_,
                                        event == WireEvent::surface_created
                                            ? SurfaceChange::created
                                            : SurfaceChange::destroyed});
    }
    return true;
}

// The writer goes on while the wire is read, so a reader that it has nearly caught up with moves
// on.
void WireReader::skip_overwritten(std::uint64_t end, Notes& notes) {
    constexpr std::uint64_t kSafeBacklog = Wire::kSlotCount * 7 / 8;
    if (end - next_ <= kSafeBacklog) {
        return;
    }
    const std::uint64_t lost = end > next_ ? end - next_ - kSafeBacklog : 0;
    const Timestamp now = monotonic_now();
    notes.emplace_back(GapBegan{now, kNoCpu, ChannelKind::frames, GapReason::lost, last_event_});
    notes.emplace_back(GapEnded{now, kNoCpu, ChannelKind::frames, lost});
    next_ = end > next_ ? end - kSafeBacklog : end;
}

bool WireReader::read(Notes& notes, bool is_last) {
    const std::uint64_t end = wire().taken.load(std::memory_order_relaxed);
    skip_overwritten(end, notes);
    for (; next_ != end; ++next_) {
        if (read_slot(notes)) {
            continue;
        }
        // If the same slot is unfinished next time too, its writer has been killed or stopped.
        if (!is_last && stuck_at_ != next_) {
            stuck_at_ = next_;
            return false;
        }
    }
    return true;
}

}  // namespace ringside
