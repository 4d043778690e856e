#include "timeline/explain/explanation.h"

#include <algorithm>
#include <set>

#include "timeline/explain/particulars.h"
#include "timeline/explain/zone_times.h"

namespace ringside {
namespace {

constexpr std::ptrdiff_t kStacksKept = 48;
constexpr std::size_t kFewestUnwound = 3;

// A thread that holds less than a tenth of a normal interval only passes the work on. The work is
// then that of the thread that holds the most, and of the main one.
Owners owners_of(const ThreadTable& threads, ThreadIndex thread, const Baseline& normal) {
    if (thread == kNoThread) {
        return {};
    }
    std::map<ThreadIndex, Duration> held{{thread, 0ns}};
    Duration length{};
    for (const Blame& blame : normal) {
        length += blame.length();
        for (const auto& [holder, time] : blame.held) {
            held[holder] += time;
        }
    }
    const auto most =
        std::ranges::max_element(held, {}, [](const auto& entry) { return entry.second; });
    if (10 * held[thread] < length) {
        return {thread, most->first, threads.find(main_thread_of(threads[thread].pid))};
    }
    return 2 * most->second > length ? Owners{thread, most->first} : Owners{thread};
}

// What one key took beyond its usual time.
struct Excess {
    BlameKey key;
    Duration time;
};
using Excesses = std::vector<Excess>;  // The largest first.

Duration total_of(const Excesses& excesses) {
    Duration total{};
    for (const Excess& excess : excesses) {
        total += excess.time;
    }
    return total;
}

// Whether others had the disk for a fifth of the time.
bool has_busy_disk(const Excesses& excesses) {
    Duration taken{};
    for (const Excess& excess : excesses) {
        taken += excess.key.reason == Reason::busy_disk ? excess.time : 0ns;
    }
    return 5 * taken >= total_of(excesses);
}

// Those that are alike in `trait`, together. The largest group comes first.
std::vector<Excesses> grouped_by(const Excesses& excesses, const auto& trait) {
    std::vector<Excesses> groups;
    std::map<decltype(trait(excesses.front().key)), std::size_t> positions;
    for (const Excess& excess : excesses) {
        const std::size_t position =
            positions.try_emplace(trait(excess.key), groups.size()).first->second;
        groups.resize(positions.size());
        groups[position].push_back(excess);
    }
    std::ranges::stable_sort(groups, std::greater{}, total_of);
    return groups;
}

// The group that is behind three fifths of the whole, if there is one.
std::optional<Excesses> dominant_by(const Excesses& excesses, const auto& trait) {
    Excesses largest = grouped_by(excesses, trait).front();
    const bool dominates = 5 * total_of(largest) >= 3 * total_of(excesses);
    return known_if(dominates, std::move(largest));
}

// An even choice of them, which stands for `time`.
void keep_some(const std::vector<SampledStack>& all, Duration time,
               std::vector<SampledStack>& kept) {
    const std::ptrdiff_t count = std::min(std::ssize(all), kStacksKept);
    for (std::ptrdiff_t at = 0; at < count; ++at) {
        const SampledStack& chosen = *(all.begin() + at * std::ssize(all) / count);
        kept.push_back({chosen.stack, chosen.file, time / count});
    }
}

BlameShare merged(const Blame& blame, const Excesses& excesses) {
    BlameShare sum;
    for (const Excess& excess : excesses) {
        if (const auto found = blame.find(excess.key); found != blame.end()) {
            sum.add(found->second);
        }
    }
    return sum;
}

class Comparison {
public:
    Comparison(Evidence evidence, ThreadHandle thread, Interval interval, const Blame& slow,
               const Baseline& normal)
        : evidence_(evidence),
          thread_(thread),
          interval_(interval),
          owners_(owners_of(evidence.threads, evidence.threads.find(thread), normal)),
          slow_(slow.seen_by(owners_)) {
        for (const Blame& blame : normal) {
            normal_.push_back(blame.seen_by(owners_));
        }
    }

    [[nodiscard]] Explanation explain() const;

private:
    [[nodiscard]] Duration usual(const auto& time_in) const;
    [[nodiscard]] Excesses excesses_of(Cause cause) const;
    [[nodiscard]] std::optional<Excesses> guilty_among(const Excesses& excesses) const;
    [[nodiscard]] std::vector<Competitor> competitors_among(const Excesses& excesses) const;
    [[nodiscard]] std::vector<SampledStack> stacks_of(const Excesses& excesses) const;
    [[nodiscard]] ThreadIndex awaited_in(BlameKey key, const BlameShare& share) const;
    [[nodiscard]] std::set<Pid> descendants_in(const std::vector<ThreadIndex>& chain) const;
    void add_threads(Finding& finding, BlameKey key) const;
    [[nodiscard]] std::optional<std::string> zone_of(ThreadIndex thread, Duration excess,
                                                     Interval piece) const;
    void add_particulars(Finding& finding, const BlameShare& share) const;
    [[nodiscard]] Finding examine(Cause cause, Duration excess) const;
    [[nodiscard]] ThreadRef remember(ThreadHandle handle) const;

    [[nodiscard]] ThreadRef remember(ThreadIndex index) const {
        return remember(evidence_.threads.handle_of(index));
    }
    [[nodiscard]] Pid pid_of(ThreadIndex index) const {
        return index == kNoThread ? kNoPid : evidence_.threads[index].pid;
    }
    [[nodiscard]] std::string name_of(ThreadIndex index) const {
        return index == kNoThread ? "" : evidence_.threads[index].name;
    }
    [[nodiscard]] bool is_owner(ThreadIndex index) const {
        return std::ranges::count(owners_, index) != 0;
    }

    Evidence evidence_;
    ThreadHandle thread_;
    Interval interval_;
    Owners owners_;
    Blame slow_;
    Baseline normal_;
};

// The median.
Duration Comparison::usual(const auto& time_in) const {
    std::vector<Duration> times(normal_.size());
    std::ranges::transform(normal_, times.begin(), time_in);
    if (times.empty()) {
        return 0ns;
    }
    const auto middle = times.begin() + std::ssize(times) / 2;
    std::ranges::nth_element(times, middle);
    return *middle;
}

// With the name that it had then, if it has run another program since.
ThreadRef Comparison::remember(ThreadHandle handle) const {
    ThreadRef ref = ThreadRef::to(handle, evidence_.threads, evidence_.domains);
    if (evidence_.threads.contains(handle) &&
        evidence_.threads[handle.index].last_exec > interval_.end) {
        ref.then.name = evidence_.threads[handle.index].name_before_exec;
    }
    return ref;
}

Excesses Comparison::excesses_of(Cause cause) const {
    Excesses excesses;
    for (const auto& [key, share] : slow_) {
        if (key.cause != cause) {
            continue;
        }
        const Duration excess = share.time - usual([&key](const Blame& other) {
                                    return other.contains(key) ? other.at(key).time : 0ns;
                                });
        if (excess > 0ns) {
            excesses.push_back({key, excess});
        }
    }
    std::ranges::stable_sort(excesses, std::greater{}, &Excess::time);
    return excesses;
}

// Threads of one name, or of one process, are one party.
std::optional<Excesses> Comparison::guilty_among(const Excesses& excesses) const {
    if (auto named = dominant_by(excesses, [this](BlameKey key) { return name_of(key.culprit); })) {
        return named;
    }
    return dominant_by(excesses, [this](BlameKey key) {
        const Pid pid = pid_of(key.culprit);
        return std::pair{pid, pid == kNoPid ? key.culprit : kNoThread};
    });
}

std::vector<Competitor> Comparison::competitors_among(const Excesses& excesses) const {
    const auto identity_in = [this](BlameKey key) {
        return std::pair{pid_of(key.culprit), name_of(key.culprit)};
    };
    std::vector<Competitor> competitors;
    for (const Excesses& group : grouped_by(excesses, identity_in)) {
        const ThreadIndex busiest = group.front().key.culprit;
        const double share = seconds_of(total_of(group)) / seconds_of(total_of(excesses));
        if (busiest != kNoThread && share >= 0.01 && competitors.size() < kCompetitorsKept) {
            competitors.push_back({remember(busiest), share});
        }
    }
    return competitors;
}

std::vector<SampledStack> Comparison::stacks_of(const Excesses& excesses) const {
    const BlameShare slow = merged(slow_, excesses);
    BlameShare normal;
    for (const Blame& blame : normal_) {
        normal.add(merged(blame, excesses));
    }
    const auto kind =
        slow.unwound.size() >= kFewestUnwound ? &BlameShare::unwound : &BlameShare::samples;
    std::vector<SampledStack> stacks;
    keep_some(slow.*kind, slow.time, stacks);
    keep_some(normal.*kind, total_of(excesses) - slow.time, stacks);
    return stacks;
}

// The thread of which the cause can be said. kNoThread where all after the owner only passed it on.
ThreadIndex Comparison::awaited_in(BlameKey key, const BlameShare& share) const {
    switch (key.cause) {
        case Cause::gpu_bound:
            return pid_of(key.culprit) == pid_of(share.chain.front()) ? kNoThread : key.culprit;
        case Cause::gpu_contended:
        case Cause::display:
            return kNoThread;
        case Cause::io:
            return key.reason == Reason::busy_disk ? share.chain.back() : key.culprit;
        case Cause::preempted:
        case Cause::stopped:
        case Cause::unknown:
            return share.chain.back();
        default:
            return key.culprit;
    }
}

// Of its first thread's process.
std::set<Pid> Comparison::descendants_in(const std::vector<ThreadIndex>& chain) const {
    const Pid own = pid_of(chain.front());
    std::set<Pid> descendants;
    for (const ThreadIndex index : chain) {
        const Pid pid = pid_of(index);
        const ThreadIndex main = evidence_.threads.find(main_thread_of(pid));
        const Pid parent = evidence_.threads[main == kNoThread ? index : main].parent;
        if (is_process(own) && pid != own && (parent == own || descendants.contains(parent))) {
            descendants.insert(pid);
        }
    }
    return descendants;
}

void Comparison::add_threads(Finding& finding, BlameKey key) const {
    const BlameShare& share = slow_.at(key);
    if (share.chain.empty()) {
        return;
    }
    finding.venue = share.venue;
    finding.chain.clear();
    finding.owner.reset();
    for (const ThreadIndex index : share.chain) {
        finding.chain.push_back(remember(index));
        const bool is_relay = index == owners_.front() && owners_.size() > 1 && owners_[1] != index;
        finding.owner = is_owner(index) && !is_relay ? finding.chain.back() : finding.owner;
    }
    const ThreadIndex awaited = awaited_in(key, share);
    if (awaited == kNoThread) {
        finding.owner = finding.owner.value_or(finding.chain.front());
    } else if (is_owner(awaited)) {
        finding.owner = remember(awaited);
    } else {
        finding.awaited = remember(awaited);
        finding.awaits_child = descendants_in(share.chain).contains(pid_of(awaited));
    }
}

// The shortest, and so the innermost, of those that hold half of the excess and were open in
// `piece`.
std::optional<std::string> Comparison::zone_of(ThreadIndex thread, Duration excess,
                                               Interval piece) const {
    std::optional<std::string> innermost;
    Duration shortest = Duration::max();
    for (const auto& [zone, time] : slow_.zones) {
        const auto time_in = [&zone](const Blame& other) {
            return other.zones.contains(zone) ? other.zones.at(zone) : 0ns;
        };
        if (zone.first == thread && time < shortest && 2 * (time - usual(time_in)) >= excess &&
            was_in_zone(evidence_.journal, evidence_.threads.handle_of(thread), zone.second,
                        piece)) {
            innermost = zone.second;
            shortest = time;
        }
    }
    return innermost;
}

void Comparison::add_particulars(Finding& finding, const BlameShare& share) const {
    const auto index_of = [this](const std::optional<ThreadRef>& thread) {
        return thread ? evidence_.threads.find(thread->handle) : kNoThread;
    };
    const ThreadIndex owner = index_of(finding.owner);
    const ThreadIndex awaited = index_of(finding.awaited);
    finding.owner_sleep = typical_sleep(share, owner, finding);
    finding.awaited_sleep = typical_sleep(share, awaited, finding);
    for (const ThreadIndex thread : {awaited, owner}) {
        if (!finding.zone && finding.excess > 0ns) {
            finding.zone = zone_of(thread, finding.excess, share.longest);
        }
    }
    add_pipelines(finding, evidence_, interval_);
    if (finding.cause == Cause::memory) {
        add_memory_takers(finding, evidence_, interval_);
    }
}

Finding Comparison::examine(Cause cause, Duration excess) const {
    Finding finding{.cause = cause,
                    .time = slow_.by_cause()[cause],
                    .excess = excess,
                    .chain = {remember(thread_)},
                    .owner = remember(thread_)};
    const Excesses all = excesses_of(cause);
    if (all.empty()) {
        return finding;
    }
    const std::optional<Excesses> guilty = guilty_among(all);
    const Excesses& blamed = guilty ? *guilty : all;
    const auto of_one_kind = dominant_by(blamed, [](BlameKey key) { return key.reason; });
    const Excesses& described = of_one_kind ? *of_one_kind : blamed;
    const BlameKey key = described.front().key;
    finding.reason = of_one_kind ? key.reason : Reason::none;
    finding.doubt = key.doubt;
    finding.stacks = stacks_of(described);
    add_threads(finding, key);
    const bool is_contended =
        cause == Cause::preempted || cause == Cause::gpu_contended || has_busy_disk(all);
    if (is_contended || cause == Cause::blocked) {
        finding.competitors = competitors_among(all);
    }
    const bool is_shared =
        !finding.competitors.empty() && finding.competitors.front().share < kNearlyAll;
    const bool is_cpu_lost =
        finding.reason == Reason::steal || finding.reason == Reason::interrupts;
    if ((!is_contended && !is_shared) || is_cpu_lost) {
        finding.time = merged(slow_, described).time;
    }
    if (guilty && key.culprit != kNoThread) {
        finding.culprit = remember(key.culprit);
    }
    if (finding.reason == Reason::page_faults) {
        const auto& faults = evidence_.journal.annotations(
            AnnotationKind::major_fault, evidence_.threads.handle_of(key.culprit));
        finding.page_faults = std::ssize(ending_in(faults, interval_));
    }
    add_particulars(finding, merged(slow_, is_contended || is_shared ? all : described));
    return finding;
}

Explanation Comparison::explain() const {
    Explanation explanation{
        .interval = interval_, .breakdown = slow_.by_cause(), .has_norm = !normal_.empty()};
    explanation.outline = outline_of(evidence_, slow_.pieces, interval_);
    EnumArray<Cause, Duration> excess;
    for (const Cause cause : kEvery<Cause>) {
        explanation.usual[cause] =
            usual([cause](const Blame& other) { return other.by_cause()[cause]; });
        excess[cause] = explanation.breakdown[cause] - explanation.usual[cause];
    }
    auto causes = kEvery<Cause>;
    std::ranges::stable_sort(causes, std::greater{}, [&](Cause cause) { return excess[cause]; });
    const Cause first = excess[causes[0]] > 0ns ? causes[0] : Cause::unknown;
    explanation.first = examine(first, std::max(excess[first], 0ns));
    if (const Cause second = causes[1];
        excess[second] > 0ns && 2 * excess[second] >= excess[first]) {
        explanation.second = examine(second, excess[second]);
    }
    return explanation;
}

}  // namespace

void Explanation::list_stacks(IndexSet<StackIndex>& listed) const {
    const auto list = [&listed](const Finding& finding) {
        for (const SampledStack& sampled : finding.stacks) {
            listed.insert(sampled.stack);
        }
        for (const auto& sleep : {finding.owner_sleep, finding.awaited_sleep}) {
            if (sleep && sleep->stack != kNoStack) {
                listed.insert(sleep->stack);
            }
        }
    };
    list(first);
    if (second) {
        list(*second);
    }
}

Explanation compare(Evidence evidence, ThreadHandle thread, Interval interval, const Blame& slow,
                    const Baseline& normal) {
    return Comparison{evidence, thread, interval, slow, normal}.explain();
}

}  // namespace ringside
