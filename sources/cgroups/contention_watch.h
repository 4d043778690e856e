// Reads the totals of what holds threads back and leaves no event: CPU quotas, and steal.
#pragma once

#include <map>

#include "base/pacer.h"
#include "base/system/kept_file.h"
#include "sources/cgroups/cgroup_files.h"
#include "timeline/events/note.h"

namespace ringside {

class ContentionWatch {
public:
    // `root` is empty, or a folder that stands for / in tests.
    explicit ContentionWatch(std::string root)
        : root_(std::move(root)), mounts_(find_cgroup_mounts(root_)) {}

    [[nodiscard]] Notes start(Timestamp now);
    [[nodiscard]] Notes poll(Timestamp now, bool is_last);
    [[nodiscard]] Timestamp due() const;

private:
    struct Quota {
        Hierarchy hierarchy;
        std::string path;
        std::optional<Duration> throttled{};
        bool has_news = true;
        Timestamp read{};
    };

    void find_quotas();
    void read_quotas(Timestamp now, Notes& notes);
    void read_steal(Timestamp now, Notes& notes);

    std::string root_;
    std::vector<CgroupMount> mounts_;
    std::map<std::string, Quota> quotas_;  // By folder.
    KeptFile stat_{root_ + "/proc/stat"};
    std::map<CpuId, Duration> stolen_;
    Timestamp steal_read_ = kTimeZero;
    bool has_started_ = false;
    Pacer search_pacer_{200};
    Pacer quota_pacer_{100};
    Pacer steal_pacer_{500};
};

}  // namespace ringside
