#include "timeline/explain/blame.h"

#include <algorithm>

namespace ringside {
namespace {

BlameKey relabelled(BlameKey key, const Owners& owners) {
    const bool is_own = key.culprit == kNoThread || std::ranges::count(owners, key.culprit) != 0;
    if (key.cause == Cause::unknown) {
        // That it waited for another thread is known, even where nothing more is.
        return is_own ? BlameKey{.cause = Cause::unknown, .doubt = key.doubt}
                      : BlameKey{Cause::blocked, key.culprit};
    }
    if (!is_own && key.cause == Cause::cpu_bound) {
        return {Cause::blocked, key.culprit, Reason::busy};
    }
    return !is_own && key.cause == Cause::sleep
               ? BlameKey{Cause::blocked, key.culprit, Reason::timer}
               : key;
}

}  // namespace

void BlameShare::add(const BlameShare& other) {
    time += other.time;
    if (other.longest.length() > longest.length()) {
        longest = other.longest;
        chain = other.chain;
        venue = other.venue;
    }
    sleeps.insert(sleeps.end(), other.sleeps.begin(), other.sleeps.end());
    samples.insert(samples.end(), other.samples.begin(), other.samples.end());
    unwound.insert(unwound.end(), other.unwound.begin(), other.unwound.end());
}

Duration Blame::length() const {
    Duration sum{};
    for (const auto& [key, share] : *this) {
        sum += share.time;
    }
    return sum;
}

EnumArray<Cause, Duration> Blame::by_cause() const {
    EnumArray<Cause, Duration> times;
    for (const auto& [key, share] : *this) {
        times[key.cause] += share.time;
    }
    return times;
}

Blame Blame::seen_by(const Owners& owners) const {
    Blame seen;
    seen.zones = zones;
    seen.pieces = pieces;
    for (PathPiece& piece : seen.pieces) {
        piece.cause = relabelled({piece.cause, piece.thread}, owners).cause;
    }
    for (const auto& [key, share] : *this) {
        seen[relabelled(key, owners)].add(share);
    }
    return seen;
}

void Blame::list_stacks(IndexSet<StackIndex>& stacks) const {
    for (const auto& [key, share] : *this) {
        for (const auto* list : {&share.samples, &share.unwound}) {
            for (const SampledStack& sampled : *list) {
                stacks.insert(sampled.stack);
            }
        }
    }
}

}  // namespace ringside
