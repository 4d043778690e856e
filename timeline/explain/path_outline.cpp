#include "timeline/explain/path_outline.h"

#include <algorithm>
#include <tuple>

namespace ringside {
namespace {

constexpr std::int64_t kSlices = 96;
constexpr std::size_t kZonesOutlined = 6;

using Holder = std::tuple<ThreadIndex, Cause, EngineIndex>;

Interval slice_of(Interval whole, std::int64_t slice) {
    return {whole.start + whole.length() * slice / kSlices,
            whole.start + whole.length() * (slice + 1) / kSlices};
}

std::vector<std::map<Holder, Duration>> times_by_slice(std::span<const PathPiece> pieces,
                                                       Interval whole) {
    std::vector<std::map<Holder, Duration>> slices(kSlices);
    for (const PathPiece& piece : pieces) {
        for (std::int64_t slice = (piece.interval.start - whole.start) * kSlices / whole.length();
             slice >= 0 && slice < kSlices && slice_of(whole, slice).start < piece.interval.end;
             ++slice) {
            slices[static_cast<std::size_t>(slice)][{piece.thread, piece.cause, piece.engine}] +=
                piece.interval.within(slice_of(whole, slice)).length();
        }
    }
    return slices;
}

std::uint16_t place_in_outline(PathOutline& outline, Evidence evidence, ThreadIndex thread) {
    const ThreadHandle handle = evidence.threads.handle_of(thread);
    if (std::ranges::count(outline.threads, handle, &ThreadRef::handle) == 0) {
        outline.threads.push_back(ThreadRef::to(handle, evidence.threads, evidence.domains));
    }
    return static_cast<std::uint16_t>(
        std::ranges::find(outline.threads, handle, &ThreadRef::handle) - outline.threads.begin());
}

void add_longest_zones(PathOutline& outline, const Journal& journal, Interval whole) {
    for (const ThreadRef& thread : outline.threads) {
        const auto& zones = journal.annotations(AnnotationKind::zone, thread.handle);
        for (const Annotation& zone : ending_in(zones, {whole.start, kNever})) {
            if (const Interval part = zone.interval.within(whole);
                part.length() * kSlices > whole.length()) {
                outline.zones.push_back({part, zone.name});
            }
        }
    }
    std::ranges::stable_sort(outline.zones, std::greater{},
                             [](const PathOutline::Zone& zone) { return zone.interval.length(); });
    outline.zones.resize(std::min(outline.zones.size(), kZonesOutlined));
}

}  // namespace

PathOutline outline_of(Evidence evidence, std::span<const PathPiece> pieces, Interval interval) {
    PathOutline outline;
    if (interval.empty()) {
        return outline;
    }
    std::optional<Holder> previous;
    for (std::int64_t slice = 0; const auto& times : times_by_slice(pieces, interval)) {
        const Interval when = slice_of(interval, slice++);
        const auto most =
            std::ranges::max_element(times, {}, [](const auto& entry) { return entry.second; });
        if (most == times.end()) {
            previous.reset();
        } else if (std::exchange(previous, most->first) == most->first) {
            outline.steps.back().interval.end = when.end;
        } else {
            const auto [thread, cause, engine] = most->first;
            outline.steps.push_back(
                {when, place_in_outline(outline, evidence, thread), cause, engine});
        }
    }
    add_longest_zones(outline, evidence.journal, interval);
    return outline;
}

}  // namespace ringside
