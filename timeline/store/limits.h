// Every limit on the model's size that a user could notice. Each time that one is reached is
// counted, and the HUD, the report and the metrics all show those counts.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "base/enum_array.h"

namespace ringside {

enum class Limit : std::uint8_t {
    exited_threads,
    ended_domains,
    closed_windows,
    old_stacks,
    stutters,
    marks,
    plot_points,
    gaps,
    gpu_processes,
    domains,
    cgroups,
    windows,
    stacks,
    code_files,
    functions,
    mappings,
    journal,
    gpu_jobs,
    engines,
    gpus,
    displays,
    counters,
    event_names,
    sources,
    xen_vcpus,
    plots,
    zones,
    zone_spans,
    slow_steps,
    count
};

enum class Loss : std::uint8_t {
    of_old_detail,  // Totals stay right. Any long run comes to this.
    of_the_present,
};

struct LimitSpec {
    std::string_view key;  // In the report and the metrics.
    std::size_t size;
    Loss loss;
    std::string_view effect;  // Follows the count in a sentence.
};

inline constexpr auto kLimits = table_of<Limit, LimitSpec>({
    {"exited_threads", 20'000, Loss::of_old_detail, "exited threads count only in their domains"},
    {"ended_domains", 4'096, Loss::of_old_detail, "ended domains are summed in other"},
    {"closed_windows", 1'024, Loss::of_old_detail, "closed windows are no longer listed"},
    {"old_stacks", 98'304, Loss::of_old_detail, "rare old stacks lost their callers or names"},
    {"stutters", 1'000, Loss::of_old_detail, "old stutters and slowdowns are no longer listed"},
    {"marks", 100'000, Loss::of_old_detail, "old marks were dropped"},
    {"plot_points", 100'000, Loss::of_old_detail, "old values of plots count only in their totals"},
    {"gaps", 10'000, Loss::of_old_detail, "old gaps are no longer listed"},
    {"gpu_processes", 1'024, Loss::of_old_detail, "old users of GPU memory are no longer listed"},
    {"domains", 32'768, Loss::of_the_present,
     "times a new domain had no room and counted as other; --group-by can make fewer"},
    {"cgroups", 65'536, Loss::of_the_present,
     "times a new cgroup had no room and was taken for its parent"},
    {"windows", 4'096, Loss::of_the_present,
     "presents were not counted, with so many windows open"},
    {"stacks", 262'144, Loss::of_the_present, "samples had no room for their stacks"},
    {"code_files", 32'768, Loss::of_the_present, "times a file of code had no room for its name"},
    {"functions", 262'144, Loss::of_the_present, "functions had no room for their names"},
    {"mappings", 65'536, Loss::of_the_present, "mappings of one process's code were left out"},
    {"journal", 262'144, Loss::of_the_present,
     "stutters are partly unexplained, because threads switched too often to keep it all"},
    {"gpu_jobs", 16'384, Loss::of_the_present, "GPU jobs that never ended were given up"},
    {"engines", 1'024, Loss::of_the_present, "events of further GPU engines were left out"},
    {"gpus", 256, Loss::of_the_present, "further GPUs were left out"},
    {"displays", 64, Loss::of_the_present, "events of further displays were left out"},
    {"counters", 256, Loss::of_the_present, "readings of further counters were left out"},
    {"event_names", 8'192, Loss::of_the_present, "interrupts and exits count as unknown"},
    {"sources", 256, Loss::of_the_present, "messages of further sources were left out"},
    {"xen_vcpus", 16'384, Loss::of_the_present, "events of further Xen vCPUs were left out"},
    {"plots", 4'096, Loss::of_the_present, "values of further plots were left out"},
    {"zones", 4'096, Loss::of_the_present, "zones with further names were left out"},
    {"zone_spans", 100'000, Loss::of_old_detail, "old zones count only in their totals"},
    {"slow_steps", 200, Loss::of_the_present,
     "slow steps came too fast to be explained, and are only counted; raise --step-threshold"},
});

struct LimitsReached : EnumArray<Limit, std::int64_t> {
    // Those that have been reached.
    [[nodiscard]] std::vector<Limit> list() const {
        std::vector<Limit> reached;
        std::ranges::copy_if(kEvery<Limit>, std::back_inserter(reached),
                             [this](Limit limit) { return (*this)[limit] > 0; });
        return reached;
    }

    // Asks for room in a table that has `size` entries. A refusal is counted.
    [[nodiscard]] bool request_room(Limit limit, std::size_t size) {
        if (size < kLimits[limit].size) {
            return true;
        }
        ++(*this)[limit];
        return false;
    }

    // Adds to a list of the latest. An item that has to make way is counted.
    template <class List>
    void keep_latest(Limit limit, List& list, typename List::value_type item) {
        list.push_back(std::move(item));
        if (list.size() > kLimits[limit].size) {
            list.pop_front();
            ++(*this)[limit];
        }
    }
};

}  // namespace ringside
