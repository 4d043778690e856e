// bench-stacks SECONDS: keeps one thread busy, at the bottom of ever different stacks that are
// deeper than a game's. It writes to the file `interrupted` the percentage of its time that
// interrupts took, which it sees as leaps of the clock.
#include <array>
#include <fstream>
#include <random>
#include <utility>

#include "base/text.h"
#include "base/time.h"

namespace ringside {
namespace {

constexpr int kDepth = 40;
constexpr std::size_t kFrameBytes = 1400;  // So a stack fills nearly all of its copy.
constexpr std::size_t kFunctions = 64;
// A longer leap is another thread's turn on the CPU.
constexpr Duration kShortestInterrupt = 500ns;
constexpr Duration kLongestInterrupt = 100us;

struct Work {
    std::minstd_rand random{std::random_device{}()};
    Duration watched{};
    Duration interrupted{};
};

void watch_clock(Work& work) {
    const Timestamp start = monotonic_now();
    for (Timestamp before = start; before - start < 2ms;) {
        const Timestamp now = monotonic_now();
        if (const Duration leap = now - std::exchange(before, now); leap < kLongestInterrupt) {
            work.watched += leap;
            work.interrupted += leap > kShortestInterrupt ? leap : 0ns;
        }
    }
}

void call_any(Work& work, int depth);

template <std::size_t kWhich>
[[gnu::noinline]] void descend(Work& work, int depth) {  // NOLINT(misc-no-recursion)
    const std::array<char, kFrameBytes + kWhich> local{};
    asm volatile("" : : "r"(local.data()) : "memory");
    call_any(work, depth - 1);
    asm volatile("" : : "r"(local.data()) : "memory");
}

template <std::size_t... kWhich>
constexpr auto list_functions(std::index_sequence<kWhich...> /*all*/) {
    return std::array{&descend<kWhich>...};
}

// As in a real program, the outer callers change less often than the inner ones.
void call_any(Work& work, int depth) {  // NOLINT(misc-no-recursion)
    constexpr int kChangingLevels = 8;
    static constexpr auto kAll = list_functions(std::make_index_sequence<kFunctions>{});
    if (depth == 0) {
        watch_clock(work);
        return;
    }
    kAll.at(depth > kChangingLevels ? static_cast<std::size_t>(depth) : work.random() % kFunctions)(
        work, depth);
}

}  // namespace
}  // namespace ringside

int main(int count, char** words) {
    using namespace ringside;  // NOLINT(google-build-using-namespace)
    const Timestamp end = monotonic_now() + parse_duration(count > 1 ? words[1] : "").value_or(0s);
    Work work;
    while (monotonic_now() < end) {
        call_any(work, kDepth);
    }
    std::ofstream{"interrupted"} << 100 * seconds_of(work.interrupted) / seconds_of(work.watched);
}
