#include "query/stutters/stutter_detail.h"

#include <fmt/format.h>

#include <algorithm>

#include "base/text.h"
#include "timeline/model.h"

namespace ringside {
namespace {

constexpr std::size_t kMostTracks = 5;
constexpr std::size_t kDeepestFlame = 5;
constexpr std::size_t kDeepestCallers = 128;
constexpr double kNarrowestCall = 0.03;
constexpr double kTrunkShare = 0.9;

using Track = StutterDetail::Track;

Track& track_called(std::vector<Track>& tracks, const std::string& name) {
    const auto found = std::ranges::find(tracks, name, &Track::name);
    return found != tracks.end() ? *found : tracks.emplace_back(Track{name});
}

std::vector<Track> tracks_of(const Model& model, const PathOutline& outline) {
    std::vector<Track> tracks;
    std::vector<Track> engines;
    for (const PathOutline::Step& step : outline.steps) {
        const std::string name = outline.threads[step.thread].then.name.value_or("a thread");
        const bool has_room =
            tracks.size() < kMostTracks - 1 || std::ranges::count(tracks, name, &Track::name) != 0;
        Track& track = step.engine != kNoEngine
                           ? track_called(engines, model.engines[step.engine].name)
                           : track_called(tracks, has_room ? name : "others");
        track.spans.push_back({step.interval, step.cause});
    }
    for (const PathOutline::Zone& zone : outline.zones) {
        track_called(tracks, "zones").spans.push_back({zone.interval, {}, *zone.name});
    }
    tracks.insert(tracks.end(), engines.begin(), engines.end());
    return tracks;
}

// NOLINTBEGIN(misc-no-recursion): as deep as the flame graph, which is limited.
// A slow frame's stacks add to a call's time, and a normal frame's take from it.
struct CallTree {
    std::string name{};
    Duration time{};
    std::vector<CallTree> callees{};

    void add(const StackTable& table, const SampledStack& sampled) {
        std::vector<std::string> names;
        for (StackIndex index = sampled.stack; index != kNoStack && names.size() < kDeepestCallers;
             index = table.stacks[index].caller) {
            names.push_back(table.name_of(table.stacks[index]));
        }
        time += sampled.weight;
        for (CallTree* node = this; !names.empty(); names.pop_back()) {
            const auto known = std::ranges::find(node->callees, names.back(), &CallTree::name);
            node = known != node->callees.end()
                       ? &*known
                       : &node->callees.emplace_back(CallTree{names.back()});
            node->time += sampled.weight;
        }
    }

    // Null unless one has nearly all of `whole`.
    [[nodiscard]] const CallTree* main_callee(Duration whole) const {
        const auto most = std::ranges::max_element(callees, {}, &CallTree::time);
        return most != callees.end() && most->time >= kTrunkShare * whole ? &*most : nullptr;
    }
};

void add_boxes(StutterDetail& detail, const CallTree& caller, StutterDetail::Call place,
               Duration whole) {
    std::vector<const CallTree*> callees;
    callees.reserve(caller.callees.size());
    for (const CallTree& callee : caller.callees) {
        callees.push_back(&callee);
    }
    std::ranges::stable_sort(callees, std::greater{}, &CallTree::time);
    double from = place.from;
    for (const CallTree* callee : callees) {
        const double share =
            std::min(seconds_of(callee->time) / seconds_of(whole), place.from + place.share - from);
        if (share < kNarrowestCall || place.depth == kDeepestFlame) {
            return;
        }
        detail.flame.push_back({words_for_function(callee->name), place.depth, from, share,
                                callee->name == detail.summary.activity.function});
        add_boxes(detail, *callee, {"", place.depth + 1, from, share, false}, whole);
        from += share;
    }
}
// NOLINTEND(misc-no-recursion)

// It starts just above the blamed function, or else above the last call that all stacks share.
void add_flame(StutterDetail& detail, const StackTable& table, const Finding& finding) {
    CallTree root;
    for (const SampledStack& sampled : finding.stacks) {
        root.add(table, sampled);
    }
    if (root.time <= 0ns) {
        return;
    }
    std::vector<const CallTree*> trunk{&root};
    while (trunk.back()->name != detail.summary.activity.function) {
        const CallTree* next = trunk.back()->main_callee(root.time);
        if (next == nullptr) {
            break;
        }
        trunk.push_back(next);
    }
    add_boxes(detail, *trunk[trunk.size() - std::min<std::size_t>(trunk.size(), 3)],
              {"", 0, 0, 1, false}, root.time);
}

std::string contested_in(const FindingFacts& finding) {
    switch (finding.cause) {
        case Cause::preempted:
            return "THE CPU";
        case Cause::io:
            return "THE DISK " + finding.disk.value_or("");
        case Cause::memory:
            return "THE MEMORY";
        case Cause::gpu_contended:
            return finding.engine.value_or("THE GPU");
        default:
            return "IT UP";
    }
}

StutterDetail detail_of_frame(const Model& model, StutterKey key, const Explanation& frame) {
    const StutterFacts facts = facts_of(model, frame);
    const FindingFacts& first = facts.findings.front();
    const std::string owner = first.owner ? first.owner->name : "the frame";
    StutterDetail detail{.key = key,
                         .summary = put_into_words(facts),
                         .usual = frame.usual,
                         .path = tracks_of(model, frame.outline),
                         .runner = first.awaited ? first.awaited->name : owner,
                         .waiter = owner,
                         .contested = contested_in(first),
                         .competitors = first.competitors};
    if (first.cause == Cause::blocked && first.competitors.size() == 1) {
        detail.competitors.clear();  // The sentence has named it.
    }
    add_flame(detail, model.profile.table(), frame.first);
    return detail;
}

std::string describe_breakdown(const EnumArray<Cause, Duration>& times) {
    std::vector<std::string> parts;
    for (const Cause cause : kEvery<Cause>) {
        if (times[cause] > 0ns) {
            parts.push_back(
                fmt::format("{} {}", kCauseWords[cause], format_duration(times[cause])));
        }
    }
    return parts.empty() ? "not known" : fmt::format("{}", fmt::join(parts, ", "));
}

std::string describe_track(const Track& track) {
    EnumArray<Cause, Duration> times;
    std::vector<std::string> zones;
    for (const StutterDetail::Span& span : track.spans) {
        if (span.cause) {
            times[*span.cause] += span.interval.length();
        } else {
            zones.push_back(
                fmt::format("{} {}", span.name, format_duration(span.interval.length())));
        }
    }
    return zones.empty() ? "about " + describe_breakdown(times)
                         : fmt::format("{}", fmt::join(zones, ", "));
}

}  // namespace

std::optional<StutterDetail> detail_of(const Model& model, StutterKey key) {
    if (std::ranges::count(model.streams.indices(), key.stream) == 0) {
        return std::nullopt;
    }
    const FrameStream& stream = model.streams[key.stream];
    for (const Explanation& stutter : stream.stutters) {
        if (!key.is_slowdown && stutter.interval.start == key.start) {
            return detail_of_frame(model, key, stutter);
        }
    }
    for (const Slowdown& slowdown : stream.slowdowns) {
        if (key.is_slowdown && slowdown.interval.start == key.start) {
            StutterDetail detail = detail_of_frame(model, key, slowdown.example);
            detail.summary.sentence = put_into_words(facts_of(model, slowdown)).sentence;
            return detail;
        }
    }
    return std::nullopt;
}

std::string text_of(const StutterDetail& detail) {
    const StutterSummary& summary = detail.summary;
    std::string text;
    const auto add = [&text](const std::string& line) { text += printable(line) + '\n'; };
    add(summary.sentence);
    add(fmt::format("At {} s", format_timestamp(summary.interval.start)));
    add("This frame: " + describe_breakdown(summary.breakdown));
    add("A normal one: " + describe_breakdown(detail.usual));
    for (const Track& track : detail.path) {
        add(fmt::format("On the path, {}: {}", track.name, describe_track(track)));
    }
    if (!detail.flame.empty()) {
        add(fmt::format("What {} ran, beyond a normal frame:", detail.runner));
    }
    for (const StutterDetail::Call& call : detail.flame) {
        add(fmt::format("{:>5.0f}% {}{}", 100 * call.share, std::string(2 * call.depth, ' '),
                        call.name));
    }
    if (!summary.wait_stack.empty()) {
        add(fmt::format("Where {} waited: {}", detail.waiter,
                        fmt::join(summary.wait_stack, " < ")));
    }
    for (const Party& party : detail.competitors) {
        add(fmt::format("Held {}: {}, {:.0f}%", lower_case(detail.contested), party.name,
                        100 * party.share));
    }
    return text;
}

}  // namespace ringside
