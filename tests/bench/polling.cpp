// bench-polling ROOT SECONDS traced|polled: polls a folder that stands for /, on the same threads
// as a live run. It prints how much of a CPU each took, in percent.
#include <fmt/core.h>

#include <ctime>

#include "base/system/own_rights.h"
#include "capture/live/polled_sources.h"
#include "gpu/poll/gpu_poller.h"
#include "sources/proc/cpu_watch.h"
#include "sources/proc/missed_exits.h"
#include "sources/sensors/system_watch.h"
#include "timeline/timeline.h"

namespace ringside {
namespace {

constexpr int kMockCpus = 64;
constexpr Duration kSettling = 4s;  // A new process is read more often than an old one.

Poller search_for_cpus_and_drivers(const std::string& root, const std::vector<CpuId>& cpus) {
    return make_chore(CpuWatch::kPeriod, 1,
                      [watch = std::make_shared<CpuWatch>(root, cpus, true),
                       drivers = std::make_shared<DriverChanges>(root)] {
                          std::ignore = drivers->have_come();
                          std::ignore = watch->look(monotonic_now());
                      });
}

Poller search_for_missed_exits(const std::string& root) {
    const auto timeline = std::make_shared<Timeline>(TimelineOptions{});
    for (const int id : numbered_entries(root + "/proc")) {
        timeline->push(ThreadSeen{.time = monotonic_now(), .task = {Pid{id}, Tid{id}}});
    }
    return make_chore(MissedExits::kPeriod, 1000,
                      [timeline, exits = std::make_shared<MissedExits>()] {
                          exits->collect(timeline->model());
                          std::ignore = exits->check();
                      });
}

std::vector<Poller> pollers_of(const std::string& root, bool are_engines_polled, Rights& rights) {
    std::vector<GpuDevice> gpus = find_gpus(root);
    for (GpuDevice& gpu : gpus) {
        gpu.identity.is_polled = are_engines_polled;
    }
    std::vector<CpuId> cpus(kMockCpus);
    std::ranges::generate(cpus, [next = 0]() mutable { return CpuId{next++}; });
    const GpuPollOptions options{.root = root, .traced_events = std::vector<EventDescription>{}};
    Poller procfs = make_procfs_poller(root, true, true, rights);
    procfs.thread_name = "procfs";
    join(procfs, search_for_cpus_and_drivers(root, cpus));
    join(procfs, search_for_missed_exits(root));
    return {make_poller("GPUs", std::make_shared<GpuPoller>(gpus, options, rights)),
            make_poller("sensors", std::make_shared<SystemWatch>(root, cpus, rights)), procfs};
}

double cpu_seconds_of(std::jthread& thread) {
    clockid_t clock{};
    timespec used{};
    pthread_getcpuclockid(thread.native_handle(), &clock);
    clock_gettime(clock, &used);
    return static_cast<double>(used.tv_sec) + static_cast<double>(used.tv_nsec) * 1e-9;
}

void print_costs(const std::vector<Poller>& pollers, Duration length) {
    std::vector<std::jthread> threads;
    for (const Poller& poller : pollers) {
        std::ignore = poller.start(monotonic_now());
        threads.push_back(repeat_on_thread(poller.thread_name, poller.due(), [&poller] {
            std::ignore = poller.poll(monotonic_now(), false);
            return poller.due();
        }));
    }
    std::this_thread::sleep_for(kSettling);
    std::vector<double> before;
    std::ranges::transform(threads, std::back_inserter(before), cpu_seconds_of);
    std::this_thread::sleep_for(length);
    double total = 0;
    for (std::size_t i = 0; i < threads.size(); ++i) {
        const double percent = 100 * (cpu_seconds_of(threads[i]) - before[i]) / seconds_of(length);
        fmt::print("{} {:.3f}\n", pollers[i].thread_name, percent);
        total += percent;
    }
    fmt::print("all {:.3f}\n", total);
}

}  // namespace
}  // namespace ringside

// NOLINTNEXTLINE(bugprone-exception-escape): a failure ends the benchmark.
int main(int count, char** values) {
    const std::vector<std::string> arguments(values, values + count);
    if (arguments.size() != 4) {
        return 2;
    }
    ringside::OwnRights rights;
    ringside::print_costs(ringside::pollers_of(arguments[1], arguments[3] == "polled", rights),
                          std::chrono::seconds{std::stoi(arguments[2])});
    return 0;
}
