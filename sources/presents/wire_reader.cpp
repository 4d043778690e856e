#include "sources/presents/wire_reader.h"

#include <bit>
#include <cmath>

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

void tell_of_wire_loss(Timestamp since, std::uint64_t slots, Notes& notes) {
    const Timestamp now = monotonic_now();
    notes.emplace_back(GapBegan{now, kNoCpu, ChannelKind::frames, GapReason::lost, since});
    notes.emplace_back(GapEnded{now, kNoCpu, ChannelKind::frames, slots});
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

Timestamp WireReader::time_of(std::uint64_t nanoseconds) const {
    return timestamp_from(nanoseconds - static_cast<std::uint64_t>(clock_offset_.count()));
}

void WireReader::add_to_name(const Entry& entry) {
    if (entry.event == WireEvent::name) {
        name_.clear();
    } else if (name_.empty() || name_.size() >= kLongestWireName) {
        return;
    }
    name_ += c_string_in(std::as_bytes(std::span{entry.words}));
}

std::optional<Note> WireReader::note_of(const Entry& entry, const std::string& name) {
    const Timestamp at = time_of(entry.words[0]);
    const Interval ended{std::min(time_of(entry.words[1]), at), at};
    const auto value = std::bit_cast<double>(entry.words[1]);
    switch (entry.event) {
        case WireEvent::present:
            return Present{at,
                           {pid_, thread_of(entry.tid)},
                           static_cast<FrameSource>(entry.source),
                           entry.words[1]};
        case WireEvent::surface_created:
            return SurfaceEvent{at, pid_, SurfaceChange::created};
        case WireEvent::surface_destroyed:
            return SurfaceEvent{at, pid_, SurfaceChange::destroyed};
        case WireEvent::pipeline_build:
            return PipelineBuilt{ended, {pid_, thread_of(entry.tid)}};
        case WireEvent::zone:
            if (!name.empty()) {
                return ZoneEnded{ended, {pid_, thread_of(entry.tid)}, name};
            }
            break;
        case WireEvent::plot:
            if (!name.empty() && std::abs(value) < ValuePlotted::kTooLarge) {
                return ValuePlotted{at, name, value};
            }
            break;
        case WireEvent::graphics:
            if (!name.empty() && entry.words[1] < kCountOf<GraphicsTrait>) {
                return GraphicsDescribed{pid_, static_cast<GraphicsTrait>(entry.words[1]), name};
            }
            break;
        default:
            break;
    }
    return std::nullopt;
}

// False if the slot does not hold the next event, whole.
bool WireReader::read_slot(Notes& notes) {
    const WireSlot& slot = slots()[next_ % slots().size()];
    const bool was_ready = slot.sequence.load(std::memory_order_acquire) == next_ + 1;
    const Entry entry{{static_cast<std::uint64_t>(slot.nanoseconds.load()), slot.window},
                      slot.tid,
                      slot.source,
                      slot.event};
    if (!was_ready || slot.sequence.load(std::memory_order_acquire) != next_ + 1) {
        return false;
    }
    if (entry.event == WireEvent::name || entry.event == WireEvent::more_name) {
        add_to_name(entry);
        return true;
    }
    const std::string name = std::exchange(name_, {});
    const Timestamp at = time_of(entry.words[0]);
    if (at > monotonic_now() || !is_known(entry.source)) {
        return true;
    }
    last_event_ = at;
    if (auto note = note_of(entry, name)) {
        notes.push_back(std::move(*note));
    }
    return true;
}

// The writer goes on while the wire is read, so a reader that it has nearly caught up with moves
// on.
void WireReader::skip_overwritten(std::uint64_t end, Notes& notes) {
    const std::uint64_t safe_backlog = slots().size() * 7 / 8;
    if (end - next_ <= safe_backlog) {
        return;
    }
    const std::uint64_t lost = end > next_ ? end - next_ - safe_backlog : 0;
    tell_of_wire_loss(last_event_, lost, notes);
    next_ = end > next_ ? end - safe_backlog : end;
    name_.clear();
}

bool WireReader::read(Notes& notes, bool is_last) {
    const std::uint64_t end = wire().taken.load(std::memory_order_relaxed);
    skip_overwritten(end, notes);
    const Timestamp since = last_event_;
    std::uint64_t overtaken = 0;  // Slots that the writer has filled anew during this call.
    for (; next_ != end; ++next_) {
        if (read_slot(notes)) {
            continue;
        }
        // If the same slot is unfinished next time too, its writer has been killed or stopped.
        if (wire().taken.load(std::memory_order_relaxed) - next_ > slots().size()) {
            ++overtaken;
        } else if (!is_last && stuck_at_ != next_) {
            stuck_at_ = next_;
            break;
        }
        name_.clear();
    }
    if (overtaken > 0) {
        tell_of_wire_loss(since, overtaken, notes);
    }
    return next_ == end;
}

}  // namespace ringside
