// test-workload: loads whose true figures the kernel itself reports.
//
//   pair TIME      two threads share the last CPU, one spinning in user mode and one in the kernel
//   naps TIME      the same, but the second sleeps a millisecond at a time, so it waits after
//   wake-ups ping ROUNDS    two threads on the last CPU hand a byte to and fro as fast as they can
//
// Each thread ends by printing a line of JSON with its schedstat.
#include <pthread.h>
#include <sched.h>

#include <array>
#include <functional>
#include <thread>
#include <tuple>
#include <vector>

#include "base/files.h"
#include "base/text.h"
#include "base/time.h"

namespace ringside {
namespace {

// Returns the CPU.
std::size_t pin_to_last_cpu() {
    cpu_set_t cpus;
    sched_getaffinity(0, sizeof cpus, &cpus);
    std::size_t last = CPU_SETSIZE - 1;
    while (CPU_ISSET(last, &cpus) == 0) {
        --last;
    }
    CPU_ZERO(&cpus);
    CPU_SET(last, &cpus);
    sched_setaffinity(0, sizeof cpus, &cpus);
    return last;
}

void spin_in_user_mode(Timestamp end) {
    while (monotonic_now() < end) {
        for (int turn = 0; turn < 20000; ++turn) {
            asm volatile("");
        }
    }
}

void spin_in_kernel(Timestamp end) {
    const auto zeros = open_file("/dev/zero", O_RDONLY);
    std::vector<char> buffer(4 << 20);
    while (zeros && monotonic_now() < end && read(zeros->get(), buffer.data(), buffer.size()) > 0) {
    }
}

void nap(Timestamp end) {
    while (monotonic_now() < end) {
        std::this_thread::sleep_for(1ms);
        spin_in_user_mode(monotonic_now() + 3ms);
    }
}

void pass_bytes(int from, int to, long rounds) {
    char byte = 0;
    for (long round = 0; round < rounds && read(from, &byte, 1) == 1; ++round) {
        std::ignore = write(to, &byte, 1);
    }
}

std::jthread start(const char* name, std::size_t cpu, std::function<void()> work) {
    return std::jthread{[=, work = std::move(work)] {
        pthread_setname_np(pthread_self(), name);
        work();
        sched_yield();  // This brings schedstat up to date.
        const std::string stat = read_file("/proc/thread-self/schedstat").value_or("0 0 0");
        const auto fields = split(stat, ' ');
        const std::string line =
            fmt::format(R"({{"name": "{}", "tid": {}, "cpu": {}, "run": {}, "wait": {}}})", name,
                        gettid(), cpu, fields.at(0), fields.at(1));
        std::ignore = write_all(STDOUT_FILENO, bytes_of(line + "\n"));
    }};
}

void ping_pong(std::size_t cpu, long rounds) {
    std::array<int, 2> there{};
    std::array<int, 2> back{};
    if (pipe(there.data()) == 0 && pipe(back.data()) == 0 && write(there[1], "!", 1) == 1) {
        const std::jthread ping =
            start("ping", cpu, [=] { pass_bytes(there[0], back[1], rounds); });
        const std::jthread pong =
            start("pong", cpu, [=] { pass_bytes(back[0], there[1], rounds); });
    }
}

int run(std::string_view kind, std::string_view amount) {
    const std::size_t cpu = pin_to_last_cpu();
    if (kind == "ping") {
        ping_pong(cpu, parse_number<long>(amount).value_or(0));
        return 0;
    }
    const Timestamp end = monotonic_now() + parse_duration(amount).value_or(0ns);
    const std::jthread first = start("in-user", cpu, [=] { spin_in_user_mode(end); });
    const std::jthread second = kind == "naps"
                                    ? start("napping", cpu, [=] { nap(end); })
                                    : start("in-kernel", cpu, [=] { spin_in_kernel(end); });
    return 0;
}

}  // namespace
}  // namespace ringside

int main(int count, char** arguments) {
    return count == 3 ? ringside::run(arguments[1], arguments[2]) : 2;
}
