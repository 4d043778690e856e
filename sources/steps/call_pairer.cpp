#include "sources/steps/call_pairer.h"

#include <sched.h>

#include <algorithm>

namespace ringside {
namespace {

// A backlog is counted in notes, so none may be large.
constexpr std::size_t kBoundsInANote = 2 * 128;

// How far the stack pointer rises from a call to its return. On x86 the return address is taken
// off, and some 32-bit functions take their arguments off too.
#if defined(__x86_64__)
constexpr std::uint64_t kLeastRise = 4;
#else
constexpr std::uint64_t kLeastRise = 0;
#endif
constexpr std::uint64_t kMostRise = 256;

bool goes_by_stack(const ProbeHit& hit) {
    return hit.stack_pointer != 0 &&
           (hit.edge == StepEdge::call || hit.edge == StepEdge::function_return);
}

}  // namespace

// A call that is no further out on the stack than a new one was left by a longjmp or an exception.
void CallPairer::begin(std::vector<OpenCall>& open, const ProbeHit& hit) {
    while (goes_by_stack(hit) && !open.empty() && open.back().stack_pointer <= hit.stack_pointer) {
        open.pop_back();
    }
    if (open.size() == kDeepest && goes_by_stack(hit)) {
        return;
    }
    if (open.size() == kDeepest) {
        open.erase(open.begin());
    }
    open.push_back({hit.time, hit.stack_pointer});
}

std::optional<Timestamp> CallPairer::end(std::vector<OpenCall>& open, const ProbeHit& hit) {
    std::optional<Timestamp> start;
    if (!goes_by_stack(hit) && !open.empty()) {
        start = open.back().start;
        open.pop_back();
    }
    while (goes_by_stack(hit) && !open.empty() &&
           open.back().stack_pointer + kLeastRise <= hit.stack_pointer) {
        const bool is_near = hit.stack_pointer - open.back().stack_pointer <= kMostRise;
        start = is_near ? std::optional{open.back().start} : std::nullopt;
        open.pop_back();
    }
    return start;
}

void CallPairer::add(const ProbeHit& hit) {
    Calls& calls = calls_[{hit.task.tid, hit.step}];
    calls.pid = hit.task.pid;
    if (hit.edge == StepEdge::call || hit.edge == StepEdge::usdt_begin) {
        begin(calls.open, hit);
    } else if (const auto start = end(calls.open, hit)) {
        calls.ended.push_back(static_cast<std::uint64_t>(nanoseconds_of(*start)));
        calls.ended.push_back(static_cast<std::uint64_t>(nanoseconds_of(hit.time)));
    }
}

void CallPairer::forget_open_calls() {
    for (auto& [key, calls] : calls_) {
        calls.open.clear();
    }
}

void CallPairer::take_ended(Notes& notes) {
    for (auto& [key, calls] : calls_) {
        for (std::span rest{calls.ended}; !rest.empty();) {
            const std::span part = rest.first(std::min(rest.size(), kBoundsInANote));
            notes.emplace_back(StepsEnded{{calls.pid, key.first},
                                          names_[key.second],
                                          threshold_,
                                          {part.begin(), part.end()}});
            rest = rest.subspan(part.size());
        }
        calls.ended.clear();
    }
    std::erase_if(calls_, [](const auto& entry) { return entry.second.open.empty(); });
}

Timestamp CallPairer::oldest_start() const {
    Timestamp oldest = kNever;
    for (const auto& [key, calls] : calls_) {
        oldest = std::min(oldest, calls.open.empty() ? kNever : calls.open.front().start);
    }
    return oldest;
}

void CallPairer::forget_exited_threads() {
    std::erase_if(calls_, [](const auto& entry) {
        return entry.second.ended.empty() && sched_getscheduler(number(entry.first.first)) < 0;
    });
}

}  // namespace ringside
