#include "report/export/timeline_tracks.h"

#include <algorithm>
#include <functional>
#include <ranges>

#include "base/text.h"
#include "query/stutters/stutter_summary.h"
#include "report/export/thread_spans.h"

namespace ringside {
namespace {

constexpr Duration kLoadTrackPeriod = 100ms;
// A stutter's sentence needs the names of functions, which come after its samples.
constexpr Duration kWaitForNames = 4s;
// In a key, where a step has its thread.
constexpr std::int64_t kStutterRow = -1;

std::string engine_label(const std::optional<std::string>& device, const std::string& name) {
    return device ? *device + " " + name : name;
}

std::int64_t key_of_stream(StreamHandle handle) {
    return static_cast<std::int64_t>(number(handle.generation));
}

// How many have been added to a list that keeps only the latest.
std::int64_t ever_listed(const Model& model, Limit limit, const auto& list) {
    return model.limits[limit] + std::ssize(list);
}

// Its last `count`, or as many of those as it still has.
auto latest_of(const auto& list, std::int64_t count) {
    return std::ranges::subrange{list.end() - std::min(count, std::ssize(list)), list.end()};
}

}  // namespace

TimelineTracks::TimelineTracks(Timeline& timeline, TrackWriter& writer)
    : model_(timeline.model()),
      writer_(writer),
      subscriptions_{timeline.on_job_end(std::bind_front(&TimelineTracks::write_job, this)),
                     timeline.on_frame(std::bind_front(&TimelineTracks::write_frame, this)),
                     timeline.on_step(std::bind_front(&TimelineTracks::write_step, this)),
                     timeline.every(kLoadTrackPeriod, [this] { write_what_is_due(); })} {}

void TimelineTracks::write_slice(Key key, const TrackSpec& track, const Slice& slice,
                                 SliceArguments arguments) {
    rows_[{track.group, key}].write(writer_, track, slice, arguments);
}

void TimelineTracks::write_value(const TrackSpec& track, Timestamp time, double value) {
    const auto [counter, is_new] = counters_.try_emplace({track.group, track.name});
    if (is_new) {
        counter->second = writer_.add_track(track, time);
    }
    writer_.write_value(counter->second, time, value);
}

void TimelineTracks::write_run(const Thread& thread, Interval run) {
    const TrackGroup group =
        thread.host == Host::xen ? TrackGroup::physical_cpus : TrackGroup::cpus;
    write_slice(
        {number(thread.cpu), 0}, {group, fmt::format("cpu {}", number(thread.cpu))},
        {model_.xen.runs_on_listed_cpus(thread) ? "cpu" : "vcpu", label_of_thread(thread), run},
        {{"tid", number(thread.tid)}, {"domain", model_.domains[thread.domain].name}});
}

void TimelineTracks::write_job(const OpenJob& job, Timestamp end) {
    const Engine& engine = model_.engines[job.engine];
    const Key key{number(job.engine), 0};
    const TrackSpec track{
        TrackGroup::engines,
        engine_label(known_if(!engine.device.empty(), engine.device), engine.name)};
    if (job.submitter == kNoThread) {
        write_slice(key, track, {"gpu", "(no owner)", {job.start, end}});
        return;
    }
    const Thread& thread = model_.threads[job.submitter];
    SliceArgument queued{"queued_us", {}};
    if (job.queued) {
        queued.value = *job.queued;
    }
    write_slice(key, track, {"gpu", label_of_thread(thread), {job.start, end}},
                {{"tid", number(thread.tid)}, queued, {"ring_wait_us", job.ring_wait}});
}

std::string TimelineTracks::name_of_stream(StreamHandle handle) const {
    const FrameStream& stream = model_.streams[handle.index];
    if (stream.step) {
        return stream.step->name;
    }
    const auto program = stream.process.now(model_.threads, model_.domains).name;
    return program ? *program + " frames" : "frames";
}

void TimelineTracks::write_frame(StreamHandle handle, const Frame& frame,
                                 const Explanation* stutter) {
    const FrameStream& stream = model_.streams[handle.index];
    std::string track = name_of_stream(handle);
    std::string name = stutter != nullptr ? "stutter" : "frame";
    if (writer_.has_first_frame_names()) {
        track = stream.process.now(model_.threads, model_.domains).name.value_or("frames");
        if (stutter != nullptr) {
            name = put_into_words(facts_of(model_, *stutter)).sentence;
        }
    }
    write_slice({key_of_stream(handle), 0}, {TrackGroup::frames, track, stream.pid},
                {"frame", name, frame.interval});
}

void TimelineTracks::write_step(StreamHandle handle, Task task, Interval call) {
    if (model_.window.contains(call.start) && model_.window.contains(call.end)) {
        const std::string step = name_of_stream(handle);
        write_slice({key_of_stream(handle), number(task.tid)},
                    {TrackGroup::steps, fmt::format("{} on {}", step, number(task.tid)), task.pid},
                    {"step", step, call});
    }
}

void TimelineTracks::write_stutter(StreamHandle handle, const Explanation& stutter) {
    const FrameStream& stream = model_.streams[handle.index];
    const StutterSummary summary = put_into_words(facts_of(model_, stutter));
    write_slice({key_of_stream(handle), kStutterRow},
                {stream.step ? TrackGroup::steps : TrackGroup::frames,
                 name_of_stream(handle) + ": stutters", stream.pid},
                {"stutter", summary.sentence, stutter.interval},
                {{"cause", kCauseNames[summary.cause]}, {"excess_us", summary.excess}});
}

// Those that ended before `until`, and all of a list that is filling.
void TimelineTracks::write_stutters(Timestamp until) {
    std::erase_if(written_stutters_,
                  [this](const auto& entry) { return !model_.streams.contains(entry.first); });
    for (const StreamIndex index : model_.streams.indices()) {
        const StreamHandle handle = model_.streams.handle_of(index);
        const std::deque<Explanation>& stutters = model_.streams[index].stutters;
        StutterSpans& written = written_stutters_[handle];
        const std::size_t half = kLimits[Limit::stutters].size / 2;
        std::size_t newer = stutters.size();
        for (const Explanation& stutter : stutters) {
            const bool is_due = stutter.interval.end < until || newer > half;
            --newer;
            if (is_due && written.emplace(stutter.interval.end, stutter.interval.start).second) {
                write_stutter(handle, stutter);
            }
        }
        while (written.size() > 2 * kLimits[Limit::stutters].size) {
            written.erase(written.begin());
        }
    }
}

void TimelineTracks::write_load(TrackGroup group, const std::string& name, Duration busy,
                                Interval over) {
    const std::int64_t hundredths = share_of(10'000, busy.count(), over.length().count());
    write_value({.group = group, .name = name, .unit = "percent"}, over.start,
                static_cast<double>(hundredths) / 100);
}

void TimelineTracks::write_loads() {
    const auto snapshots = cutter_.next(model_);
    const Summary summary = snapshots ? snapshots->summary() : Summary{};
    if (summary.window.empty()) {
        return;
    }
    const Interval over = summary.window;
    for (const CpuSummary& cpu : summary.cpus) {
        const Duration known = over.length() - cpu.modes[Mode::unknown];
        if (known > 0ns) {
            write_load(model_.xen.is_present() ? TrackGroup::physical_cpus : TrackGroup::cpus,
                       fmt::format("cpu {} busy", number(cpu.cpu)), known - cpu.modes[Mode::idle],
                       {over.start, over.start + known});
        }
    }
    std::set<std::string> now_idle = std::exchange(busy_domains_, {});
    for (const DomainSummary& domain : summary.domains) {
        if (domain.time.run && domain.time.known > 0ns) {
            write_load(TrackGroup::domains, domain.id, *domain.time.run,
                       {over.start, over.start + domain.time.known});
            busy_domains_.insert(domain.id);
            now_idle.erase(domain.id);
        }
    }
    for (const std::string& id : now_idle) {
        write_load(TrackGroup::domains, id, 0ns, over);
    }
    for (const EngineSummary& engine : summary.engines) {
        if (engine.work.busy && engine.known > 0ns) {
            write_load(TrackGroup::engines, engine_label(engine.device, engine.name) + " busy",
                       *engine.work.busy / engine.capacity,
                       {over.start, over.start + engine.known});
        }
    }
}

std::int64_t TimelineTracks::unwritten_zones() const {
    return ever_listed(model_, Limit::zone_spans, model_.zones.latest_spans()) - zones_written_;
}

std::vector<MarkSpan> TimelineTracks::take_zones() {
    std::vector<MarkSpan> zones;
    for (const Zones::Span& span : latest_of(model_.zones.latest_spans(), unwritten_zones())) {
        zones.push_back({span.interval.start, *model_.zones.totals()[span.zone].name, span.tid,
                         span.interval.length()});
    }
    zones_written_ += unwritten_zones();
    return zones;
}

void TimelineTracks::write_marks(std::vector<MarkSpan> marks) {
    // Of two that start together, the longer holds the other.
    std::ranges::stable_sort(marks, {}, [](const MarkSpan& mark) {
        return std::pair{mark.time, -mark.length.value_or(0ns)};
    });
    for (const MarkSpan& mark : marks) {
        const ThreadIndex thread = model_.threads.find(mark.tid);
        write_slice(
            {number(mark.tid), 0},
            {TrackGroup::marks,
             mark.tid == kNoTid ? "marks" : fmt::format("marks of {}", number(mark.tid)),
             thread == kNoThread ? kNoPid : model_.threads[thread].pid},
            {"mark", mark.text, {mark.time, mark.time + mark.length.value_or(0ns)}, !mark.length});
    }
}

void TimelineTracks::write_plots() {
    const auto& points = model_.plots.latest_points();
    const std::int64_t listed = ever_listed(model_, Limit::plot_points, points);
    for (const Plots::Point& point : latest_of(points, listed - points_written_)) {
        write_value({.group = TrackGroup::marks,
                     .name = model_.plots.totals()[point.plot].name,
                     .unit = "value"},
                    point.time, point.value);
    }
    points_written_ = listed;
}

void TimelineTracks::write_gaps() {
    const Interval window = model_.window.elapsed();
    for (const Gap& gap : model_.health.gaps_within(window)) {
        write_slice(
            {number(gap.cpu), number(gap.channel.value_or(ChannelKind::count))},
            {TrackGroup::gaps, fmt::format("cpu {} {}", number(gap.cpu),
                                           gap.channel ? kChannelNames[*gap.channel] : "all")},
            {"gap", kGapReasonNames[gap.reason], gap.interval});
    }
    for (const Limit limit : {Limit::marks, Limit::gaps}) {
        if (model_.limits[limit] > 0) {
            write_slice({0, -1}, {TrackGroup::gaps, "limits"},
                        {"limit",
                         fmt::format("{} {}", model_.limits[limit], kLimits[limit].effect),
                         {window.start, window.start},
                         true});
        }
    }
}

void TimelineTracks::write_what_is_due() {
    write_loads();
    write_plots();
    write_stutters(model_.window.now() - kWaitForNames);
    // A zone is told after those inside it, so they nest best if many are written together.
    if (std::cmp_greater(unwritten_zones(), kLimits[Limit::zone_spans].size / 2)) {
        write_marks(take_zones());
    }
}

void TimelineTracks::finish() {
    const Interval window = model_.window.elapsed();
    for (OpenJob job : model_.jobs.executing()) {
        job.start = std::max(job.start, window.start);
        if (job.start < window.end) {
            write_job(job, window.end);
        }
    }
    write_loads();
    write_plots();
    write_stutters(kNever);
    std::vector<MarkSpan> marks = model_.marks.within(window);
    std::ranges::move(take_zones(), std::back_inserter(marks));
    write_marks(std::move(marks));
    write_gaps();
}

}  // namespace ringside
