#include <fmt/format.h>

#include <ranges>

#include "base/text.h"
#include "query/summary/stutter_summary.h"

namespace ringside {
namespace {

constexpr std::ptrdiff_t kSharesNamed = 3;

std::string whole_milliseconds(Duration time) {
    return time < 9500us || time >= 10s ? format_duration(time)
                                        : fmt::format("{:.0f} ms", 1000 * seconds_of(time));
}

std::string percent_of(double share) {
    return fmt::format("{:.0f}%", 100 * share);
}

std::string name_and_domain(const Party& party) {
    return party.domain ? fmt::format("{} ({})", party.name, *party.domain) : party.name;
}

bool is_shared(const FindingFacts& finding) {
    return !finding.competitors.empty() && finding.competitors.front().share < kNearlyAll;
}

// "hog", or "cc1 (55%), ld (30%) and others". Empty if nobody is known.
std::string holders_of(const FindingFacts& finding) {
    if (!is_shared(finding)) {
        return finding.culprit ? name_and_domain(*finding.culprit) : "";
    }
    std::vector<std::string> names;
    double rest = 1;
    for (const Party& party : finding.competitors | std::views::take(kSharesNamed)) {
        const std::string domain = party.domain ? *party.domain + ", " : "";
        names.push_back(fmt::format("{} ({}{})", party.name, domain, percent_of(party.share)));
        rest -= party.share;
    }
    if (rest > 0.05 || names.size() == 1) {
        names.emplace_back("others");
    }
    return fmt::format("{} and {}", fmt::join(names.begin(), names.end() - 1, ", "), names.back());
}

std::string words_for(const Portion& portion, const Activity& activity) {
    const std::string file =
        activity.file ? activity.file->substr(activity.file->rfind('/') + 1) : "a file";
    switch (portion.reason) {
        case Reason::shader_compile:
            return "compiling shaders";
        case Reason::graphics_driver:
            return "in the graphics driver";
        case Reason::new_memory:
            return "faulting in new memory";
        case Reason::read:
            return "reading " + file;
        case Reason::write:
            return "writing " + file;
        case Reason::fsync:
            return "syncing " + file;
        default:
            return "in " + brief_function_name(portion.name);
    }
}

std::string shares_in(const std::vector<Portion>& portions, const Activity& activity) {
    std::vector<std::string> shares;
    for (const Portion& portion : portions | std::views::take(kSharesNamed)) {
        if (shares.empty() || portion.share >= 0.1) {
            shares.push_back(percent_of(portion.share) + " " + words_for(portion, activity));
        }
    }
    return fmt::format(" ({})", fmt::join(shares, ", "));
}

// ", mostly in load_level (70% in game, 30% in the graphics driver)"
std::string words_for(const Activity& activity) {
    if (activity.division.empty()) {
        return "";
    }
    const Portion& largest = activity.division.front();
    const bool is_one_kind = largest.share >= kNearlyAll;
    if (activity.is_spread && largest.reason == Reason::none) {
        return shares_in(activity.hot, activity);
    }
    const std::string function =
        activity.is_spread ? "" : brief_function_name(activity.function.value_or(""));
    const bool is_named = activity.has_symbol && !function.empty();
    if (is_one_kind && (largest.reason != Reason::none || function.empty())) {
        return fmt::format(", mostly {}{}", words_for(largest, activity),
                           is_named ? ", in " + function : "");
    }
    const std::string place = function.empty() ? "" : ", mostly in " + function;
    return is_one_kind && is_named ? place : place + shares_in(activity.division, activity);
}

std::string_view advice_for(Doubt doubt, const StutterFacts& facts) {
    if (doubt == Doubt::idle_cpu) {
        return "it was runnable while its CPU was idle, as when a host takes the CPU away";
    }
    if (doubt == Doubt::idle_gpu) {
        return "a GPU ended the wait, but no job was seen there meanwhile";
    }
    if (!facts.knows_wake_ups) {
        return "switches and wake-ups would say; they need root and the channel sched";
    }
    if (doubt != Doubt::no_waker) {
        return "records of that time are missing";
    }
    return facts.knows_interrupts ? "it was asleep, and no record shows what woke it"
                                  : "the channel irq would say what woke it";
}

std::string words_for_unknown(const FindingFacts& finding, const StutterFacts& facts) {
    const std::string time = whole_milliseconds(finding.time);
    if (finding.doubt == Doubt::never_woken) {
        return fmt::format("slept for {} with nothing to wake it, as in a deadlock", time);
    }
    return fmt::format("lost {} for an unknown cause: {}", time, advice_for(finding.doubt, facts));
}

std::string words_for_blocking(const FindingFacts& finding) {
    const std::string time = whole_milliseconds(finding.time);
    if (!finding.awaited) {
        return fmt::format("waited {} for other threads", time);
    }
    if (finding.reason == Reason::timer) {
        return "slept for " + time;
    }
    return finding.reason == Reason::busy
               ? fmt::format("ran for {}{}", time, words_for(finding.activity))
               : "kept it waiting for " + time;
}

std::string_view words_for_io(Reason reason) {
    if (reason == Reason::network) {
        return "the network";
    }
    return reason == Reason::page_faults ? "page faults" : "I/O";
}

std::string words_for_stop(const FindingFacts& finding) {
    const std::string time = whole_milliseconds(finding.time);
    if (finding.reason == Reason::debugger) {
        return fmt::format("was stopped for {} by a debugger{}", time,
                           finding.culprit ? ", " + finding.culprit->name : "");
    }
    return fmt::format("was stopped for {} by a signal{}", time,
                       finding.culprit ? ", until " + finding.culprit->name + " let it go on" : "");
}

std::string words_for_gpu(const FindingFacts& finding) {
    const std::string time = whole_milliseconds(finding.time);
    if (!finding.engine) {
        return fmt::format(
            "waited {} for the GPU; only a driver's job events could say for whose work", time);
    }
    if (finding.cause == Cause::gpu_bound) {
        return fmt::format("waited {} for its own work on {}", time, *finding.engine);
    }
    const std::string holders = holders_of(finding);
    return fmt::format("waited {} for {}, held by {}", time, *finding.engine,
                       holders.empty() ? "other work" : holders);
}

std::string predicate_of(const FindingFacts& finding, const StutterFacts& facts) {
    const std::string time = whole_milliseconds(finding.time);
    const std::string holders = holders_of(finding);
    switch (finding.cause) {
        case Cause::cpu_bound:
            return fmt::format("ran for {}{}", time, words_for(finding.activity));
        case Cause::preempted:
            return fmt::format("waited {} for a CPU{}", time,
                               holders.empty() ? "" : " held by " + holders);
        case Cause::throttled:
            return fmt::format("was throttled for {} by its cgroup's CPU quota", time);
        case Cause::blocked:
            return words_for_blocking(finding);
        case Cause::io:
            return fmt::format("waited {} for {}", time, words_for_io(finding.reason));
        case Cause::sleep:
            return facts.has_norm && facts.summary.has_ended
                       ? fmt::format("slept for {}, {} more than usual", time,
                                     whole_milliseconds(std::min(finding.excess, finding.time)))
                       : "slept for " + time;
        case Cause::gpu_bound:
        case Cause::gpu_contended:
            return words_for_gpu(finding);
        case Cause::display:
            return fmt::format("waited {} for the display", time);
        case Cause::stopped:
            return words_for_stop(finding);
        case Cause::unknown:
        case Cause::count:
            break;
    }
    return words_for_unknown(finding, facts);
}

// "render waited for worker, which ran for 30 ms"
std::string clause_of(const FindingFacts& finding, const StutterFacts& facts) {
    const std::string owner = finding.owner ? finding.owner->name : "the frame";
    if (finding.cause == Cause::blocked && is_shared(finding)) {
        const std::string doing = words_for(finding.activity);
        return fmt::format("{} waited {} for {}{}", owner, whole_milliseconds(finding.time),
                           holders_of(finding), doing.empty() ? "" : ", which were busy" + doing);
    }
    const std::string predicate = predicate_of(finding, facts);
    if (!finding.awaited) {
        return owner + " " + predicate;
    }
    return fmt::format("{} waited for {}{}, which {}", owner,
                       finding.awaits_child ? "its child process " : "",
                       name_and_domain(*finding.awaited), predicate);
}

std::string clauses_of(const StutterFacts& facts) {
    std::string text;
    for (const FindingFacts& finding : facts.findings) {
        text += (text.empty() ? "" : "; also, ") + clause_of(finding, facts);
    }
    return text;
}

}  // namespace

StutterSummary put_into_words(const StutterFacts& facts) {
    StutterSummary summary = facts.summary;
    summary.sentence =
        fmt::format("{}{}: {}", summary.has_ended ? "" : "frozen for ",
                    whole_milliseconds(summary.interval.length()), clauses_of(facts));
    return summary;
}

SlowdownSummary put_into_words(const SlowdownFacts& facts) {
    return {facts.interval, facts.change, facts.example.summary.cause,
            fmt::format("frames slowed from {} to {}: in one of them, {}",
                        whole_milliseconds(facts.change.before),
                        whole_milliseconds(facts.change.after), clauses_of(facts.example))};
}

}  // namespace ringside
