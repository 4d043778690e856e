// ringside-demo [SECONDS]: something to look at. A render thread works at 60 Hz, a loader spends
// bursts in the kernel, and now and then more workers wake than there are CPUs, so that all wait.
#include <fcntl.h>
#include <pthread.h>

#include <algorithm>
#include <cmath>
#include <thread>
#include <vector>

#include "base/files.h"
#include "base/messages.h"
#include "base/time.h"

namespace ringside {
namespace {

constexpr Duration kFrame = 16667us;
constexpr unsigned kMostWorkers = 32;

void spin_until(Timestamp end) {
    while (monotonic_now() < end) {
        // Reading the clock can be a system call, and this is meant to be user time.
        for (int turn = 0; turn < 2000; ++turn) {
            asm volatile("");
        }
    }
}

void render(Interval run) {
    for (Timestamp frame = run.start; frame < run.end; frame += kFrame) {
        const double load = 0.45 + 0.2 * std::sin(seconds_of(frame - run.start) * 1.3);
        std::this_thread::sleep_until(frame);
        spin_until(frame + std::chrono::duration_cast<Duration>(kFrame * load));
    }
}

void load_assets(Interval run) {
    const auto source = open_file("/dev/urandom", O_RDONLY);
    std::vector<char> buffer(1 << 16);
    for (Timestamp burst = run.start + 1s; source && burst + 700ms < run.end; burst += 3s) {
        std::this_thread::sleep_until(burst);
        while (monotonic_now() < burst + 700ms &&
               read(source->get(), buffer.data(), buffer.size()) > 0) {
        }
    }
}

void work_in_bursts(Interval run) {
    for (Timestamp burst = run.start + 2500ms; burst + 500ms < run.end; burst += 4500ms) {
        std::this_thread::sleep_until(burst);
        spin_until(burst + 500ms);
    }
}

std::jthread start(const char* name, void (*work)(Interval), Interval run) {
    return std::jthread{[=] {
        pthread_setname_np(pthread_self(), name);
        work(run);
    }};
}

void run_for(Duration length) {
    const Timestamp now = monotonic_now();
    const Interval run{now, now + length};
    std::vector<std::jthread> threads;
    threads.push_back(start("render", render, run));
    threads.push_back(start("loader", load_assets, run));
    const unsigned workers = std::min(std::thread::hardware_concurrency() + 1, kMostWorkers);
    for (unsigned worker = 0; worker < workers; ++worker) {
        threads.push_back(start("worker", work_in_bursts, run));
    }
}

}  // namespace
}  // namespace ringside

int main(int count, char** arguments) {
    const auto length = ringside::parse_duration(count > 1 ? arguments[1] : "15s");
    if (!length) {
        ringside::say_line(length.error().message);
        return 2;
    }
    ringside::run_for(*length);
    return 0;
}
