#include "timeline/explain/gpu_use.h"

#include "timeline/store/identity.h"

namespace ringside {

std::optional<Duration> traced_gpu_time(const Journal& journal, Pid pid, Interval interval) {
    std::vector<Interval> parts;
    for (const auto& [engine, jobs] : journal.annotations(AnnotationKind::gpu_job)) {
        for (const Annotation& job : overlapping(jobs, interval)) {
            if (job.pid == pid) {
                parts.push_back(job.interval.within(interval));
            }
        }
    }
    std::ranges::sort(parts, {}, &Interval::start);
    Duration busy{};
    for (const Interval part : parts) {
        busy += part.within(interval).length();
        interval.start = std::max(interval.start, part.end);
    }
    return known_if(!parts.empty(), busy);
}

std::optional<JobEnd> last_job_of(const Journal& journal, Pid pid, Interval interval) {
    std::optional<JobEnd> last;
    for (const auto& [engine, jobs] : journal.annotations(AnnotationKind::gpu_job)) {
        for (const Annotation& job : overlapping(jobs, interval)) {
            const Timestamp end = std::min(job.interval.end, interval.end);
            if (job.pid == pid && (!last || end > last->time)) {
                last = JobEnd{std::get<EngineIndex>(engine), end};
            }
        }
    }
    return last;
}

PolledUse largest_polled_use(const Journal& journal, Interval interval, std::optional<Pid> only) {
    PolledUse largest;
    for (const auto& [engine, readings] : journal.annotations(AnnotationKind::gpu_reading)) {
        std::map<Pid, Duration> sums;
        for (const Annotation& reading : overlapping(readings, interval)) {
            if (only.value_or(reading.pid) != reading.pid || reading.interval.empty()) {
                continue;
            }
            Duration& sum = sums[reading.pid];
            sum += Duration{share_of(reading.busy.count(),
                                     reading.interval.within(interval).length().count(),
                                     reading.interval.length().count())};
            if (sum > largest.busy) {
                largest = {std::get<EngineIndex>(engine), reading.pid, reading.thread, sum};
            }
        }
    }
    return largest;
}

}  // namespace ringside
