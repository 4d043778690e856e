#include "timeline/store/health.h"

#include <algorithm>

#include "base/text.h"

namespace ringside {
namespace {

auto on_ring(CpuId cpu, std::optional<ChannelKind> channel) {
    return [=](const Gap& gap) { return gap.cpu == cpu && gap.channel == channel; };
}

std::vector<ChannelKind> channels_hidden_by(const Gap& gap) {
    std::vector<ChannelKind> channels;
    std::ranges::copy_if(kEvery<ChannelKind>, std::back_inserter(channels),
                         [&](ChannelKind kind) { return gap.hides(kind); });
    return channels;
}

}  // namespace

bool is_mendable(const SourceStatus& source) {
    const auto* channel = std::ranges::find(kChannels.values, source.name, &ChannelSpec::name);
    const bool may_be_absent = channel != kChannels.values.end() && channel->may_be_absent;
    return source.state == Availability::unavailable && !may_be_absent;
}

std::vector<std::string> explain_sources(const std::vector<SourceStatus>& sources) {
    std::vector<std::string> lines;
    for (auto source = sources.begin(); source != sources.end(); ++source) {
        const auto shares_reason = [&](const SourceStatus& other) {
            return other.reason == source->reason;
        };
        if (!source->reason.empty() && std::none_of(sources.begin(), source, shares_reason)) {
            std::vector<SourceStatus> group;
            std::copy_if(source, sources.end(), std::back_inserter(group), shares_reason);
            const auto name_of = [](const SourceStatus& member) { return member.name; };
            lines.push_back(list_names(group, name_of) + ": " + source->reason);
        }
    }
    return lines;
}

void Health::apply(const SourceStatus& event) {
    const auto known = std::ranges::find(sources_, event.name, &SourceStatus::name);
    if (known != sources_.end()) {
        *known = event;
    } else if (limits_.request_room(Limit::sources, sources_.size())) {
        sources_.push_back(event);
    }
}

void Health::apply(const SelfUsage& event) {
    if (self_usage_) {
        const Spread used{{self_usage_->time, event.time}, event.cpu_time - self_usage_->cpu_time};
        const Spread inside = used.within(window_.bounds());
        self_cpu_ = self_cpu_.value_or(0ns) + inside.amount;
        if (inside.amount != 0ns) {
            self_history_.add(inside);
        }
    }
    self_usage_ = event;
}

void Health::apply(const GapBegan& event) {
    apply(GapEnded{event.time, event.cpu, event.channel});
    open_gaps_.push_back(
        {{event.time, kNever}, event.cpu, event.channel, event.reason, event.is_quiet});
    for (const ChannelKind channel : channels_hidden_by(open_gaps_.back())) {
        missed_time_.begin(channel, event.cpu, event.time);
    }
}

void Health::apply(const GapEnded& event) {
    const auto gap = std::ranges::find_if(open_gaps_, on_ring(event.cpu, event.channel));
    if (gap == open_gaps_.end()) {
        return;
    }
    gap->interval.end = event.time;
    for (const ChannelKind channel : channels_hidden_by(*gap)) {
        missed_time_.end(channel, event.cpu, event.time, window_.bounds());
    }
    if (event.time >= window_.bounds().start && gap->interval.start <= window_.bounds().end) {
        constexpr std::uint64_t kBelievable = std::uint64_t{1} << 40;
        count(Counter::lost, static_cast<std::int64_t>(std::min(event.lost, kBelievable)));
    }
    limits_.keep_latest(Limit::gaps, closed_gaps_, *gap);
    open_gaps_.erase(gap);
}

bool Health::is_blind(CpuId cpu, ChannelKind kind) const {
    return std::ranges::any_of(open_gaps_,
                               [=](const Gap& gap) { return gap.cpu == cpu && gap.affects(kind); });
}

bool Health::has_missed(ChannelKind kind, Interval interval) const {
    const auto hides = [&](const Gap& gap) {
        return gap.hides(kind) && !gap.interval.within(interval).empty();
    };
    const auto recent = std::ranges::upper_bound(closed_gaps_, interval.start, {},
                                                 [](const Gap& gap) { return gap.interval.end; });
    return std::any_of(recent, closed_gaps_.end(), hides) || std::ranges::any_of(open_gaps_, hides);
}

std::vector<Gap> Health::gaps_within(Interval bounds) const {
    std::vector<Gap> gaps;
    const auto add_if_inside = [&](Gap gap) {
        gap.interval = gap.interval.within(bounds);
        if (!gap.interval.empty()) {
            gaps.push_back(gap);
        }
    };
    std::ranges::for_each(closed_gaps_, add_if_inside);
    std::ranges::for_each(open_gaps_, add_if_inside);
    std::ranges::stable_sort(gaps, {}, [](const Gap& gap) { return gap.interval.start; });
    return gaps;
}

}  // namespace ringside
