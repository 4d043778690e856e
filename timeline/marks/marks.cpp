#include "timeline/marks/marks.h"

#include <algorithm>

namespace ringside {
namespace {

constexpr std::size_t kDepthLimit = 64;

}  // namespace

void Marks::keep(Entry entry) {
    const auto place = std::ranges::upper_bound(marks_, entry.place(), {}, &Entry::place);
    marks_.insert(place, std::move(entry));
    if (marks_.size() > kLimits[Limit::marks].size) {
        marks_.pop_front();
        ++limits_[Limit::marks];
    }
}

void Marks::apply(const Mark& event) {
    Entry entry{{event.time, event.text.substr(0, kTextLimit), event.tid, std::nullopt}, ++told_};
    if (event.length) {
        const Timestamp other_end = event.time + *event.length;
        const Interval span =
            Interval{std::min(event.time, other_end), std::max(event.time, other_end)}.within(
                window_.bounds());
        entry.mark.time = span.start;
        entry.mark.length = span.length();
    }
    if (event.key) {
        if (open_.size() == kLimits[Limit::marks].size) {
            open_.erase(open_.begin());
        }
        auto& stack = open_[*event.key];
        if (stack.size() == kDepthLimit) {
            stack.erase(stack.begin());
        }
        stack.push_back(entry.place());
    }
    if (window_.contains(event.time)) {
        keep(std::move(entry));
    }
}

void Marks::apply(const MarkClosed& event) {
    const auto stack = open_.find(event.key);
    if (stack == open_.end()) {
        return;
    }
    const auto entry = std::ranges::lower_bound(marks_, stack->second.back(), {}, &Entry::place);
    if (entry != marks_.end() && entry->place() == stack->second.back()) {
        MarkSpan& mark = entry->mark;
        mark.length = Interval{mark.time, event.time}.within(window_.bounds()).length();
    }
    stack->second.pop_back();
    if (stack->second.empty()) {
        open_.erase(stack);
    }
}

std::vector<MarkSpan> Marks::within(Interval bounds, Duration spacing) const {
    const auto time_of = [](const Entry& entry) { return entry.mark.time; };
    std::vector<MarkSpan> marks;
    auto entry = std::ranges::lower_bound(marks_, bounds.start, {}, time_of);
    while (entry != marks_.end() && entry->mark.time <= bounds.end) {
        marks.push_back(entry->mark);
        entry = std::ranges::lower_bound(entry + 1, marks_.end(), entry->mark.time + spacing, {},
                                         time_of);
    }
    return marks;
}

}  // namespace ringside
