#include "sources/proc/cpu_watch.h"

#include <sys/stat.h>

#include <algorithm>

#include "base/system/online_cpus.h"

namespace ringside {

CpuWatch::Life CpuWatch::life_of(CpuId cpu) const {
    struct stat status{};
    stat(fmt::format("{}/sys/devices/system/cpu/cpu{}/topology", root_, number(cpu)).c_str(),
         &status);
    return status.st_ino;
}

CpuWatch::CpuWatch(std::string root, const std::vector<CpuId>& cpus, bool takes_others)
    : root_(std::move(root)), takes_others_(takes_others) {
    for (const CpuId cpu : cpus) {
        cpus_[cpu] = {life_of(cpu)};
    }
}

// A suspend sends no uevent. But it spares only one CPU, so any two tell of it.
bool CpuWatch::may_have_changed() {
    if (uevents_.has_changed()) {
        return true;
    }
    int looked_at = 0;
    for (const auto& [cpu, watched] : cpus_) {
        if (watched.life &&
            (watched.is_dead || (++looked_at <= 2 && life_of(cpu) != watched.life))) {
            return true;
        }
    }
    return false;
}

CpuWatch::Changes CpuWatch::look(Timestamp now) {
    Changes changes;
    if (!may_have_changed()) {
        looked_ = now;
        return changes;
    }
    const auto online = online_cpus(root_);
    if (!online) {
        return changes;
    }
    const auto begin_gap = [&](CpuId cpu, Timestamp since) {
        changes.gaps.push_back({now, cpu, std::nullopt, GapReason::offline, since});
    };
    for (const CpuId cpu : *online) {
        if (takes_others_ && cpus_.try_emplace(cpu, Watched{.life = {}, .is_dead = true}).second) {
            begin_gap(cpu, started_);
        }
    }
    for (auto& [cpu, watched] : cpus_) {
        const Life life = std::ranges::binary_search(*online, cpu) ? life_of(cpu) : std::nullopt;
        if (std::exchange(watched.life, life) != life && !std::exchange(watched.is_dead, true)) {
            begin_gap(cpu, looked_);
        }
        if (watched.is_dead && life) {
            changes.waiting.push_back(cpu);
        }
    }
    looked_ = now;
    return changes;
}

std::vector<CpuId> CpuWatch::living() const {
    std::vector<CpuId> living;
    for (const auto& [cpu, watched] : cpus_) {
        if (!watched.is_dead) {
            living.push_back(cpu);
        }
    }
    return living;
}

}  // namespace ringside
