// Follows requests through the disks: whose traffic they are, and who had each disk when.
//
// A disk serves several requests at once, and does not say how it divides its time. So each request
// gets the time up to its completion since the one before it, or since it was queued.
#pragma once

#include <map>
#include <unordered_map>

#include "timeline/owners/census.h"
#include "timeline/sched/journal.h"

namespace ringside {

class Disks {
public:
    struct Parts {
        const TimeWindow& window;
        const ThreadTable& threads;
        Census& census;
        Ledger& ledger;
        Journal& journal;
    };

    explicit Disks(Parts parts) : parts_(parts) {}

    void apply(const DiskNamed& event);
    void apply(const DiskRequest& event);
    void apply(const DiskCompletion& event);
    void apply(const InodeDirtied& event);
    void apply(const InodeWriteback& event);
    void apply(const GapEdge& event);

    // "vda", or else "254:0".
    [[nodiscard]] std::string name_of(DiskId disk) const;
    [[nodiscard]] const std::map<DiskId, std::string>& names() const { return names_; }

private:
    struct Pending {
        Timestamp queued;
        ThreadHandle owner;
        std::uint32_t sectors;
        bool is_write;
    };

    struct Queue {
        std::multimap<std::uint64_t, Pending> by_sector;  // At one place, the oldest first.
        std::optional<Pending> flush;
        Timestamp last_completion = kTimeZero;
    };

    [[nodiscard]] ThreadHandle owner_of_request(Task task);
    void complete(const Pending& request, const DiskCompletion& event, Queue& queue);

    Parts parts_;
    std::map<DiskId, std::string> names_;
    std::map<DiskId, Queue> queues_;
    std::size_t pending_count_ = 0;
    std::unordered_map<std::uint64_t, ThreadHandle> dirtiers_;  // By inode.
    std::unordered_map<Tid, ThreadHandle> writing_for_;         // By the kernel's thread.
};

}  // namespace ringside
