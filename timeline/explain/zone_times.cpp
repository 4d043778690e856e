#include "timeline/explain/zone_times.h"

#include <ranges>
#include <set>

namespace ringside {
namespace {

// Zones nest, so one that ends later may have begun earlier.
auto open_during(const Journal::Annotations& zones, Interval interval) {
    return ending_in(zones, {interval.start, kNever}) |
           std::views::filter(
               [interval](const Annotation& zone) { return zone.interval.start < interval.end; });
}

}  // namespace

void add_zone_times(Blame& blame, const Journal& journal, const ThreadTable& threads,
                    Interval interval) {
    if (journal.annotations(AnnotationKind::zone).empty()) {
        return;
    }
    std::set<ThreadIndex> on_path;
    for (const auto& [key, share] : blame) {
        on_path.insert(share.chain.begin(), share.chain.end());
    }
    for (const ThreadIndex thread : on_path) {
        const auto& zones = journal.annotations(AnnotationKind::zone, threads.handle_of(thread));
        for (const Annotation& zone : open_during(zones, interval)) {
            blame.zones[{thread, *zone.name}] += zone.interval.within(interval).length();
        }
    }
}

bool was_in_zone(const Journal& journal, ThreadHandle thread, std::string_view name,
                 Interval interval) {
    return std::ranges::any_of(
        open_during(journal.annotations(AnnotationKind::zone, thread), interval),
        [name](const Annotation& zone) { return *zone.name == name; });
}

Tally pipelines_built(const Journal& journal, ThreadHandle thread, Interval interval) {
    Tally built;
    for (const Annotation& build :
         overlapping(journal.annotations(AnnotationKind::pipeline_build, thread), interval)) {
        built += {1, build.interval.within(interval).length()};
    }
    return built;
}

}  // namespace ringside
