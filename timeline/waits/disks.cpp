#include "timeline/waits/disks.h"

#include <fmt/core.h>

#include "timeline/store/health.h"

namespace ringside {
namespace {

constexpr std::int64_t kSectorBytes = 512;
constexpr std::size_t kMostDisks = 4096;
// Requests to a device that only passes them on, such as an encrypted one, are never completed.
constexpr std::size_t kMostPending = 1 << 15;
constexpr std::size_t kMostDirtyFiles = 1 << 14;

}  // namespace

void Disks::apply(const DiskNamed& event) {
    if (names_.size() < kMostDisks) {
        names_[event.disk] = event.name;
    }
}

std::string Disks::name_of(DiskId disk) const {
    const auto found = names_.find(disk);
    const auto bits = static_cast<std::uint32_t>(disk);
    return found != names_.end()
               ? found->second
               : fmt::format("{}:{}", bits >> kMinorBits, bits & ((1U << kMinorBits) - 1));
}

void Disks::apply(const InodeDirtied& event) {
    const ThreadIndex index = parts_.census.identify(event.task);
    if (index == kNoThread || parts_.threads[index].is_kernel) {
        return;
    }
    if (dirtiers_.size() >= kMostDirtyFiles) {
        dirtiers_.clear();
    }
    dirtiers_[event.inode] = parts_.threads.handle_of(index);
}

void Disks::apply(const InodeWriteback& event) {
    writing_for_.erase(event.task.tid);
    if (const auto dirtier = dirtiers_.find(event.inode);
        event.begins && dirtier != dirtiers_.end() && writing_for_.size() < kMostDirtyFiles) {
        writing_for_[event.task.tid] = dirtier->second;
    }
}

// The kernel writes a file out on behalf of the thread that made it dirty.
ThreadHandle Disks::owner_of_request(Task task) {
    const ThreadIndex index = parts_.census.identify(task);
    const auto dirtier = writing_for_.find(task.tid);
    if (dirtier != writing_for_.end() && parts_.threads.contains(dirtier->second)) {
        return dirtier->second;
    }
    return parts_.threads.handle_of(index);
}

void Disks::apply(const DiskRequest& event) {
    if (pending_count_ >= kMostPending || queues_.size() >= kMostDisks) {
        // Only those that have never completed anything give way, unless that is not enough.
        std::erase_if(queues_,
                      [](const auto& entry) { return entry.second.last_completion == kTimeZero; });
        pending_count_ = 0;
        for (const auto& [disk, queue] : queues_) {
            pending_count_ += queue.by_sector.size();
        }
        if (2 * pending_count_ >= kMostPending || 2 * queues_.size() >= kMostDisks) {
            queues_.clear();
            pending_count_ = 0;
        }
    }
    const Extent& extent = event.extent;
    const Pending request{event.time, owner_of_request(event.task), extent.sectors, event.is_write};
    Queue& queue = queues_[extent.disk];
    if (extent.sectors == 0) {
        queue.flush = request;
    } else {
        queue.by_sector.emplace(extent.sector, request);
        ++pending_count_;
    }
}

void Disks::complete(const Pending& request, const DiskCompletion& event, Queue& queue) {
    const Interval held{std::max(request.queued, queue.last_completion), event.time};
    queue.last_completion = event.time;
    const ThreadIndex owner = parts_.threads.find(request.owner);
    if (owner == kNoThread) {
        return;
    }
    if (parts_.window.contains(event.time)) {
        parts_.ledger.tally(owner, request.is_write ? kWrittenToDisk : kReadFromDisk,
                            {request.sectors * kSectorBytes});
    }
    const DiskId disk = event.extent.disk;
    parts_.journal.annotate(AnnotationKind::disk_use, request.owner,
                            {.interval = {event.time, event.time}, .disk = disk});
    if (!held.empty()) {
        parts_.journal.annotate(AnnotationKind::disk_request, disk, {held, request.owner});
    }
}

void Disks::apply(const DiskCompletion& event) {
    const auto found = queues_.find(event.extent.disk);
    if (found == queues_.end()) {
        return;
    }
    Queue& queue = found->second;
    if (event.extent.sectors == 0) {
        if (const std::optional<Pending> flush = std::exchange(queue.flush, std::nullopt)) {
            complete(*flush, event, queue);
        }
        return;
    }
    auto request = queue.by_sector.lower_bound(event.extent.sector);
    while (request != queue.by_sector.end() &&
           request->first - event.extent.sector < event.extent.sectors) {
        const std::uint64_t next = request->first + request->second.sectors;
        complete(request->second, event, queue);
        queue.by_sector.erase(request);
        --pending_count_;
        request = queue.by_sector.lower_bound(next);
    }
}

// A request whose completion was missed would be taken for a later one at the same place.
void Disks::apply(const GapEdge& event) {
    if (event.affects(ChannelKind::waits)) {
        queues_.clear();
        pending_count_ = 0;
        writing_for_.clear();
    }
}

}  // namespace ringside
