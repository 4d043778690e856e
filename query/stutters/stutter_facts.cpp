#include <fmt/core.h>

#include "query/knowledge.h"
#include "query/stutters/stutter_summary.h"
#include "timeline/model.h"

namespace ringside {
namespace {

bool is_unchanged(const Model& model, const ThreadRef& thread, Timestamp since) {
    return model.threads.contains(thread.handle) &&
           model.threads[thread.handle.index].last_exec <= since;
}

Party party_for(const Model& model, const Explanation& stutter, const ThreadRef& thread) {
    const bool is_same = is_unchanged(model, thread, stutter.interval.end);
    const Identity who = is_same ? thread.now(model.threads, model.domains) : thread.then;
    Party party{
        who.name.value_or(who.tid ? fmt::format("thread {}", number(*who.tid)) : "a thread")};
    if (is_same && thread.then.domain != stutter.first.chain.front().then.domain) {
        const std::string& domain = model.domains[model.threads[thread.handle.index].domain].name;
        party.domain = known_if(domain != party.name, domain);
    }
    return party;
}

// One of the program's own threads that has only inherited its name goes by its id.
Party awaited_party(const Model& model, const Explanation& stutter, const ThreadRef& thread) {
    Party party = party_for(model, stutter, thread);
    if (!model.threads.contains(thread.handle)) {
        return party;
    }
    const Thread& awaited = model.threads[thread.handle.index];
    const Identity& first = stutter.first.chain.front().then;
    const bool is_inherited =
        party.name == first.name || party.name == model.domains[awaited.domain].name;
    if (is_inherited && awaited.pid == first.pid && awaited.tid != main_thread_of(awaited.pid)) {
        party.name = fmt::format("thread {} of {}", number(awaited.tid), party.name);
    }
    return party;
}

std::vector<Party> competitors_by_name(const Model& model, const Explanation& stutter,
                                       const Finding& finding) {
    std::vector<Party> parties;
    for (const Competitor& competitor : finding.competitors) {
        Party party = party_for(model, stutter, competitor.thread);
        const auto same = std::ranges::find_if(parties, [&party](const Party& other) {
            return other.name == party.name && other.domain == party.domain;
        });
        if (same == parties.end()) {
            party.share = competitor.share;
            parties.push_back(std::move(party));
        } else {
            same->share += competitor.share;
        }
    }
    std::ranges::stable_sort(parties, std::greater{}, &Party::share);
    return parties;
}

FindingFacts facts_of_finding(const Model& model, const Explanation& stutter,
                              const Finding& finding) {
    const auto party_of = [&](const std::optional<ThreadRef>& thread) {
        return thread ? std::optional{party_for(model, stutter, *thread)} : std::nullopt;
    };
    const auto place_of = [&](const std::optional<SampledSleep>& sleep) {
        return sleep ? std::optional{place_of_sleep(model.profile.table(), *sleep)} : std::nullopt;
    };
    const Venue& venue = finding.venue;
    return {.cause = finding.cause,
            .reason = finding.reason,
            .doubt = finding.doubt,
            .time = finding.time,
            .excess = finding.excess,
            .awaits_child = finding.awaits_child,
            .owner = party_of(finding.owner),
            .awaited = finding.awaited
                           ? std::optional{awaited_party(model, stutter, *finding.awaited)}
                           : std::nullopt,
            .culprit = party_of(finding.culprit),
            .competitors = competitors_by_name(model, stutter, finding),
            .engine = venue.engine == kNoEngine ? std::nullopt
                                                : std::optional{model.engines[venue.engine].name},
            .activity = activity_in(model.profile.table(), finding.stacks),
            .owner_sleep = place_of(finding.owner_sleep),
            .awaited_sleep = place_of(finding.awaited_sleep),
            .zone = finding.zone,
            .disk = known_if(venue.disk != kNoDisk, model.disks.name_of(venue.disk)),
            .interrupt = venue.interrupt ? std::optional{*venue.interrupt} : std::nullopt,
            .pipelines = finding.pipelines.count,
            .is_at_memory_limit = finding.is_at_memory_limit,
            .memory_limit = finding.memory_limit};
}

constexpr auto kReasonForWait = table_of<WaitKind, Reason>(
    {Reason::none, Reason::lock, Reason::read, Reason::write, Reason::fsync, Reason::socket,
     Reason::pipe, Reason::poll, Reason::child, Reason::timer, Reason::freezer});

// The one that says most.
Reason reason_for(const FindingFacts& finding) {
    if (finding.pipelines > 0) {
        return Reason::shader_compile;
    }
    const bool is_blocked = finding.cause == Cause::blocked;
    const bool ran = is_blocked || finding.cause == Cause::cpu_bound;
    if (ran && finding.activity.reason != Reason::none) {
        return finding.activity.reason;
    }
    if (is_blocked && finding.awaits_child) {
        return Reason::child;
    }
    const bool slept = is_blocked || finding.cause == Cause::sleep || finding.cause == Cause::io;
    const auto& sleep = is_blocked ? finding.owner_sleep : finding.sleep();
    return slept && sleep && sleep->kind != WaitKind::unknown ? kReasonForWait[sleep->kind]
                                                              : finding.reason;
}

// For a thread that did not run, the place is that of its sleep.
Activity place_in(const FindingFacts& finding) {
    Activity activity = finding.activity;
    const auto& sleep = finding.sleep() ? finding.sleep() : finding.owner_sleep;
    if (!sleep) {
        return activity;
    }
    if (activity.stack.empty() || finding.cause == Cause::io) {
        activity = {.function = sleep->function, .stack = sleep->stack};
    }
    activity.file = activity.file ? activity.file : sleep->file;
    return activity;
}

StutterSummary summary_of(const Model& model, const Explanation& stutter,
                          const FindingFacts& first) {
    const Finding& finding = stutter.first;
    StutterSummary summary{.interval = stutter.interval,
                           .cause = finding.cause,
                           .breakdown = stutter.breakdown,
                           .excess = finding.excess,
                           .reason = reason_for(first),
                           .activity = place_in(first),
                           .engine = first.engine,
                           .page_faults = known_if(finding.cause == Cause::io, finding.page_faults),
                           .has_ended = stutter.has_ended,
                           .wait_stack = first.owner_sleep.value_or(SleepPlace{}).stack,
                           .zone = first.zone,
                           .disk = first.disk,
                           .interrupt = first.interrupt,
                           .memory_limit = first.memory_limit,
                           .pipelines = known_if(first.pipelines > 0, first.pipelines)};
    if (finding.culprit) {
        summary.culprit = finding.culprit->now(model.threads, model.domains);
    }
    for (const auto& [thread, share] : finding.competitors) {
        summary.competitors.push_back({thread.now(model.threads, model.domains), share});
    }
    for (const ThreadRef& thread : finding.chain) {
        summary.chain.push_back(thread.now(model.threads, model.domains));
    }
    return summary;
}

}  // namespace

StutterFacts facts_of(const Model& model, const Explanation& stutter) {
    std::vector findings{facts_of_finding(model, stutter, stutter.first)};
    if (stutter.second) {
        findings.push_back(facts_of_finding(model, stutter, *stutter.second));
    }
    return {.summary = summary_of(model, stutter, findings.front()),
            .findings = std::move(findings),
            .has_norm = stutter.has_norm,
            .knows_wake_ups = known_in(model)[Quantity::delays],
            .knows_interrupts = model.coverage.interrupts &&
                                !model.health.has_missed(ChannelKind::irq, stutter.interval)};
}

SlowdownFacts facts_of(const Model& model, const Slowdown& slowdown) {
    return {slowdown.interval, slowdown.change, facts_of(model, slowdown.example),
            slowdown.circumstances};
}

}  // namespace ringside
