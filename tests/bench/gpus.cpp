// bench-gpus ROOT SECONDS traced|polled: polls the GPUs of a folder that stands for /, as the
// thread ringside-gpu does, and prints how much of a CPU that took, in percent.
#include <fmt/core.h>

#include <ctime>
#include <thread>

#include "base/system/own_rights.h"
#include "gpu/poll/gpu_poller.h"

namespace ringside {
namespace {

double polling_cost(const std::string& root, Duration length, bool is_polled) {
    std::vector<GpuDevice> gpus = find_gpus(root);
    for (GpuDevice& gpu : gpus) {
        gpu.identity.is_polled = is_polled;
    }
    OwnRights rights;
    GpuPoller poller{
        gpus, {.root = root, .traced_events = std::vector<EventDescription>{}}, rights};
    const Timestamp start = monotonic_now();
    std::ignore = poller.start(start);
    const std::clock_t before = std::clock();
    while (poller.due() < start + length) {
        std::this_thread::sleep_until(poller.due());
        std::ignore = poller.poll(monotonic_now());
    }
    return 100 * static_cast<double>(std::clock() - before) / CLOCKS_PER_SEC / seconds_of(length);
}

}  // namespace
}  // namespace ringside

// NOLINTNEXTLINE(bugprone-exception-escape): a failure ends the benchmark.
int main(int count, char** values) {
    const std::vector<std::string> arguments(values, values + count);
    if (arguments.size() != 4) {
        return 2;
    }
    fmt::print("{:.3f}\n",
               ringside::polling_cost(arguments[1], std::chrono::seconds{std::stoi(arguments[2])},
                                      arguments[3] == "polled"));
    return 0;
}
