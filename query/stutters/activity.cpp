#include "query/stutters/activity.h"

#include <algorithm>
#include <array>
#include <ranges>
#include <set>

#include "base/text.h"
#include "query/stutters/code_roles.h"

namespace ringside {
namespace {

constexpr std::size_t kDeepestStack = 128;
constexpr std::size_t kPortionsKept = 5;
constexpr std::ptrdiff_t kNearCalls = 3;

// One of the stacks, in names.
struct Trace {
    SampledStack sampled;
    std::vector<Call> calls;  // Innermost first.
    Reason reason = Reason::none;

    [[nodiscard]] bool is_slow() const { return sampled.weight > 0ns; }
    // The runtime and the kernel work for their callers.
    [[nodiscard]] const Call& innermost_own() const {
        const auto found = std::ranges::find_if(calls, [](const Call& call) {
            return call.role != Role::runtime && call.role != Role::kernel;
        });
        return found == calls.end() ? calls.front() : *found;
    }
};
using Traces = std::vector<Trace>;

Traces traces_of(const StackTable& table, std::span<const SampledStack> stacks) {
    std::map<CodeIndex, Call> codes{{kNowhere, {"", "unknown code", Role::unknown}}};
    const auto call_at = [&](const Stack& stack) {
        const CodeIndex index = is_real_code(stack.code) ? stack.code : kNowhere;
        const Code& code = table.codes[index];
        if (!codes.contains(index)) {
            codes.emplace(index, call_into(code.id));
        }
        const auto function = range_at(code.functions, stack.place);
        return function == code.functions.end() ? codes.at(index)
                                                : call_to(function->second.name, codes.at(index));
    };
    Traces traces;
    for (const SampledStack& sampled : stacks) {
        std::vector calls{call_at(table.stacks[sampled.stack])};
        for (StackIndex index = table.stacks[sampled.stack].caller;
             index != kNoStack && calls.size() < kDeepestStack;
             index = table.stacks[index].caller) {
            if (is_real_code(table.stacks[index].code)) {
                calls.push_back(call_at(table.stacks[index]));
            }
        }
        const Reason reason = reason_in(calls);
        traces.push_back({sampled, std::move(calls), reason});
    }
    return traces;
}

using PortionKey = std::pair<Reason, std::string_view>;

std::vector<Portion> portions_by(const Traces& traces, PortionKey (*key_of)(const Trace&)) {
    std::map<PortionKey, Duration> excess;
    for (const Trace& trace : traces) {
        excess[key_of(trace)] += trace.sampled.weight;
    }
    std::erase_if(excess, [](const auto& entry) { return entry.second <= 0ns; });
    Duration total{};
    for (const auto& [key, time] : excess) {
        total += time;
    }
    std::vector<Portion> portions;
    portions.reserve(excess.size());
    for (const auto& [key, time] : excess) {
        portions.push_back(
            {key.first, std::string{key.second}, seconds_of(time) / seconds_of(total)});
    }
    std::ranges::stable_sort(portions, std::greater{}, &Portion::share);
    std::erase_if(portions, [](const Portion& portion) { return portion.share < 0.01; });
    portions.resize(std::min(portions.size(), kPortionsKept));
    return portions;
}

PortionKey by_function(const Trace& trace) {
    const Call& call = trace.innermost_own();
    return {Reason::none, call.has_symbol() ? call.function : call.library};
}

PortionKey by_reason(const Trace& trace) {
    if (trace.reason != Reason::none) {
        return {trace.reason, ""};
    }
    const Call& innermost = trace.calls.front();
    return {Reason::none,
            (innermost.role == Role::kernel ? innermost : trace.innermost_own()).library};
}

// The functions that hold more than that share of the excess, with all that they call.
std::set<Call> holders_in(const Traces& traces, double share) {
    std::map<Call, Duration> held;
    Duration total{};
    for (const Trace& trace : traces) {
        total += trace.sampled.weight;
        for (const Call& call : std::set(trace.calls.begin(), trace.calls.end())) {
            held[call] += trace.sampled.weight;
        }
    }
    std::set<Call> holders;
    for (const auto& [call, time] : held) {
        if (!call.function.empty() && time > 0ns && time > share * total) {
            holders.insert(call);
        }
    }
    return holders;
}

// One that does what most of them do, and goes through the most holders.
const Trace& typical_of(const Traces& traces, const std::set<Call>& holders, Reason reason) {
    return *std::ranges::max_element(traces, {}, [&](const Trace& trace) {
        const auto is_in_trace = [&](const Call& call) {
            return std::ranges::count(trace.calls, call) != 0;
        };
        return std::tuple{trace.is_slow(), std::ranges::count_if(holders, is_in_trace),
                          trace.reason == reason};
    });
}

// Whether normal intervals run in it too.
bool is_usual(const Call& call, const Traces& traces) {
    return std::ranges::any_of(traces, [&call](const Trace& trace) {
        return !trace.is_slow() && std::ranges::count(trace.calls, call) != 0;
    });
}

// The program's own, if any holder is. Another's says less than a reason does.
std::optional<Call> deepest_holder(const Traces& traces, const Trace& trace,
                                   const std::set<Call>& holders) {
    std::vector<Call> held;
    for (const Call& call : trace.calls) {
        if (holders.contains(call) && std::ranges::count(held, call) == 0) {
            held.push_back(call);
        }
    }
    const auto own = std::ranges::find(held, Role::program, &Call::role);
    if (own == held.end()) {
        return held.empty() || trace.reason != Reason::none ? std::nullopt
                                                            : std::optional{held.front()};
    }
    if (own->has_symbol()) {
        return *own;
    }
    // A stripped program still names what it exports, and a near caller's name beats an address.
    const auto near = std::ranges::subrange(own, held.end()) | std::views::take(kNearCalls);
    const auto named = std::ranges::find_if(near, [&](const Call& call) {
        return call.has_symbol() && call.library == own->library && !is_usual(call, traces) &&
               !is_listed(call.function, "main _start");
    });
    return named == near.end() ? *own : *named;
}

// A descriptor is looked up late, and may have been another file's by then. So most must agree.
std::optional<std::string> file_of(const Traces& traces, Reason reason) {
    std::map<std::string_view, int> counts;
    int total = 0;
    for (const Trace& trace : traces) {
        if (trace.is_slow() && trace.reason == reason && trace.sampled.file) {
            ++counts[*trace.sampled.file];
            ++total;
        }
    }
    const auto most = std::ranges::find_if(
        counts, [total](const auto& entry) { return 2 * entry.second > total; });
    return most == counts.end() || most->second < 2 ? std::nullopt
                                                    : std::optional{std::string{most->first}};
}

bool is_file_call(const Portion& portion) {
    return portion.reason == Reason::read || portion.reason == Reason::write ||
           portion.reason == Reason::fsync;
}

std::vector<std::string> names_in(const StackTable& table, StackIndex index) {
    std::vector<std::string> names;
    for (; index != kNoStack && names.size() < kDeepestStack; index = table.stacks[index].caller) {
        names.push_back(table.name_of(table.stacks[index]));
    }
    return names;
}

// SDL, libxcb, the standard libraries of C++ and Python and the like sleep for the program.
bool is_wrapper(const Call& call) {
    const std::string_view scope = call.function.substr(0, call.function.find_first_of("<("));
    return scope.starts_with("std::") || scope.contains(" std::") ||
           scope.starts_with("__gthread") || call.function.contains("/lib/python3") ||
           (call.library.starts_with("lib") && call.library.contains(".so."));
}

const Call* caller_of_sleep(const std::vector<Call>& calls) {
    const auto rank_of = [](const Call& call) {
        const bool is_program = call.role == Role::program;
        const bool is_named = is_program && call.has_symbol() && call.function != "_start";
        return std::tuple{is_named && !is_wrapper(call), is_named,
                          is_program && !call.has_symbol()};
    };
    const auto best = std::ranges::max_element(calls, {}, rank_of);
    return rank_of(*best) == std::tuple{false, false, false} ? nullptr : &*best;
}

}  // namespace

SleepPlace place_of_sleep(const StackTable& table, const SampledSleep& sleep) {
    SleepPlace place{.kind = sleep.kind,
                     .file = sleep.file ? std::optional{*sleep.file} : std::nullopt};
    if (sleep.stack == kNoStack) {
        return place;
    }
    const std::array stacks{SampledStack{sleep.stack}};
    const Trace trace = traces_of(table, stacks).front();
    place.stack = names_in(table, sleep.stack);
    place.is_in_graphics_driver = trace.reason == Reason::graphics_driver;
    if (const Call* caller = caller_of_sleep(trace.calls);
        caller != nullptr && !caller->function.empty()) {
        place.function = caller->function;
    } else if (caller != nullptr) {
        place.library = caller->library;
    }
    return place;
}

Activity activity_in(const StackTable& table, std::span<const SampledStack> stacks) {
    const Traces traces = traces_of(table, stacks);
    Activity activity{.hot = portions_by(traces, by_function),
                      .division = portions_by(traces, by_reason)};
    if (std::ranges::count_if(traces, &Trace::is_slow) < 2 || activity.division.empty()) {
        return {};
    }
    if (activity.division.front().share > 0.5) {
        activity.reason = activity.division.front().reason;
    }
    if (const auto call = std::ranges::find_if(activity.division, is_file_call);
        call != activity.division.end()) {
        activity.file = file_of(traces, call->reason);
    }
    std::set<Call> holders = holders_in(traces, 1.0 / 2);
    if (holders.empty()) {
        holders = holders_in(traces, 1.0 / 3);
        activity.is_spread = !holders.empty();
    }
    const Trace& typical = typical_of(traces, holders, activity.reason);
    if (const auto holder = deepest_holder(traces, typical, holders)) {
        activity.function = holder->function;
        activity.has_symbol = holder->has_symbol();
    }
    activity.stack = names_in(table, typical.sampled.stack);
    return activity;
}

}  // namespace ringside
