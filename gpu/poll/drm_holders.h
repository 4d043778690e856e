// Finds who holds a DRM node open.
#pragma once

#include <map>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "base/ids.h"
#include "base/system/process_rounds.h"
#include "base/system/rights.h"

namespace ringside {

struct DrmHolder {
    bool is_keeper;  // It keeps descriptors for others, as the login manager does.
    Pid pid;
    int fd;
    auto operator<=>(const DrmHolder&) const = default;
};

class DrmHolders {
public:
    DrmHolders(const std::string& root, Rights& rights)
        : rounds_(root + "/proc", {.all = 2s, .youth = 3s, .skips_sleepers = true}),
          rights_(rights) {}

    void update(Timestamp now);

    // Of several that hold one client, the first is the likeliest to be its user.
    [[nodiscard]] std::set<DrmHolder> of(std::span<const std::string> nodes) const;
    void forget(DrmHolder holder) { nodes_.erase(holder); }

    // Empty if it has been closed.
    [[nodiscard]] std::string read_fdinfo(DrmHolder holder);

    // When the process was last looked at before its present descriptors were found.
    [[nodiscard]] Timestamp unseen_since(Pid pid) const { return rounds_.unseen_since(pid); }
    [[nodiscard]] std::int64_t rounds() const { return rounds_.rounds(); }

private:
    struct Held {
        std::string node;
        KeptFile fdinfo;
    };

    void look_at(Pid pid);

    ProcessRounds rounds_;
    Rights& rights_;
    std::map<DrmHolder, Held> nodes_;
};

}  // namespace ringside
