// Reads what explains a wait for memory or a disk and leaves no event: each process's memory and
// its limit, the machine's paging, the kernel's pressure figures, and the disks' names.
#pragma once

#include <map>
#include <set>

#include "base/pacer.h"
#include "base/system/process_rounds.h"
#include "sources/waits/memory_limits.h"
#include "timeline/events/note.h"

namespace ringside {

class MemoryWatch {
public:
    // `root` is empty, or a folder that stands for / in tests.
    explicit MemoryWatch(std::string root);

    [[nodiscard]] Notes start(Timestamp now) { return poll(now, false); }
    [[nodiscard]] Notes poll(Timestamp now, bool is_last);
    [[nodiscard]] Timestamp due() const { return paging_pacer_.due(); }

private:
    struct Holder {
        RunMeter meter{};
        ResidentReading told{};
        std::string cgroups{};  // The text of /proc/PID/cgroup.
        bool is_kernel = false;
        int readings = 0;
        int quiet_readings = 0;  // Since it last changed.
    };

    struct PressureTotals {
        Timestamp read{};
        EnumArray<Resource, std::optional<Duration>> stalled{};
    };

    void list_processes();
    void read_round(bool reads_all, Notes& notes);
    void read_process(Pid pid, Holder& holder, Notes& notes);
    static void pass_over(Holder& holder, Notes& notes);
    void read_paging(Timestamp now, Notes& notes);
    void find_wholes();
    void read_pressures(Timestamp now, Notes& notes);
    void read_pressure(const std::string& pattern, Pid pid, Timestamp now, Notes& notes);
    void read_disks(Notes& notes);

    std::string root_;
    MemoryLimits limits_;
    CgroupPaths paths_{root_};
    std::optional<CgroupMount> unified_;
    std::map<Pid, Holder> holders_;
    std::optional<PagingReading> paging_;              // The totals.
    std::map<std::string, PressureTotals> pressures_;  // By the pattern of their files.
    // The cgroups of containers, guests and services, each with one of its processes.
    std::map<std::string, Pid> wholes_;
    bool are_wholes_stale_ = false;
    std::set<std::string> disks_;
    KeptFile vmstat_{root_ + "/proc/vmstat"};
    ChangeCount starts_ = ChangeCount::of_new_processes(root_ + "/proc");
    int rounds_ = 0;
    // Memory has been reclaimed, or much has been taken, since all processes were last read.
    bool is_stirred_ = false;
    std::int64_t reclaimed_ = 0;
    std::int64_t anonymous_when_stirred_ = 0;
    Pacer paging_pacer_{1000};
    Pacer round_pacer_{1000};
    Pacer stirred_pacer_{200};
    Pacer pressure_pacer_{2000};
};

}  // namespace ringside
