// test-workload: loads whose true figures the kernel itself reports.
//
//   pair TIME      two threads share the last CPU, one spinning in user mode and one in the kernel
//   naps TIME      the same, but the second naps, so that it waits after wake-ups
//   ping ROUNDS    two threads on the last CPU hand a byte to and fro as fast as they can
//   churn ROUNDS   short-lived threads touch new memory and nap
//   crowd COUNT    so many threads are alive at once, and each naps a few times
//   burst COUNT    so many threads start as fast as they can, and all end at once
//   brief TIME     a thread runs for 20 us at a time, and sleeps in between
//   short COUNT    so many threads, one after the other, each spin in user mode for 1 ms
//   pace TIME      two threads switch 20,000 times a second, or a little more
//   hot TIME       one function takes all the time
//   jit TIME       the same in code that it writes, and names in /tmp/perf-PID.map
//   born FOLDER    short-lived children are born into a cgroup, and spin there
//
// In the first three and in `brief`, each thread ends by printing a line of JSON with its
// schedstat.
#include <pthread.h>
#include <sched.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include <array>
#include <atomic>
#include <csignal>
#include <functional>
#include <latch>
#include <thread>
#include <tuple>
#include <vector>

#include "base/system/files.h"
#include "base/system/mapping.h"
#include "base/system/output_file.h"
#include "base/text.h"
#include "base/time.h"

namespace ringside {

// NOLINTNEXTLINE(misc-use-internal-linkage): the tests know it by this name.
[[gnu::noinline]] void planted_hot_function(Timestamp end) {
    while (monotonic_now() < end) {
        for (int turn = 0; turn < 200000; ++turn) {
            asm volatile("");
        }
    }
}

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

void churn(long rounds) {
    for (long round = 0; round < rounds; ++round) {
        const std::jthread worker{[] {
            const auto memory = Mapping::create(-1, 1 << 20, PROT_READ | PROT_WRITE);
            for (std::size_t page = 0; memory && page < 256; ++page) {
                memory->memory()[page * 4096] = std::byte{1};
                if (page % 4 == 0) {
                    std::this_thread::sleep_for(10us);
                    spin_in_user_mode(monotonic_now() + 100us);
                }
            }
        }};
    }
}

void run_written_code(Timestamp end) {
#if defined(__x86_64__)
    // mov ecx, 0x100000; again: dec ecx; jnz again; ret
    constexpr std::array<unsigned char, 10> kCode{0xB9, 0,    0,    0x10, 0,
                                                  0xFF, 0xC9, 0x75, 0xFC, 0xC3};
#else
    // movz w0, 0x10, lsl 16; again: subs w0, w0, 1; b.ne again; ret
    constexpr std::array<std::uint32_t, 4> kCode{0x52A00200, 0x71000400, 0x54FFFFE1, 0xD65F03C0};
#endif
    void* page =
        mmap(nullptr, 4096, PROT_READ | PROT_WRITE | PROT_EXEC, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    std::memcpy(page, kCode.data(), sizeof kCode);
    __builtin___clear_cache(static_cast<char*>(page), static_cast<char*>(page) + sizeof kCode);
    std::ignore =
        save_replacing(fmt::format("/tmp/perf-{}.map", getpid()),
                       bytes_of(fmt::format("{} 20 script: hot loop\n", page)), Readers::anyone);
    while (monotonic_now() < end) {
        reinterpret_cast<void (*)()>(page)();
    }
}

void bear_children_into(const std::string& folder) {
    constexpr std::uint64_t kIntoCgroup = 0x200000000;
    const auto cgroup = open_file(folder, O_RDONLY | O_DIRECTORY);
    for (int child = 0; cgroup && child < 30; ++child) {
        // clone_args: flags first, the signal fifth, and the cgroup last.
        std::array<std::uint64_t, 11> arguments{kIntoCgroup, 0, 0, 0, SIGCHLD};
        arguments.back() = static_cast<std::uint64_t>(cgroup->get());
        if (syscall(SYS_clone3, arguments.data(), sizeof arguments) == 0) {
            spin_in_user_mode(monotonic_now() + 20ms);
            _exit(0);
        }
        wait(nullptr);
    }
}

void crowd(std::size_t count) {
    std::atomic<bool> all_started = false;
    std::vector<std::jthread> threads(count);
    for (std::jthread& thread : threads) {
        thread = std::jthread{[&all_started] {
            for (int naps = 0; naps < 3; naps += all_started ? 1 : 0) {
                std::this_thread::sleep_for(1500ms);
            }
        }};
    }
    all_started = true;
}

void burst(std::size_t count) {
    std::latch all_started{static_cast<std::ptrdiff_t>(count)};
    std::vector<std::jthread> threads(count);
    for (std::jthread& thread : threads) {
        thread = std::jthread{[&all_started] { all_started.arrive_and_wait(); }};
    }
}

void run_briefly(Timestamp end) {
    while (monotonic_now() < end) {
        for (const Timestamp pause = monotonic_now() + 20us; monotonic_now() < pause;) {
        }
        std::this_thread::sleep_for(100us);
    }
}

void run_short_threads(long count) {
    for (long index = 0; index < count; ++index) {
        const std::jthread worker{spin_in_user_mode, monotonic_now() + 1ms};
    }
}

void switch_at_pace(Timestamp end) {
    constexpr long kRoundsAtOnce = 100;  // Each has two switches.
    const Pipe there = make_pipe().value();
    const Pipe back = make_pipe().value();
    const long rounds = (end - monotonic_now()) / 10ms * kRoundsAtOnce;
    const std::jthread echo{pass_bytes, there.read_end.get(), back.write_end.get(), rounds};
    std::ignore = write(back.write_end.get(), "!", 1);
    Timestamp due = monotonic_now();
    for (long done = 0; done < rounds; done += kRoundsAtOnce) {
        pass_bytes(back.read_end.get(), there.write_end.get(), kRoundsAtOnce);
        due += 10ms;
        std::this_thread::sleep_until(due);
    }
}

int run(std::string_view kind, std::string_view amount) {
    if (kind == "burst") {
        burst(parse_number<std::size_t>(amount).value_or(0));
        return 0;
    }
    const std::size_t cpu = pin_to_last_cpu();
    if (kind == "short") {
        run_short_threads(parse_number<long>(amount).value_or(0));
        return 0;
    }
    if (kind == "churn" || kind == "born") {
        kind == "churn" ? churn(parse_number<long>(amount).value_or(0))
                        : bear_children_into(std::string{amount});
        return 0;
    }
    if (kind == "crowd") {
        crowd(parse_number<std::size_t>(amount).value_or(0));
        return 0;
    }
    if (kind == "ping") {
        ping_pong(cpu, parse_number<long>(amount).value_or(0));
        return 0;
    }
    const Timestamp end = monotonic_now() + parse_duration(amount).value_or(0ns);
    if (kind == "pace") {
        switch_at_pace(end);
        return 0;
    }
    if (kind == "brief") {
        const std::jthread brief = start("brief", cpu, [=] { run_briefly(end); });
        return 0;
    }
    if (kind == "hot" || kind == "jit") {
        kind == "hot" ? planted_hot_function(end) : run_written_code(end);
        return 0;
    }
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
