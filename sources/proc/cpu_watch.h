// Notices CPUs that go offline and come back, also between two looks. That happens to all but one
// each time the machine is suspended, and it ends their events without a word.
#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <vector>

#include "base/ids.h"
#include "base/system/kept_file.h"
#include "timeline/events/events.h"

namespace ringside {

class CpuWatch {
public:
    static constexpr Duration kPeriod = 500ms;

    struct Changes {
        std::vector<GapBegan> gaps;
        std::vector<CpuId> waiting;  // They are online, and their events are dead.
    };

    // With `takes_others`, a CPU that is not among `cpus` is of interest once it is online.
    // `root` is empty, or a folder that stands for /.
    CpuWatch(std::string root, const std::vector<CpuId>& cpus, bool takes_others);

    [[nodiscard]] Changes look(Timestamp now);

    // Its events have been opened again since the last look.
    void revive(CpuId cpu) { cpus_[cpu].is_dead = false; }
    [[nodiscard]] std::vector<CpuId> living() const;

private:
    // The kernel makes a CPU's folder of topology anew each time. Empty while the CPU is offline.
    using Life = std::optional<ino_t>;

    struct Watched {
        Life life;
        bool is_dead = false;
    };

    [[nodiscard]] Life life_of(CpuId cpu) const;
    [[nodiscard]] bool may_have_changed();

    std::string root_;
    ChangeCount uevents_ = ChangeCount::of_devices(root_);
    std::map<CpuId, Watched> cpus_;
    bool takes_others_;
    Timestamp started_ = monotonic_now();
    Timestamp looked_ = started_;
};

}  // namespace ringside
