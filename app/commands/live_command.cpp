#include <malloc.h>

#include <cerrno>

#include "app/commands/commands.h"
#include "app/launch/exit_status.h"
#include "app/launch/workload_watch.h"
#include "app/session/interval_reports.h"
#include "app/session/metrics_server.h"
#include "app/session/recording_growth.h"
#include "app/session/session.h"
#include "app/session/terminal_choice.h"
#include "base/system/cleanup_process.h"
#include "base/system/files.h"
#include "base/system/messages.h"
#include "base/system/output_file.h"
#include "capture/live/channel_plans.h"
#include "capture/live/flight_recorder.h"
#include "capture/live/live_capture.h"
#include "capture/recording/recording_format.h"
#include "sources/presents/frame_fifo.h"
#include "sources/presents/frame_hub.h"

namespace ringside {
namespace {

// A command that cannot be run has a status of its own.
Result<int> launch_failure(const Error& error) {
    if (error.code == 0) {
        return std::unexpected(error);
    }
    say_line(error.message);
    return error.code == ENOENT || error.code == ENOTDIR ? kExitNotFound : kExitCannotRun;
}

bool writes_data_to_stdout(const Options& options) {
    const bool reports = options.verb == Verb::report || options.format || options.output;
    return options.recording == "-" || (reports && reports_to_stdout(options));
}

void advise(const Notes& preamble) {
    std::vector<SourceStatus> missing;
    for (const Note& note : preamble) {
        const auto* source = std::get_if<SourceStatus>(&note);
        if (source != nullptr && is_mendable(*source)) {
            missing.push_back(*source);
        }
    }
    for (const std::string& line : explain_sources(missing)) {
        say("measuring without {}", line);
    }
}

Result<RecordingTarget> open_recording(const std::string& path, bool compress) {
    if (path == "-") {
        return RecordingTarget{UniqueFd{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)},
                               "standard output", compress};
    }
    CreatedFile file = TRY(create_private(path));
    if (file.moved_aside) {
        say("{} was there already, and is now {}", path, *file.moved_aside);
    }
    return RecordingTarget{std::move(file.fd), path, compress};
}

// Left alone, glibc keeps what a dump, a picture or a symbol table has freed, in each thread's
// arena.
void return_freed_memory(EventLoop& loop) {
    malloc_trim(0);
    loop.after(20s, [&loop] { return_freed_memory(loop); });
}

void keep_heap_small() {
    // NOLINTBEGIN(concurrency-mt-unsafe): no thread has been started yet.
    mallopt(M_MMAP_THRESHOLD, 2 << 20);
    mallopt(M_TRIM_THRESHOLD, 2 << 20);
    // NOLINTEND(concurrency-mt-unsafe)
}

class LiveRun {
public:
    LiveRun(const Options& options, const Signals& signals, Rights& rights, Workload* workload,
            Doorbell quit_bell)
        : options_(options),
          signals_(signals),
          rights_(rights),
          workload_(workload),
          loop_(std::move(quit_bell)) {}

    Result<int> run(bool may_use_terminal, const std::function<void()>& after_view);

private:
    Result<> open_capture();
    Result<> open_forward_capture(LiveSources sources);
    Result<> finish_recording();

    const Options& options_;
    const Signals& signals_;
    Rights& rights_;
    Workload* workload_;
    EventLoop loop_;

    // The capture's threads use the two above it, so it is destroyed before them.
    std::optional<RecordingWriter> recording_;
    std::optional<IntervalReports> intervals_;
    std::unique_ptr<RunningCapture> capture_;
};

Result<> LiveRun::open_capture() {
    CaptureOptions wanted = options_.capture;
    wanted.grouping = options_.grouping.value_or(Grouping::automatic);
    wanted.attention = options_.attention;
    wanted.steps.command = options_.command;
    if (workload_ != nullptr) {
        wanted.workload = workload_->root();
    }
    LiveSources sources = TRY(LiveSources::open(wanted, options_.flight, rights_));
    advise(sources.preamble());
    if (!options_.flight) {
        return open_forward_capture(std::move(sources));
    }
    capture_ = std::make_unique<FlightRecorder>(std::move(sources));
    return {};
}

Result<> LiveRun::open_forward_capture(LiveSources sources) {
    const bool analyses = options_.verb != Verb::record;
    const HistoryShape history = analyses ? kPresentHistory : HistoryShape{};
    const bool is_for_page = options_.verb == Verb::report && !options_.screenshot &&
                             options_.format == ReportFormat::html;
    LiveUses uses{options_.timeline(is_for_page ? kWholeHistory : history), analyses};
    // These come through the stream, as they will in its replay.
    uses.timeline.grouping.reset();
    uses.timeline.attention.clear();
    uses.timeline.warm_up.reset();
    uses.warm_up = options_.warm_up.value_or(0ns);
    if (options_.recording) {
        RecordingTarget target = TRY(open_recording(*options_.recording, options_.compress));
        uses.recording = &recording_.emplace(
            std::move(target), encode_recording_header(sources.events()), TRY(Doorbell::create()));
        loop_.watch(uses.recording->failure_fd(), [this] { loop_.quit(); });
        if (options_.recording != "-") {
            watch_recording_growth(loop_, *options_.recording, options_.compress);
        }
    }
    auto capture = TRY(LiveCapture::create(std::move(sources), uses));
    if (options_.interval) {
        intervals_.emplace(capture->timeline_before_start(), options_,
                           TRY(StreamOutput::open(options_)), IntervalReports::Source::live,
                           [this] { loop_.quit(); });
    }
    capture_ = std::move(capture);
    return {};
}

Result<> LiveRun::finish_recording() {
    if (!options_.recording) {
        return {};
    }
    signals_.allow_interruption();  // A reader that has stalled could keep this waiting for ever.
    std::uint64_t size = 0;
    if (recording_) {
        size = TRY(recording_->finish());
    } else {
        const Dump dump = TRY(capture_->dump());
        const RecordingTarget target = TRY(open_recording(*options_.recording, false));
        const auto written = dump.write_to(target.fd.get(), options_.compress);
        if (!written) {
            return fail("cannot write {}: {}", target.name, written.error().message);
        }
        if (dump.shortfall) {
            say_line(*dump.shortfall);
        }
        size = *written;
    }
    if (options_.recording != "-" && !options_.anonymises) {
        say("recorded {:.2f} MB to {}", static_cast<double>(size) / 1e6, *options_.recording);
    }
    return {};
}

// A game must start even where nothing can be saved.
void warn_of_unwritable_folder(const Options& options) {
    if (options.verb != Verb::hud && !options.flight && options.triggers.empty()) {
        return;
    }
    if (const auto checked = check_output_folder(options); !checked) {
        say("warning: {}", checked.error().message);
    }
}

Result<int> LiveRun::run(bool may_use_terminal, const std::function<void()>& after_view) {
    keep_heap_small();
    if (!options_.flight) {  // A flight recorder never wakes until it is asked to.
        return_freed_memory(loop_);
    }
    warn_of_unwritable_folder(options_);
    TRY(open_capture());
    Session session{options_, loop_, *capture_, ViewRange::present, TRY(Doorbell::create())};
    if (options_.verb == Verb::hud) {
        TRY(session.open_view(WindowKind::overlay, may_use_terminal));
    }
    session.listen();
    TRY(capture_->start());
    auto metrics = options_.verb == Verb::serve
                       ? TRY(MetricsServer::start(options_.listen, *capture_))
                       : nullptr;
    session.start_clock();
    if (const auto released = workload_ ? workload_->release() : Result<>{}; !released) {
        return launch_failure(released.error());
    }
    WorkloadWatch watch{loop_, *capture_, workload_, options_.follows_children};
    session.run(
        signals_, [&watch](Signal signal) { watch.on_interrupt(signal); },
        [&watch] { watch.check(); });
    metrics.reset();
    TRY(capture_->stop());
    after_view();
    int status = watch.conclude();

    // One output that fails must not cost the others.
    for (const Result<>& result :
         {session.leave_results(), intervals_ ? intervals_->finish() : Result<>{},
          finish_recording()}) {
        if (!result) {
            say_line(result.error().message);
            status = kExitFailure;
        }
    }
    leave_events_to_a_child();
    if (watch.has_died_of_ctrl_c()) {
        return kExitByInterrupt;
    }
    return TRY(session.check_conditions()) ? kExitConditionMet : status;
}

Result<Redirections> streams_for_command(const Options& options, std::optional<HeldOutput>& held) {
    Redirections streams;
    if (writes_data_to_stdout(options)) {
        streams[STDOUT_FILENO] = STDERR_FILENO;
    }
    if (options.terminal) {
        held.emplace(TRY(HeldOutput::create())).take_over(streams);
    }
    return streams;
}

Result<Environment> prepare_fifo(Options& options) {
    if (!options.frame_fifo) {
        return Environment{};
    }
    const std::string path = absolute_path(*options.frame_fifo);
    options.capture.frame_fifo = TRY(FrameFifo::create(path));
    return Environment{{kFifoVariable, path}};
}

// `auto` has the shim even beside uprobes, which miss a bundled libGL and swaps with damage.
Result<Environment> prepare_injection(Options& options, const CommandTree& tree) {
    CaptureOptions& capture = options.capture;
    if (options.flight || !is_wanted(ChannelKind::frames, capture) ||
        capture.frames == FrameMethod::uprobe) {
        return Environment{};
    }
    Injection injection =
        plan_injection(capture.frames != FrameMethod::shim, capture.frames != FrameMethod::layer);
    auto listener = TRY(WireListener::create([tree](Pid pid) { return tree.contains(pid); }));
    injection.environment[kWireVariable] = listener->address();
    if (options.verb == Verb::hud && !options.terminal &&
        HudWindow::may_need_easels(options.window)) {
        injection.environment.insert(Easels::request());
        options.easels = std::make_shared<Easels>();
        listener->give_easels_to([easels = options.easels](const WireOwner& owner, Mapping memory) {
            easels->add(owner.pid, owner.name, std::move(memory));
        });
    }
    capture.frame_hub =
        std::make_shared<FrameHub>(std::move(listener), std::move(injection.sources));
    return injection.environment;
}

}  // namespace

Result<int> run_live(Options options, Rights& rights) {
    if (options.recording == "-" && isatty(STDOUT_FILENO) != 0) {
        return fail(
            "a recording is not for a terminal; pipe it on, or name a file (with ssh, omit -t)");
    }
    if (options.warm_up > 0ns && options.duration && options.duration <= options.warm_up) {
        say("--duration includes the warm-up, so it must be longer than --warm-up");
        return kExitUsage;
    }
    TRY(check_outputs_writable(options));

    const bool may_use_terminal = prepare_for_terminal(options);
    const Signals signals = TRY(Signals::take_over(may_use_terminal));

    Environment environment = TRY(prepare_fifo(options));
    // The child is forked first, so that it inherits no thread, descriptor or raised limit.
    std::optional<Workload> workload;
    std::optional<HeldOutput> held_output;
    if (options.pid) {
        workload = TRY(Workload::attach(*options.pid));
    } else if (!options.command.empty()) {
        const CommandTree tree = options.capture.command_tree.emplace(CommandTree::begin());
        environment.merge(TRY(prepare_injection(options, tree)));
        const Redirections streams = TRY(streams_for_command(options, held_output));
        auto launched = Workload::launch(options.command, environment, streams, signals, tree);
        if (!launched && launched.error().code == ENOENT && !options.meant_instead.empty()) {
            say("'{}' is no command of ringside's, and no program; {}", options.command.front(),
                options.meant_instead);
            return kExitNotFound;
        }
        if (!launched) {
            return launch_failure(launched.error());
        }
        workload = std::move(*launched);
    }
    if (options.verb == Verb::hud && options.window.place == DrawPlace::in_game &&
        !options.easels) {
        say("the HUD has a window of its own: --draw in-game needs a command that ringside starts, "
            "with the layer or the shim");
    }
    return LiveRun{options, signals, rights, workload ? &*workload : nullptr,
                   TRY(Doorbell::create())}
        .run(may_use_terminal, [&held_output] {
            if (held_output) {
                held_output->print();
            }
        });
}

}  // namespace ringside
