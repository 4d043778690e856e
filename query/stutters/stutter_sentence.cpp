#include <fmt/format.h>

#include <ranges>

#include "base/text.h"
#include "query/stutters/stutter_summary.h"

namespace ringside {
namespace {

constexpr std::ptrdiff_t kSharesNamed = 3;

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

std::string file_name_in(const std::optional<std::string>& path) {
    return path ? path->substr(path->rfind('/') + 1) : "a file";
}

std::string words_for(const Portion& portion, const Activity& activity) {
    const std::string file = file_name_in(activity.file);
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
            return "in " + words_for_function(portion.name);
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
        activity.is_spread ? "" : words_for_function(activity.function.value_or(""));
    const bool is_named = activity.has_symbol && !function.empty();
    if (is_one_kind && (largest.reason != Reason::none || function.empty())) {
        return fmt::format(", mostly {}{}", words_for(largest, activity),
                           is_named ? ", in " + function : "");
    }
    // An address says less than plain words do.
    const bool says_more = is_named || (!function.empty() && largest.reason == Reason::none);
    const std::string place = says_more ? ", mostly in " + function : "";
    return is_one_kind && says_more ? place : place + shares_in(activity.division, activity);
}

std::string words_for_running(const FindingFacts& finding) {
    if (finding.pipelines == 0) {
        return words_for(finding.activity);
    }
    const Activity& activity = finding.activity;
    return fmt::format(
        ", mostly compiling shaders for {} Vulkan pipeline{}{}", finding.pipelines,
        finding.pipelines == 1 ? "" : "s",
        activity.has_symbol ? ", in " + words_for_function(activity.function.value_or("")) : "");
}

// " in save_game", or nothing.
std::string words_for_place(const std::optional<SleepPlace>& sleep) {
    if (!sleep) {
        return "";
    }
    if (sleep->is_in_graphics_driver) {
        return " in the graphics driver";
    }
    if (sleep->function) {
        return " in " + words_for_function(*sleep->function);
    }
    return sleep->library ? " in " + *sleep->library : "";
}

// " on a lock in take_job", or nothing.
std::string words_for_wait(const std::optional<SleepPlace>& sleep) {
    constexpr auto kObjects = names_of<WaitKind>(
        {"", " on a lock", "", "", "", " on a socket", " on a pipe", "", "", "", ""});
    const bool says_more = sleep && !sleep->is_in_graphics_driver;
    return std::string{says_more ? kObjects[sleep->kind] : ""} + words_for_place(sleep);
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
        return fmt::format("slept for {}{} with nothing to wake it, as in a deadlock", time,
                           words_for_wait(finding.sleep()));
    }
    return fmt::format("lost {} for an unknown cause: {}", time, advice_for(finding.doubt, facts));
}

std::string words_for_blocking(const FindingFacts& finding) {
    const std::string time = whole_milliseconds(finding.time);
    if (!finding.awaited) {
        return fmt::format("waited {}{} for other threads", time,
                           words_for_wait(finding.owner_sleep));
    }
    if (finding.reason == Reason::timer) {
        return fmt::format("slept for {}{}", time, words_for_place(finding.awaited_sleep));
    }
    return finding.reason == Reason::busy
               ? fmt::format("ran for {}{}", time, words_for_running(finding))
               : "kept it waiting for " + time;
}

// "to sync save.bin", or "for I/O".
std::string purpose_of_io(const FindingFacts& finding) {
    const SleepPlace sleep = finding.sleep().value_or(SleepPlace{});
    switch (sleep.kind) {
        case WaitKind::read:
            return "to read " + file_name_in(sleep.file);
        case WaitKind::write:
            return "to write " + file_name_in(sleep.file);
        case WaitKind::fsync:
            return "to sync " + file_name_in(sleep.file);
        default:
            break;
    }
    if (finding.reason == Reason::network) {
        return "for the network";
    }
    return finding.reason == Reason::page_faults ? "for page faults" : "for I/O";
}

std::string words_for_io(const FindingFacts& finding) {
    std::string wait = fmt::format("waited {} {}{}", whole_milliseconds(finding.time),
                                   purpose_of_io(finding), words_for_place(finding.sleep()));
    if (!finding.disk) {
        return wait;
    }
    const std::string holders = finding.competitors.empty() ? "" : holders_of(finding);
    return holders.empty() ? fmt::format("{}, on the disk {}", wait, *finding.disk)
                           : fmt::format("{}, while the disk {} was busy with {}", wait,
                                         *finding.disk, holders);
}

std::string words_for_sleep(const FindingFacts& finding, const StutterFacts& facts) {
    const auto& sleep = finding.sleep();
    const bool has_timed_out =
        sleep && sleep->kind != WaitKind::timer && sleep->kind != WaitKind::unknown;
    const std::string text =
        fmt::format("slept for {}{}{}", whole_milliseconds(finding.time), words_for_wait(sleep),
                    has_timed_out ? " until a timeout" : "");
    const bool is_partly_usual = finding.excess + 1ms < finding.time;
    return facts.has_norm && facts.summary.has_ended && is_partly_usual
               ? fmt::format("{}, {} more than usual", text, whole_milliseconds(finding.excess))
               : text;
}

std::string_view words_for_shortage(Reason reason) {
    switch (reason) {
        case Reason::compaction:
            return "compacting memory";
        case Reason::swap:
            return "swapping memory in";
        case Reason::refault:
            return "reading back pages that had been reclaimed";
        default:
            return "reclaiming memory";
    }
}

std::string words_for_memory(const FindingFacts& finding) {
    std::string text = fmt::format("spent {} {}", whole_milliseconds(finding.time),
                                   words_for_shortage(finding.reason));
    if (const auto& limit = finding.memory_limit) {
        const std::string name = limit->cgroup == "/" ? "/" : file_name_in(limit->cgroup);
        text += fmt::format(", because the cgroup {} is at its limit", name);
        text += limit->bytes ? " of " + format_bytes(static_cast<double>(*limit->bytes)) : "";
    } else if (finding.is_at_memory_limit) {
        text += ", because its cgroup is at its limit";
    }
    const std::string takers = finding.competitors.empty() ? "" : holders_of(finding);
    return takers.empty() ? text : fmt::format("{}; {} had been taking memory", text, takers);
}

std::string words_for_preemption(const FindingFacts& finding) {
    const std::string time = whole_milliseconds(finding.time);
    if (finding.reason == Reason::steal) {
        return fmt::format("lost {} while this virtual machine's host ran something else", time);
    }
    if (finding.reason == Reason::interrupts) {
        return fmt::format("lost {} to interrupts, mostly {}", time,
                           finding.interrupt.value_or("unknown ones"));
    }
    const std::string holders = holders_of(finding);
    return fmt::format("waited {} for a CPU{}", time, holders.empty() ? "" : " held by " + holders);
}

std::string words_for_stop(const FindingFacts& finding) {
    const std::string time = whole_milliseconds(finding.time);
    if (finding.reason == Reason::debugger) {
        return fmt::format("was stopped for {} by a debugger{}", time,
                           finding.culprit ? ", " + finding.culprit->name : "");
    }
    const bool is_frozen = finding.reason == Reason::freezer;
    std::string text = fmt::format("was stopped for {} by {}", time,
                                   is_frozen ? "its cgroup's freezer" : "a signal");
    if (!finding.culprit) {
        return text;
    }
    const std::string& who = finding.culprit->name;
    if (finding.doubt == Doubt::no_sender) {
        return fmt::format("{}, until {} let it go on", text, who);
    }
    return is_frozen ? fmt::format("{}, which {} had set", text, who) : text + " from " + who;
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
    switch (finding.cause) {
        case Cause::cpu_bound:
            return fmt::format("ran for {}{}", time, words_for_running(finding));
        case Cause::preempted:
            return words_for_preemption(finding);
        case Cause::throttled:
            return fmt::format("was throttled for {} by its cgroup's CPU quota", time);
        case Cause::blocked:
            return words_for_blocking(finding);
        case Cause::io:
            return words_for_io(finding);
        case Cause::sleep:
            return words_for_sleep(finding, facts);
        case Cause::memory:
            return words_for_memory(finding);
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

// Whether both are of one wait for one thread, which then needs naming only once.
bool is_one_wait(const FindingFacts& first, const FindingFacts& second) {
    const auto is_single = [](const FindingFacts& finding) {
        return finding.awaited && (finding.cause != Cause::blocked || !is_shared(finding));
    };
    const auto names_in = [](const FindingFacts& finding) {
        return std::pair{finding.owner.value_or(Party{}).name,
                         finding.awaited.value_or(Party{}).name};
    };
    return is_single(first) && is_single(second) && names_in(first) == names_in(second);
}

// "render waited for worker, which ran for 30 ms". `more` is said of the same thread.
std::string clause_of(const FindingFacts& finding, const StutterFacts& facts,
                      const std::string& more = "") {
    const std::string owner = finding.owner ? finding.owner->name : "the frame";
    const std::string wait = words_for_wait(finding.owner_sleep);
    const std::string zone = finding.zone ? fmt::format(", in the zone \"{}\"", *finding.zone) : "";
    if (finding.cause == Cause::blocked && is_shared(finding)) {
        const std::string doing = words_for_running(finding);
        return fmt::format("{} waited {}{} for {}{}{}", owner, whole_milliseconds(finding.time),
                           wait, holders_of(finding),
                           doing.empty() ? "" : ", which were busy" + doing, zone);
    }
    const std::string predicate = predicate_of(finding, facts) + zone;
    if (!finding.awaited) {
        return owner + " " + predicate;
    }
    return fmt::format("{} waited for {}{}, which {}{}{}", owner,
                       finding.awaits_child ? "its child process " : "",
                       name_and_domain(*finding.awaited), predicate, more,
                       wait.empty() ? "" : "; the wait was" + wait);
}

std::string clauses_of(const StutterFacts& facts) {
    const FindingFacts& first = facts.findings.front();
    const FindingFacts& last = facts.findings.back();
    if (&first == &last) {
        return clause_of(first, facts);
    }
    return is_one_wait(first, last)
               ? clause_of(first, facts, ", and also " + predicate_of(last, facts))
               : clause_of(first, facts) + "; also, " + clause_of(last, facts);
}

std::string words_for(const Circumstance& circumstance) {
    const auto& [change, device, before, after] = circumstance;
    switch (change) {
        case Change::cpu_clock:
            return fmt::format("the CPU's clock fell from {:.0f} to {:.0f} MHz", before, after);
        case Change::cpu_throttled:
            return "the CPU was throttled for heat";
        case Change::efficiency_cores:
            return "the work moved to efficiency cores";
        case Change::gpu_clock:
            return fmt::format("the clock of the GPU {} fell from {:.0f} to {:.0f} MHz", device,
                               before, after);
        case Change::gpu_throttled:
            return fmt::format("the GPU {} was throttled", device);
        default:
            return fmt::format("the memory of the GPU {} was full", device);
    }
}

}  // namespace

StutterSummary put_into_words(const StutterFacts& facts) {
    StutterSummary summary = facts.summary;
    summary.sentence =
        fmt::format("{}{}: {}", summary.has_ended ? "" : "frozen for ",
                    whole_milliseconds(summary.interval.length()), clauses_of(facts));
    summary.gist = gist_of(facts.findings.front());
    return summary;
}

SlowdownSummary put_into_words(const SlowdownFacts& facts) {
    std::string changes;
    for (const Circumstance& circumstance : facts.circumstances) {
        changes += (changes.empty() ? " as " : " and ") + words_for(circumstance);
    }
    return {facts.interval, facts.change, facts.example.summary.cause,
            fmt::format("frames slowed from {} to {}{}: in one of them, {}",
                        whole_milliseconds(facts.change.before),
                        whole_milliseconds(facts.change.after), changes, clauses_of(facts.example)),
            facts.circumstances};
}

}  // namespace ringside
