#include "frames/frame_hub.h"

#include "base/files.h"

namespace ringside {
namespace {

constexpr Duration kWirePeriod = 50ms;
constexpr Duration kQuietWirePeriod = 200ms;

}  // namespace

void FrameHub::inject(const char* source, const std::string& file, const char* variable,
                      const std::string& entry, const char* usual) {
    // These lists have no way to escape their separators.
    if (!exists(file) ||
        entry.find_first_of(variable == std::string_view{"LD_PRELOAD"} ? ": " : ":") !=
            std::string::npos) {
        statuses_.emplace_back(
            SourceStatus{source, Availability::unavailable,
                         file + (exists(file) ? " has a space or a colon in its path; move ringside"
                                              : " is missing; install all of ringside")});
        return;
    }
    const std::string others = ringside::environment(variable).value_or(usual);
    environment_[variable] = others.empty() ? entry : entry + ":" + others;
    statuses_.emplace_back(SourceStatus{source});
}

Result<std::shared_ptr<FrameHub>> FrameHub::create(bool with_layer, bool with_shim) {
    // Sealed, so that no program can shrink it under another.
    UniqueFd fd{memfd_create(kWireName, MFD_CLOEXEC | MFD_ALLOW_SEALING)};
    if (!fd || ftruncate(fd.get(), sizeof(Wire)) != 0 ||
        fcntl(fd.get(), F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) != 0) {
        return fail_system(errno, "cannot make memory to share for frames");
    }
    Mapping mapping = TRY(Mapping::create(fd.get(), sizeof(Wire), PROT_READ));
    const std::string path =
        fmt::format("/proc/{}/fd/{}", link_target_name("/proc/self").value_or("self"), fd.get());
    auto hub = std::make_shared<FrameHub>(std::move(fd), std::move(mapping));
    hub->environment_[kWireVariable] = path;
    const std::string folder = helpers_folder();
    if (with_layer) {
        hub->environment_.emplace("RINGSIDE_LAYER", "1");
        hub->inject("layer", folder + "/libringside-layer.so", "XDG_DATA_DIRS", folder,
                    "/usr/local/share:/usr/share");
    }
    if (with_shim) {
        hub->inject("shim", folder + "/libringside-shim.so", "LD_PRELOAD",
                    folder + "/libringside-shim.so", "");
    }
    return hub;
}

// The writers are other programs, so nothing here is trusted.
FrameNotes FrameHub::poll(Timestamp now, bool is_last) {
    const Wire& wire = *reinterpret_cast<const Wire*>(mapping_.memory().data());
    const std::uint64_t end = wire.taken.load(std::memory_order_relaxed);
    FrameNotes notes;
    if (end - next_ > wire.slots.size()) {
        const std::uint64_t lost = end > next_ ? end - next_ - wire.slots.size() : 0;
        notes = {GapBegan{now, kNoCpu, ChannelKind::frames, GapReason::lost, polled_},
                 GapEnded{now, kNoCpu, ChannelKind::frames, lost}};
        next_ = end > next_ ? end - wire.slots.size() : end;
    }
    for (; next_ != end; ++next_) {
        const WireSlot& slot = wire.slots[next_ % wire.slots.size()];
        const bool was_ready = slot.sequence.load(std::memory_order_acquire) == next_ + 1;
        const Present present{timestamp_from(static_cast<std::uint64_t>(slot.nanoseconds.load())),
                              {Pid{slot.pid.load()}, Tid{slot.tid.load()}},
                              static_cast<FrameSource>(slot.source.load()),
                              slot.window.load()};
        if (was_ready && slot.sequence.load(std::memory_order_acquire) == next_ + 1) {
            if (present.source < FrameSource::count && present.at <= monotonic_now() &&
                is_process(present.task.pid) && is_thread(present.task.tid)) {
                notes.emplace_back(present);
            }
        } else if (std::exchange(stuck_at_, next_) != next_ && !is_last) {
            break;  // Its writer is still at it. If that holds next time too, it has been killed.
        }
    }
    polled_ = now;
    due_ = now + (end == 0 ? kQuietWirePeriod : kWirePeriod);
    return notes;
}

}  // namespace ringside
