#include "report/export/perfetto_export.h"

#include <algorithm>

#include "base/text.h"
#include "timeline/open_spans.h"

namespace ringside {
namespace {

// Groups of tracks that are not processes get ids that no process or thread can have. So do their
// tracks, because Perfetto takes a thread id to be unique.
enum Group : std::int64_t {
    kCpus = 1LL * 10'000'000,
    kEngines = 2LL * 10'000'000,
    kDomains = 3LL * 10'000'000,
    kGaps = 4LL * 10'000'000,
    kMarks = 5LL * 10'000'000,
    kFrames = 6LL * 10'000'000,
};

struct MarkRow {
    std::int64_t track;
    std::vector<Timestamp> open_ends{};  // Innermost last.

    bool fits(Interval span) {
        while (!open_ends.empty() && open_ends.back() <= span.start) {
            open_ends.pop_back();
        }
        return open_ends.empty() || span.end <= open_ends.back();
    }
};

std::string quote(std::string_view text) {
    std::string quoted = "\"";
    for (const char byte : valid_utf8(text)) {
        if (byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ') {
            quoted += fmt::format("\\u{:04x}", static_cast<int>(byte));
        } else {
            quoted += byte;
        }
    }
    return quoted + '"';
}

// Exact, where a double would round the nanoseconds of a long uptime away.
std::string microseconds(Duration time) {
    return fmt::format("{}.{:03}", time / 1us, (time % 1us).count());
}

std::string name_of(const Thread& thread) {
    return thread.name.empty() ? fmt::format("thread {}", number(thread.tid)) : thread.name;
}

std::string engine_label(const std::optional<std::string>& device, const std::string& name) {
    return device ? *device + " " + name : name;
}

// In the order of their starts.
std::vector<MarkSpan> marks_and_zones(const Model& model) {
    std::vector<MarkSpan> marks = model.marks.within(model.window.elapsed());
    for (const Zones::Span& span : model.zones.latest_spans()) {
        marks.push_back({span.interval.start, *model.zones.totals()[span.zone].name, span.tid,
                         span.interval.length()});
    }
    std::ranges::stable_sort(marks, {}, &MarkSpan::time);
    return marks;
}

}  // namespace

PerfettoExport::PerfettoExport(Timeline& timeline, Writer write)
    : model_(timeline.model()),
      write_(std::move(write)),
      process_names_{{kCpus, "CPUs"}, {kDomains, "Domains"}} {
    write_(R"({"displayTimeUnit":"ns","traceEvents":[)");
    subscriptions_ = {timeline.on_state_end(std::bind_front(&PerfettoExport::state_ended, this)),
                      timeline.on_job_end(std::bind_front(&PerfettoExport::job_ended, this)),
                      timeline.on_frame(std::bind_front(&PerfettoExport::write_frame, this)),
                      timeline.every(kCounterPeriod, [this] { write_counters(); })};
}

void PerfettoExport::write_event(std::string_view fields) {
    write_(fmt::format("{}\n{{{}}}", is_first_event_ ? "" : ",", fields));
    is_first_event_ = false;
}

void PerfettoExport::write_slice(Track track, std::string_view category, std::string_view name,
                                 Interval interval, std::string_view arguments) {
    write_event(fmt::format(
        R"("ph":"X","cat":"{}","name":{},"pid":{},"tid":{},"ts":{},"dur":{},"args":{{{}}})",
        category, quote(name), track.process, track.thread,
        microseconds(interval.start.time_since_epoch()), microseconds(interval.length()),
        arguments));
}

PerfettoExport::Track PerfettoExport::track_of(const Thread& thread) {
    const std::int64_t tid = number(thread.tid);
    const std::int64_t process = thread.pid == kNoPid ? tid : number(thread.pid);
    track_names_[{process, tid}] = name_of(thread);
    if (process == tid || !process_names_.contains(process)) {
        process_names_[process] = name_of(thread);
    }
    return {process, tid};
}

void PerfettoExport::state_ended(ThreadIndex index, Timestamp end) {
    const Thread& thread = model_.threads[index];
    const Interval span = Interval{thread.state_since, end}.within(model_.window.bounds());
    const bool ran = thread.is_running();
    if (span.empty() || (!ran && thread.state != RunState::waiting)) {
        return;
    }
    if (!ran) {
        // Until its first run has told its process, a thread has no track.
        if (thread.pid != kNoPid || !model_.census.knows_processes()) {
            write_slice(track_of(thread), "thread", "waiting for a CPU", span);
        }
        return;
    }
    write_slice(track_of(thread), "thread", "running", span,
                fmt::format(R"("cpu":{})", number(thread.cpu)));
    if (is_valid(thread.cpu) && model_.xen.runs_on_listed_cpus(thread)) {
        const Track track{kCpus, kCpus + 1 + number(thread.cpu)};
        track_names_.try_emplace(track, fmt::format("cpu {}", number(thread.cpu)));
        write_slice(track, "cpu", name_of(thread), span,
                    fmt::format(R"("tid":{},"domain":{})", number(thread.tid),
                                quote(model_.domains[thread.domain].name)));
    }
}

void PerfettoExport::job_ended(const OpenJob& job, Timestamp end) {
    const Engine& engine = model_.engines[job.engine];
    const Track track{kEngines, kEngines + 1 + number(job.engine)};
    process_names_.try_emplace(kEngines, "GPU engines");
    track_names_[track] =
        engine_label(known_if(!engine.device.empty(), engine.device), engine.name);
    if (job.submitter == kNoThread) {
        write_slice(track, "gpu", "(no owner)", {job.start, end});
        return;
    }
    const Thread& thread = model_.threads[job.submitter];
    write_slice(
        track, "gpu", name_of(thread), {job.start, end},
        fmt::format(R"("tid":{},"queued_us":{},"ring_wait_us":{})", number(thread.tid),
                    job.queued ? microseconds(*job.queued) : "null", microseconds(job.ring_wait)));
}

void PerfettoExport::write_frame(StreamHandle handle, const Frame& frame,
                                 const Explanation* stutter) {
    const FrameStream& stream = model_.streams[handle.index];
    const Track track{kFrames, kFrames + static_cast<std::int64_t>(number(handle.generation))};
    process_names_.try_emplace(kFrames, "Frames");
    track_names_[track] =
        stream.process.now(model_.threads, model_.domains).name.value_or("frames");
    write_slice(track, "frame",
                stutter != nullptr ? put_into_words(facts_of(model_, *stutter)).sentence : "frame",
                frame.interval);
}

void PerfettoExport::write_counter(std::int64_t process, const std::string& name, Duration busy,
                                   Interval over) {
    write_event(fmt::format(R"("ph":"C","name":{},"pid":{},"ts":{},"args":{{"percent":{:.2f}}})",
                            quote(name), process, microseconds(over.start.time_since_epoch()),
                            100 * seconds_of(busy) / seconds_of(over.length())));
}

void PerfettoExport::write_counters() {
    const auto snapshots = cutter_.next(model_);
    const Summary summary = snapshots ? snapshots->summary() : Summary{};
    if (summary.window.empty()) {
        return;
    }
    const Interval over = summary.window;
    for (const CpuSummary& cpu : summary.cpus) {
        const Duration known = over.length() - cpu.modes[Mode::unknown];
        if (known > 0ns) {
            write_counter(kCpus, fmt::format("cpu {} busy", number(cpu.cpu)),
                          known - cpu.modes[Mode::idle], {over.start, over.start + known});
        }
    }
    std::set<std::string> now_idle = std::exchange(busy_domains_, {});
    for (const DomainSummary& domain : summary.domains) {
        if (domain.time.run && domain.time.known > 0ns) {
            write_counter(kDomains, domain.id, *domain.time.run,
                          {over.start, over.start + domain.time.known});
            busy_domains_.insert(domain.id);
            now_idle.erase(domain.id);
        }
    }
    for (const std::string& id : now_idle) {
        write_counter(kDomains, id, 0ns, over);
    }
    for (const EngineSummary& engine : summary.engines) {
        if (engine.work.busy && engine.known > 0ns) {
            process_names_.try_emplace(kEngines, "GPU engines");
            write_counter(kEngines, engine_label(engine.device, engine.name) + " busy",
                          *engine.work.busy / engine.capacity,
                          {over.start, over.start + engine.known});
        }
    }
}

void PerfettoExport::write_marks() {
    std::map<Tid, std::vector<MarkRow>> rows;
    std::int64_t tracks = 0;
    for (const MarkSpan& mark : marks_and_zones(model_)) {
        // A mark that would straddle the end of another goes to the thread's next row.
        std::vector<MarkRow>& own = rows[mark.tid];
        const Interval span{mark.time, mark.time + mark.length.value_or(0ns)};
        auto row =
            std::ranges::find_if(own, [span](MarkRow& candidate) { return candidate.fits(span); });
        if (row == own.end()) {
            row = own.insert(own.end(), MarkRow{kMarks + ++tracks});
        }
        row->open_ends.push_back(span.end);
        const Track track{kMarks, row->track};
        process_names_.try_emplace(kMarks, "Marks");
        track_names_.try_emplace(
            track, mark.tid == kNoTid ? "marks" : fmt::format("marks of {}", number(mark.tid)));
        if (mark.length) {
            write_slice(track, "mark", mark.text, {mark.time, mark.time + *mark.length});
        } else {
            write_event(
                fmt::format(R"("ph":"i","s":"t","cat":"mark","name":{},"pid":{},"tid":{},"ts":{})",
                            quote(mark.text), track.process, track.thread,
                            microseconds(mark.time.time_since_epoch())));
        }
    }
}

void PerfettoExport::write_plots() {
    for (const auto& [time, plot, value, told] : model_.plots.latest_points()) {
        process_names_.try_emplace(kMarks, "Marks");
        write_event(fmt::format(R"("ph":"C","name":{},"pid":{},"ts":{},"args":{{"value":{}}})",
                                quote(model_.plots.totals()[plot].name), std::int64_t{kMarks},
                                microseconds(time.time_since_epoch()), value));
    }
}

void PerfettoExport::write_gaps() {
    constexpr auto kTracksPerCpu = static_cast<std::int64_t>(kCountOf<ChannelKind>) + 1;
    for (const Gap& gap : model_.health.gaps_within(model_.window.elapsed())) {
        const std::int64_t cpu = is_valid(gap.cpu) ? number(gap.cpu) + 1 : 0;
        const Track track{kGaps, kGaps + 1 + cpu * kTracksPerCpu +
                                     number(gap.channel.value_or(ChannelKind::count))};
        process_names_.try_emplace(kGaps, "Gaps");
        track_names_.try_emplace(track,
                                 fmt::format("cpu {} {}", number(gap.cpu),
                                             gap.channel ? kChannelNames[*gap.channel] : "all"));
        write_slice(track, "gap", kGapReasonNames[gap.reason], gap.interval);
    }
}

void PerfettoExport::write_names() {
    for (const auto& [process, name] : process_names_) {
        write_event(fmt::format(R"("ph":"M","name":"process_name","pid":{},"args":{{"name":{}}})",
                                process, quote(name)));
    }
    for (const auto& [track, name] : track_names_) {
        write_event(
            fmt::format(R"("ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}})",
                        track.process, track.thread, quote(name)));
    }
}

Result<> PerfettoExport::finish() {
    const Interval window = model_.window.elapsed();
    for (const OpenSpan& span : open_spans(model_)) {
        if (span.thread != kNoThread && span.interval.end == kNever &&
            span.charge != Charge::gpu_wait) {
            state_ended(span.thread, window.end);
        }
    }
    for (OpenJob job : model_.jobs.executing()) {
        job.start = std::max(job.start, window.start);
        if (job.start < window.end) {
            job_ended(job, window.end);
        }
    }
    write_counters();
    write_marks();
    write_plots();
    write_gaps();
    write_names();
    write_("\n]}\n");
    return {};
}

std::unique_ptr<Export> start_perfetto_export(Timeline& timeline, ExportRequest request) {
    return std::make_unique<PerfettoExport>(timeline, std::move(request.write));
}

}  // namespace ringside
