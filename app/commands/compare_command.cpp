// `compare`: reads each run, whatever its kind, and writes the comparison.
#include <algorithm>
#include <filesystem>
#include <map>

#include "app/commands/commands.h"
#include "app/commands/file_limits.h"
#include "app/commands/text_inputs.h"
#include "app/launch/exit_status.h"
#include "app/session/outputs.h"
#include "app/session/progress.h"
#include "base/system/messages.h"
#include "capture/import/file_capture.h"
#include "report/compare/comparison_output.h"
#include "report/compare/frame_blocks.h"
#include "report/compare/report_reader.h"
#include "report/html/html.h"

namespace ringside {
namespace {

// A recording that has been read.
struct RecordedRun {
    ComparedRun run;
    Interval window;
};

// The frames of each stream, by what finds that stream in a summary.
class FrameCollector {
public:
    explicit FrameCollector(Timeline& timeline)
        : model_(timeline.model()),
          subscription_(
              timeline.on_frame([this](StreamHandle stream, const Frame& frame,
                                       const Explanation* /*stutter*/) { add(stream, frame); })) {}

    [[nodiscard]] std::vector<RunFigures> blocks_of(const StreamSummary& wanted) const {
        for (const auto& [handle, frames] : frames_) {
            if (!model_.streams.contains(handle)) {
                continue;
            }
            const FrameStream& stream = model_.streams[handle.index];
            if (stream.pid == wanted.who.pid.value_or(kNoPid) && stream.source == wanted.source &&
                stream.totals.presents == wanted.count &&
                stream.step.value_or(StepName{}).name == wanted.step.value_or(StepName{}).name) {
                return blocks_of_frames(frames);
            }
        }
        return {};
    }

private:
    void add(StreamHandle stream, const Frame& frame) {
        const auto in_ms = [](Duration time) { return 1000 * seconds_of(time); };
        frames_[stream].push_back({in_ms(frame.interval.length()),
                                   known_if(frame.gpu.has_value(), in_ms(frame.gpu.value_or(0ns))),
                                   frame.is_stutter});
    }

    const Model& model_;
    std::map<StreamHandle, std::vector<MeasuredFrame>> frames_;
    Subscription subscription_;
};

Result<RecordedRun> read_recorded_run(Options options, InputStream input, const std::string& name) {
    TRY(resolve_limits(options, input, name));
    const auto file = TRY(FileCapture::open(std::move(input), name, options.file({})));
    const FrameCollector frames{file->timeline()};
    {
        Progress progress{true};
        while (TRY(file->step())) {
            progress.update(file->progress());
        }
    }
    std::ranges::for_each(TRY(file->finish()), say_line);
    const Summary summary = TRY(file->summary(Detail::all));
    if (summary.window.empty() && options.warm_up > 0ns) {
        return fail("{}: --warm-up leaves nothing of it; shorten that", name);
    }
    ComparedRun run = TRY(with_input_name(name, run_in_report(to_document(summary), name)));
    run.kind = RunKind::recording;
    if (run.stream && run.stream->count) {
        run.blocks = frames.blocks_of(summary.frames.at(run.stream->position));
    }
    return RecordedRun{std::move(run), summary.window};
}

Result<ComparedRun> read_logged_run(const Options& options, InputStream input,
                                    const std::string& name) {
    const MangoHudLog log = TRY(read_mangohud_log(input, name));
    auto [run, window] = TRY(read_recorded_run(options, TRY(recording_of_log(log, name)), name));
    run.kind = log.sampling_period ? RunKind::mangohud_samples : RunKind::mangohud_frames;
    std::ranges::copy(log.warnings, std::back_inserter(run.warnings));
    if (log.sampling_period) {
        std::vector<double> rates;
        for (const MangoHudRow& row : log.rows) {
            if (row.time >= window.start && row.time <= window.end) {
                rates.push_back(1 / seconds_of(row.frame));
            }
        }
        run.blocks = blocks_of_rates(rates);
    }
    return std::move(run);
}

Result<ComparedRun> read_reported_run(const Options& options, InputStream input,
                                      const std::string& name) {
    const bool is_cut = options.from.origin != FileTime::Origin::clock ||
                        options.from.offset > 0ns || options.to.in({}) != kNever;
    if (is_cut || options.warm_up > 0ns) {
        return fail(
            "it is a report, whose figures cannot be cut with --warm-up, --from or --to; name its "
            "recording, or give those when the report is made");
    }
    return run_in_report(TRY(parse_report(TRY(read_whole_input(input)))), name);
}

Result<ComparedRun> read_any_run(const Options& options, InputStream input,
                                 const std::string& name) {
    const std::string start = TRY(with_input_name(name, peek_at_input(input)));
    if (looks_like_json(start)) {
        return with_input_name(name, read_reported_run(options, std::move(input), name));
    }
    if (looks_like_mangohud_log(start)) {
        return read_logged_run(options, std::move(input), name);
    }
    return TRY(read_recorded_run(options, std::move(input), name)).run;
}

Result<> check_comparison_output(Options options, const std::vector<std::string>& paths) {
    for (const std::string& path : paths) {
        options.input = path;
        TRY(check_outputs_writable(options));
    }
    return {};
}

// A run that is named twice would seem to have been repeated without any noise.
Result<> check_runs_differ(const std::vector<std::string>& paths) {
    for (auto path = paths.begin(); path != paths.end(); ++path) {
        const auto is_same_file = [&](const std::string& other) {
            std::error_code error;
            return std::filesystem::equivalent(*path, other, error);
        };
        if (std::any_of(paths.begin(), path, is_same_file)) {
            return fail("{} is named twice on one side; each run counts once", *path);
        }
    }
    return {};
}

Result<> write_comparison(const RunComparison& comparison, const Options& options) {
    const ReportFormat format = options.format.value_or(ReportFormat::text);
    std::string text;
    if (format == ReportFormat::json) {
        text = json_comparison(comparison);
    } else if (format == ReportFormat::csv) {
        text = csv_comparison(comparison);
    } else if (format == ReportFormat::html) {
        text = html_comparison(comparison_document(comparison));
    } else {
        text = text_comparison(comparison);
    }
    TRY(write_output(text, options));
    // People see them in the text; a script's user should too.
    if (format != ReportFormat::text || !reports_to_stdout(options)) {
        for (const std::string& warning : comparison.warnings) {
            say("warning: {}", warning);
        }
    }
    return {};
}

Result<int> status_of_comparison(const RunComparison& comparison, const Options& options) {
    Result<int> status = kExitSuccess;
    for (const ChangeCondition& condition : options.fail_if_changed) {
        const auto met = condition.check(comparison);
        if (const auto what = met.value_or(std::nullopt)) {
            say("--fail-if is met: {}", *what);
            return kExitConditionMet;
        }
        status = met ? status : std::unexpected(met.error());
    }
    return status;
}

}  // namespace

Result<int> run_compare(const Options& options, std::vector<InputStream> inputs) {
    std::vector<std::string> paths = options.runs_a;
    std::ranges::copy(options.runs_b, std::back_inserter(paths));
    for (std::size_t position = inputs.size(); position < paths.size(); ++position) {
        inputs.push_back(TRY(InputStream::open(paths[position])));
    }
    TRY(check_runs_differ(options.runs_a));
    TRY(check_runs_differ(options.runs_b));
    TRY(check_comparison_output(options, paths));
    RunSet a;
    RunSet b;
    for (std::size_t position = 0; position < paths.size(); ++position) {
        RunSet& side = position < options.runs_a.size() ? a : b;
        side.push_back(TRY(
            read_any_run(options, std::move(inputs[position]), name_of_input(paths[position]))));
    }
    const RunComparison comparison = compare_runs(std::move(a), std::move(b));
    TRY(write_comparison(comparison, options));
    return status_of_comparison(comparison, options);
}

}  // namespace ringside
