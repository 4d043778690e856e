#include "sources/presents/frame_hub.h"

#include <sys/syscall.h>

#include "base/system/files.h"

namespace ringside {
namespace {

constexpr Duration kZonesPeriod = 50ms;  // They can come far faster than presents.
constexpr Duration kWirePeriod = 125ms;
constexpr Duration kQuietWirePeriod = 200ms;
constexpr std::size_t kMostWires = 1024;

bool is_readable(const UniqueFd& fd) {
    pollfd readable{fd.get(), POLLIN, 0};
    return poll(&readable, 1, 0) > 0;
}

}  // namespace

Notes FrameHub::start(Timestamp /*now*/) {
    listener_->start();
    return {sources_.begin(), sources_.end()};
}

void FrameHub::connect(WireArrival arrival, Notes& notes) {
    const WireOwner& owner = arrival.owner;
    if (connections_.size() == kMostWires) {
        notes.emplace_back(SourceStatus{
            "wires", Availability::unavailable,
            fmt::format("over {} processes drew at once, and the frames of the rest were missed",
                        kMostWires)});
        return;
    }
    if (introduces_ && owner.is_of_command) {
        const std::string name = read_line(fmt::format("/proc/{}/comm", number(owner.pid)));
        notes.emplace_back(WorkloadRoot{owner.pid});
        notes.emplace_back(ThreadSeen{.time = kTimeZero,
                                      .task = {owner.pid, main_thread_of(owner.pid)},
                                      .name = name.empty() ? owner.name : name});
    }
    notes.emplace_back(SurfaceEvent{owner.arrived, owner.pid, SurfaceChange::attached});
    UniqueFd process{static_cast<int>(syscall(SYS_pidfd_open, number(owner.pid), 0))};
    const bool has_ended = !process && errno == ESRCH;
    connections_.push_back({WireReader{owner.pid, std::move(arrival.memory), owner.clock_offset},
                            std::move(process), has_ended});
}

Duration FrameHub::period() const {
    if (connections_.empty()) {
        return kQuietWirePeriod;
    }
    const auto has_zones = [](const Connection& connection) { return connection.reader.is_long(); };
    return std::ranges::any_of(connections_, has_zones) ? kZonesPeriod : kWirePeriod;
}

Notes FrameHub::poll(Timestamp now, bool is_last) {
    Notes notes;
    for (WireArrival& arrival : listener_->take_arrivals()) {
        connect(std::move(arrival), notes);
    }
    bool has_read_all = true;
    for (Connection& connection : connections_) {
        connection.has_ended = connection.has_ended || is_readable(connection.process);
        has_read_all &= connection.reader.read(notes, is_last || connection.has_ended);
        if (connection.has_ended) {
            notes.emplace_back(
                SurfaceEvent{monotonic_now(), connection.reader.pid(), SurfaceChange::exited});
        }
    }
    std::erase_if(connections_, [](const Connection& connection) { return connection.has_ended; });
    if (has_read_all) {
        notes.emplace_back(WiresRead{now});
    }
    due_ = now + period();
    return notes;
}

}  // namespace ringside
