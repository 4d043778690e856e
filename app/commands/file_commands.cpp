#include <unistd.h>

#include "app/commands/commands.h"
#include "app/commands/file_limits.h"
#include "app/commands/recording_export.h"
#include "app/commands/text_inputs.h"
#include "app/launch/exit_status.h"
#include "app/launch/workload_watch.h"
#include "app/session/interval_reports.h"
#include "app/session/progress.h"
#include "app/session/session.h"
#include "app/session/terminal_choice.h"
#include "app/session/unmatched_names.h"
#include "base/system/messages.h"
#include "capture/import/file_capture.h"
#include "capture/import/recording_copy.h"
#include "report/export/export.h"

namespace ringside {
namespace {

// Null without --anonymise. It needs a first reading too.
Result<std::shared_ptr<StandIns>> find_stand_ins(const Options& options, InputStream& input) {
    if (!options.anonymises) {
        return nullptr;
    }
    const std::string name = name_of_input(options.input.value_or(""));
    if (const auto copied = input.make_seekable(); !copied) {
        return fail("{}: {}", name, copied.error().message);
    }
    auto stand_ins = FileCapture::survey(TRY(InputStream::adopt(TRY(input.again()), name)), name,
                                         options.file({}));
    input.seek(0);
    return stand_ins;
}

// From here on the options are compared with the anonymised model, and shown beside it.
void use_stand_ins(Options& options, StandIns& stand_ins) {
    options.attention = anonymised(options.attention, stand_ins);
    options.triggers = anonymised(options.triggers, stand_ins);
    std::map<std::string, std::string> guest_kernels;
    for (const auto& [guest, path] : options.capture.guest_kernels) {
        guest_kernels.emplace(stand_ins.of_typed_domain(guest), path);
    }
    options.capture.guest_kernels = std::move(guest_kernels);
    options.capture.counters.clear();
    options.input = "anonymised";
}

Result<std::unique_ptr<FileCapture>> open_input(Options& options, InputStream input,
                                                HistoryShape history) {
    const std::string name = name_of_input(options.input.value_or(""));
    const std::shared_ptr<StandIns> stand_ins = TRY(find_stand_ins(options, input));
    TRY(resolve_limits(options, input, name));
    FileOptions wanted = options.file(history);
    wanted.keeps_bookmarks = options.verb == Verb::replay && !options.screenshot;
    if (stand_ins) {
        use_stand_ins(options, *stand_ins);
    }
    return FileCapture::open(std::move(input), name, wanted, stand_ins);
}

Result<int> copy_input(Options& options, InputStream input) {
    if (reports_to_stdout(options) && isatty(STDOUT_FILENO) != 0) {
        return fail("a recording is not for a terminal; pipe it on, or name a file");
    }
    const std::string name = name_of_input(options.input.value_or(""));
    if (const auto checked = check_copyable(input); !checked) {
        return fail("{}: {}", name, checked.error().message);
    }
    const std::shared_ptr<StandIns> stand_ins = TRY(find_stand_ins(options, input));
    TRY(resolve_limits(options, input, name));
    TRY(export_recording(options, input, name, stand_ins.get()));
    return kExitSuccess;
}

Result<> finish_and_warn(FileCapture& file) {
    for (const std::string& warning : TRY(file.finish())) {
        say_line(warning);
    }
    return {};
}

Result<> read_whole(FileCapture& file, bool with_progress, const std::function<bool()>& give_up) {
    {
        Progress progress{with_progress};
        for (bool more = true; more && !give_up();) {
            more = TRY(file.step());
            progress.update(file.progress());
        }
    }
    return finish_and_warn(file);
}

// It is opened at the first write, so that an export that fails leaves an older file alone.
class LateOutput {
public:
    explicit LateOutput(const Options& options) : options_(options) {}

    void write(std::string_view text) {
        if (!is_open_) {
            is_open_ = true;
            output_ = StreamOutput::open(options_);
        }
        if (output_) {
            output_->write(text);
        }
    }

    [[nodiscard]] bool has_failed() const { return !output_ || output_->has_failed(); }

    [[nodiscard]] Result<> flush() {
        write("");
        return output_ ? output_->flush() : std::unexpected(output_.error());
    }

private:
    const Options& options_;
    Result<StreamOutput> output_;
    bool is_open_ = false;
};

class FileRun {
public:
    FileRun(const Options& options, FileCapture& file, Doorbell quit_bell)
        : options_(options), file_(file), loop_(std::move(quit_bell)) {}

    Result<int> run();

private:
    [[nodiscard]] bool wants_window() const {
        return options_.verb == Verb::replay && (!options_.screenshot || options_.terminal);
    }

    Result<> follow_stream(Session& session, const Signals& signals);
    void read_stream(Session& session);
    void watch_stream(Session& session);

    const Options& options_;
    FileCapture& file_;
    EventLoop loop_;
    Timestamp started_ = monotonic_now();
    std::atomic<bool> output_failed_ = false;
    std::optional<Result<>> stream_outcome_;  // Set once the stream has ended.
    std::optional<IntervalReports> intervals_;
};

void FileRun::watch_stream(Session& session) {
    loop_.watch(file_.fd(), [this, &session] { read_stream(session); });
}

void FileRun::read_stream(Session& session) {
    if (intervals_ && intervals_->is_behind()) {
        loop_.forget(file_.fd());
        loop_.after(10ms, [this, &session] { watch_stream(session); });
        return;
    }
    const auto more = file_.step();
    if (more && *more) {
        return;
    }
    loop_.forget(file_.fd());
    stream_outcome_ = more ? finish_and_warn(file_) : std::unexpected(more.error());
    // A stream that came much faster than it was recorded is a file in a pipe: it stays on screen.
    const bool was_live =
        2 * (monotonic_now() - started_) > file_.model().window.elapsed().length();
    if (was_live || !*stream_outcome_ || !session.has_view()) {
        loop_.quit();
    } else {
        session.set_range(ViewRange::whole);
    }
}

Result<> FileRun::follow_stream(Session& session, const Signals& signals) {
    session.set_range(ViewRange::present);
    session.listen();
    watch_stream(session);
    // Ctrl-C reaches the writer too, which has its last records to send.
    session.run(signals, [this](Signal /*signal*/) {
        loop_.after(stream_outcome_ ? 0ns : WorkloadWatch::kGrace, [this] { loop_.quit(); });
    });
    if (!session.has_view()) {
        session.set_range(ViewRange::whole);
    }
    return stream_outcome_ ? *stream_outcome_ : finish_and_warn(file_);
}

Result<int> FileRun::run() {
    const bool uses_terminal = prepare_for_terminal(options_);
    std::optional<Signals> signals;
    // While a file is only being read, Ctrl-C simply ends ringside.
    if (file_.is_stream()) {
        signals = TRY(Signals::take_over(uses_terminal));
    }

    if (options_.interval) {
        using Source = IntervalReports::Source;
        intervals_.emplace(file_.timeline(), options_, TRY(StreamOutput::open(options_)),
                           signals ? Source::stream : Source::file, [this] {
                               output_failed_ = true;
                               loop_.quit();
                           });
    }
    if (!signals) {
        TRY(read_whole(file_, !intervals_ || options_.output,
                       [this] { return output_failed_.load(); }));
        signals = TRY(Signals::take_over(uses_terminal));
    }
    Session session{options_, loop_, file_, ViewRange::whole, TRY(Doorbell::create())};
    if (wants_window()) {
        TRY(session.open_view(WindowKind::ordinary, uses_terminal));
    }
    session.start_clock();
    if (file_.is_stream()) {
        TRY(follow_stream(session, *signals));
    } else if (session.has_view()) {
        session.listen();
        session.run(*signals, [this](Signal /*signal*/) { loop_.quit(); });
    }
    signals->allow_interruption();
    TRY(intervals_ ? intervals_->finish() : Result<>{});
    TRY(session.leave_results());
    // Conditions name domains by their true names, and repeat only what was typed.
    const bool is_met = TRY(options_.anonymises && !options_.fail_if.empty()
                                ? session.check_conditions(summarise(file_.true_model()))
                                : session.check_conditions());
    return is_met ? kExitConditionMet : kExitSuccess;
}

}  // namespace

Result<int> run_on_file(Options options, InputStream input) {
    TRY(check_outputs_writable(options));
    const bool draws = options.verb == Verb::replay || options.screenshot || options.input == "-" ||
                       options.interval || options.format == ReportFormat::html;
    if (options.verb == Verb::replay && !options.screenshot) {
        input.keep_copy();
    }
    const auto file =
        TRY(open_input(options, std::move(input), draws ? kWholeHistory : HistoryShape{}));
    return FileRun{options, *file, TRY(Doorbell::create())}.run();
}

Result<int> run_export(Options options, InputStream input) {
    TRY(check_outputs_writable(options));
    if (options.export_format.start == nullptr) {
        return copy_input(options, std::move(input));
    }
    const auto file = TRY(open_input(options, std::move(input), {}));
    LateOutput output{options};
    const auto exporter = options.export_format.start(
        file->timeline(),
        {[&output](std::string_view part) { output.write(part); }, options.exported_event});
    TRY(read_whole(*file, true, [&output] { return output.has_failed(); }));
    std::ranges::for_each(explain_unmatched_names(file->model(), options), say_line);
    TRY(exporter->finish());
    TRY(output.flush());
    return kExitSuccess;
}

}  // namespace ringside
