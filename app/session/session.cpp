#include "app/session/session.h"

#include "app/cli/saved_counters.h"
#include "app/control/status.h"
#include "app/session/caught_files.h"
#include "app/session/hud_actions.h"
#include "app/session/outputs.h"
#include "app/session/unmatched_names.h"
#include "app/session/warm_up.h"
#include "base/system/messages.h"
#include "base/system/output_file.h"
#include "base/system/patient_output.h"

namespace ringside {
namespace {

Result<Answer> save_picture(const Result<Image>& image, const std::string& path) {
    if (!image) {
        return std::unexpected(image.error());
    }
    return Answer{TRY(save_beside(path, TRY(encode_png(*image)), Readers::anyone))};
}

Result<Answer> save_dump(const Dump& dump, const std::string& path, bool compress) {
    Answer answer{.remark = dump.shortfall.value_or("")};
    if (path == "-") {
        // The caller copies it at its own pace, so a slow one holds nothing up.
        answer.file = std::make_shared<UniqueFd>(TRY(dump.to_memory_file()));
        return answer;
    }
    const Contents contents = [&](int fd) {
        const auto written = dump.write_to(fd, compress);
        return written ? Result<>{} : std::unexpected(written.error());
    };
    answer.text = TRY(save_beside(path, contents, Readers::owner));
    return answer;
}

std::unexpected<Error> too_busy() {
    return std::unexpected(
        Error{"earlier files are still being saved; try again in a moment", EAGAIN});
}

HudState first_state(const Options& options) {
    HudState state{.panels = options.panels,
                   .theme = options.theme,
                   .key_hints = options.hotkeys.hints(),
                   .preset = options.preset,
                   .fields = options.fields};
    state.panels[Panel::counters] |= !options.names_panels && !options.capture.counters.empty();
    if (options.input && options.input != "-") {
        state.source = options.input->substr(options.input->rfind('/') + 1);
    }
    return state;
}

HudSettings hud_settings_of(const Options& options) {
    // A closeup reads a stretch of the window, which lies after the warm-up.
    FileOptions closeups = options.file({});
    closeups.timeline.warm_up = 0ns;
    return {first_state(options), options.panels, options.window,
            options.frame_period, closeups,       options.easels};
}

}  // namespace

struct Session::DisplayRequest {
    Reply reply;  // Only its first call counts.
    std::function<Result<Answer>()> if_stalled;
    std::future<void> done;
    Timestamp posted = monotonic_now();
    Timestamp last_well = posted;
};

Session::Session(const Options& options, EventLoop& loop, Capture& capture, ViewRange range,
                 Doorbell display_bell)
    : options_(options),
      loop_(loop),
      capture_(capture),
      display_(capture, range, hud_settings_of(options), display_hooks(), std::move(display_bell)) {
    display_.bind_keys(options.hotkeys);
    if (!options.triggers.empty()) {
        capture_.set_trigger_rules(options.trigger_rules());
        loop_.after(0ns, [this] { watch_triggers(); });
    }
}

DisplayThread::Hooks Session::display_hooks() {
    return {{.on_close = [this] { loop_.quit(); },
             .save_report =
                 [this](const Summary& summary) {
                     loop_.post([this, summary] { save_report(summary); });
                 }},
            [this](const Action& action) { loop_.post([this, action] { take_hotkey(action); }); }};
}

void Session::take_hotkey(const Action& action) {
    if (action.kind == ActionKind::bench) {
        benchmarks_.perform(action.bench);
    } else {
        perform(action, announce());
    }
}

Result<> Session::open_terminal(WindowKind kind) {
    const HudSettings settings = hud_settings_of(options_);
    const std::string& file = settings.first_state.source;
    const char* nameless = options_.input ? "stream" : "live";
    terminal_ = TRY(TerminalThread::open(
        capture_, kind == WindowKind::overlay ? ViewRange::present : ViewRange::whole,
        {file.empty() ? nameless : file, options_.terminal_period, settings.closeups,
         [this] { loop_.quit(); }}));
    return {};
}

Result<> Session::open_view(WindowKind kind, bool may_use_terminal) {
    if (options_.terminal) {
        return open_terminal(kind);
    }
    wanted_window_ = true;
    const auto opened = display_.open_window(kind);
    if (!opened && !(may_use_terminal && open_terminal(kind))) {
        say("no display ({}); going on without a window, to leave a report{}",
            opened.error().message, HudWindow::is_built() ? " and a picture" : "");
    }
    return {};
}

void Session::set_range(ViewRange range) {
    display_.post([range](Presenter& presenter) { presenter.set_range(range); });
    if (terminal_) {
        terminal_->set_range(range);
    }
}

void Session::start_clock() {
    if (options_.duration) {
        loop_.after(*options_.duration, [this] { loop_.quit(); });
    }
    if (!options_.input && options_.warm_up && display_.has_window()) {
        loop_.after(100ms, [this] { tell_of_warm_up(); });
    }
}

// The HUD has nothing to draw until then.
void Session::tell_of_warm_up() {
    Duration left{};
    std::ignore = capture_.read([&](const Model& model) {
        if (model.window.warm_up() > 0ns) {
            left = model.window.bounds().start - monotonic_now();
        }
    });
    if (left > 0ns) {
        display_.notify(fmt::format("warming up; measuring begins in {:.0f} s", seconds_of(left)));
        loop_.after(1s, [this] { tell_of_warm_up(); });
    }
}

// Live, the command's exit status must come through, so that is only a warning.
Result<> Session::check_warm_up() {
    std::optional<std::string> problem;
    std::ignore =
        capture_.read([&](const Model& model) { problem = explain_endless_warm_up(model); });
    if (problem && options_.input) {
        return fail("{}", *problem);
    }
    if (problem) {
        say("warning: {}", *problem);
    }
    return {};
}

// For actions that nobody is waiting on: a saved file or a failure is told on screen and on stderr.
Reply Session::announce() {
    return [this](const Result<Answer>& outcome) {
        if (!outcome || !outcome->text.empty()) {
            const std::string line = outcome ? "saved " + outcome->text : outcome.error().message;
            const std::string remark = outcome ? outcome->remark : "";
            say_line(line);
            if (!remark.empty()) {
                say_line(remark);
            }
            display_.notify(remark.empty() ? line : "saved, but " + remark);
        }
    };
}

void Session::reconfigure(const Result<Options>& options) {
    const auto writable =
        options ? check_outputs_writable(*options) : std::unexpected(options.error());
    if (!writable) {
        announce()(fail("{}; the settings stay as they were", writable.error().message));
        return;
    }
    if (std::exchange(options_.attention, options->attention) != options->attention &&
        capture_.set_attention(options->attention)) {
        attention_ = options->attention;
    }
    options_.hotkeys = options->hotkeys;
    options_.output_folder = options->output_folder;
    options_.before = options->before;
    options_.after = options->after;
    options_.cooldown = options->cooldown;
    capture_.set_trigger_rules(options_.trigger_rules());
    display_.bind_keys(options_.hotkeys);
    display_.post([settings = hud_settings_of(*options)](Presenter& presenter) {
        presenter.configure(settings);
    });
    say("read {} again; what is measured changes at the next start", options_.config_path);
}

void Session::save_report(const Summary& summary) {
    saver_.add(
        [text = text_report(summary), path = dated_path(options_, "txt"), reply = announce()] {
            const auto saved = save_beside(path, bytes_of(text), Readers::anyone);
            reply(saved ? Result<Answer>{Answer{*saved}} : std::unexpected(saved.error()));
        });
}

void Session::listen() {
    // A flight recorder never wakes until it is asked to.
    if (!options_.flight) {
        config_watch_.emplace(loop_, options_,
                              [this](const Result<Options>& options) { reconfigure(options); });
    }
    auto control = ControlServer::start(
        loop_, [this](const Action& action, const Reply& reply) { perform(action, reply); });
    if (control) {
        control_ = std::move(*control);
    } else {
        say("`ringside ctl` cannot reach this instance: {}", control.error().message);
    }
}

void Session::take_signal(Signal signal, const std::function<void(Signal)>& on_interrupt,
                          const std::function<void()>& on_child) {
    if (signal.number == SIGUSR1 || signal.number == SIGUSR2) {
        perform({signal.number == SIGUSR1 ? ActionKind::screenshot : ActionKind::dump}, announce());
    } else if (signal.number == SIGWINCH) {
        if (terminal_) {
            terminal_->follow_resize();
        }
    } else if (signal.number == SIGTSTP && terminal_) {
        terminal_->suspend();
    } else if (signal.number == SIGTSTP) {
        std::ignore = raise(SIGSTOP);
    } else if (signal.number != SIGCHLD) {
        was_told_to_end_ = was_told_to_end_ || signal.number != SIGINT;
        last_interrupt_ = monotonic_now();
        on_interrupt(signal);
    } else if (on_child) {
        on_child();
    }
}

void Session::run(const Signals& signals, const std::function<void(Signal)>& on_interrupt,
                  const std::function<void()>& on_child) {
    loop_.watch(signals.fd(), [&] {
        while (const auto signal = signals.take()) {
            take_signal(*signal, on_interrupt, on_child);
        }
    });
    display_.start_drawing();
    if (terminal_) {
        terminal_->start();
    }
    hold_messages_when_stalled(true);
    loop_.run();
    terminal_.reset();
    loop_.forget(signals.fd());
    control_.reset();
    // A command may live on long after Ctrl-C, which then was not meant to end the run.
    const bool ends_by_interrupt = monotonic_now() - last_interrupt_ < 3s;
    // After Ctrl-C, a pager is still welcome to take its time over the one report.
    if (was_told_to_end_ || (ends_by_interrupt && options_.interval)) {
        give_up_on_stalled_readers();
    }
    hold_messages_when_stalled(false);
}

void Session::ask_display(std::function<void(Presenter&, const Reply&)> job, const Reply& reply,
                          std::function<Result<Answer>()> if_stalled) {
    const Reply once = [reply, is_answered = std::make_shared<std::atomic<bool>>()](
                           const Result<Answer>& outcome) {
        if (!is_answered->exchange(true)) {
            reply(outcome);
        }
    };
    auto done =
        display_.post([job = std::move(job), once](Presenter& presenter) { job(presenter, once); });
    if (display_.has_window()) {
        watch_request(std::make_shared<DisplayRequest>(
            DisplayRequest{once, std::move(if_stalled), std::move(done)}));
    }
}

void Session::watch_request(const std::shared_ptr<DisplayRequest>& request) {
    constexpr Duration kLongestWait = 20s;
    if (request->done.wait_for(0s) == std::future_status::ready) {
        return;
    }
    const Timestamp now = monotonic_now();
    request->last_well = display_.has_unread_requests() ? request->last_well : now;
    if (now - request->last_well < (request->if_stalled ? 1s : 2s) &&
        now - request->posted < kLongestWait) {
        loop_.after(100ms, [this, request] { watch_request(request); });
    } else if (request->if_stalled) {
        request->reply(request->if_stalled());
    } else {
        request->reply(fail("the display is stalled; this will be done once it answers"));
    }
}

// It runs on the display's thread.
void Session::start_screenshot(Presenter& presenter, const std::string& path, const Reply& reply,
                               std::optional<Interval> caught) {
    if (auto develop = presenter.photograph(caught)) {
        saver_.add(
            [develop = std::move(*develop), path, reply] { reply(save_picture(develop(), path)); });
    } else {
        reply(std::unexpected(develop.error()));
    }
}

void Session::start_dump(Dump dump, const std::string& path, bool compress, const Reply& reply) {
    saver_.add([dump = std::move(dump), path, reply, compress] {
        reply(save_dump(dump, path, compress));
    });
}

void Session::watch_triggers() {
    save_caught_events(false);
    if (events_saved_ < options_.trigger_rules().max_dumps) {
        loop_.after(100ms, [this] { watch_triggers(); });
    }
}

// It gets no picture, which a build for servers could not draw.
void Session::save_for_server(Dump dump) {
    if (saver_.is_full()) {
        say("it is not saved, because earlier ones are still being written");
        return;
    }
    const std::string path = path_for_caught(options_);
    start_dump(std::move(dump), path, true,
               [path, reply = announce(), bytes = options_.max_disk](const Result<Answer>& saved) {
                   reply(saved);
                   keep_caught_within(saved ? saved->text : path, bytes);
               });
}

void Session::save_caught_events(bool is_last) {
    for (CaughtEvent& caught : capture_.take_caught(is_last)) {
        say("caught {}", caught.alarm.what);
        ++events_saved_;
        if (options_.verb == Verb::serve) {
            save_for_server(std::move(caught.dump));
            continue;
        }
        const std::string recording = dated_path(options_, "data");
        start_dump(std::move(caught.dump), recording, true, announce());
        if (!HudWindow::is_built()) {
            continue;
        }
        display_.post([this, recording, frame = caught.alarm.frame](Presenter& presenter) {
            start_screenshot(presenter, recording.substr(0, recording.rfind('.')) + ".png",
                             announce(), frame);
        });
    }
}

Result<bool> Session::check_conditions() {
    if (options_.fail_if.empty()) {
        return false;
    }
    return check_conditions(TRY(capture_.summary(Detail::all)));
}

Result<bool> Session::check_conditions(const Summary& summary) const {
    Result<bool> outcome = false;
    for (const Condition& condition : options_.fail_if) {
        const auto met = condition.check(summary);
        if (const auto what = met.value_or(std::nullopt)) {
            say("--fail-if is met: {}", *what);
            return true;
        }
        outcome = met ? outcome : std::unexpected(met.error());
    }
    return outcome;
}

void Session::tell_status(const Reply& reply) {
    Status of_capture = describe_capture(capture_, attention_, options_.config_path);
    of_capture["bench"] = benchmarks_.status();
    ask_display(
        [of_capture](Presenter& presenter, const Reply& answer) {
            answer(Answer{join_status(describe_hud(presenter), of_capture, false)});
        },
        reply,
        [this, of_capture] {
            return Answer{join_status(display_.status_after_last_job(), of_capture, true)};
        });
}

void Session::perform(const Action& action, const Reply& reply) {
    const auto path_for = [&](std::string_view extension) {
        return action.text.empty() ? dated_path(options_, extension) : action.text;
    };
    if (action.kind == ActionKind::status) {
        tell_status(reply);
    } else if (action.kind == ActionKind::screenshot) {
        ask_display(
            [this, path = path_for("png")](Presenter& presenter, const Reply& answer) {
                if (saver_.is_full()) {
                    answer(too_busy());
                } else {
                    start_screenshot(presenter, path, answer);
                }
            },
            reply);
    } else if (action.kind == ActionKind::dump) {
        if (auto dump = saver_.is_full() ? too_busy() : capture_.dump()) {
            start_dump(std::move(*dump), path_for("data"), options_.compress || action.text.empty(),
                       reply);
        } else {
            reply(std::unexpected(dump.error()));
        }
    } else if (action.kind == ActionKind::bench) {
        benchmarks_.perform(action.bench, reply);
    } else if (is_about_hud(action)) {
        ask_display([action](Presenter& presenter,
                             const Reply& answer) { answer(perform_on_hud(action, presenter)); },
                    reply);
    } else {
        reply(perform_on_capture(action));
    }
}

Result<Answer> Session::choose_counter(const Action& action) {
    TRY(capture_.choose_counter(action.choice()));
    if (action.kind == ActionKind::enable) {
        display_.post([](Presenter& presenter) {
            presenter.change([](HudState& state) { state.panels[Panel::counters] = true; });
        });
    }
    if (action.changes_config) {
        TRY(change_saved_counters(options_.config_path, action.choice()));
    }
    return Answer{};
}

Result<Answer> Session::set_attention(const std::string& domain, Attention attention) {
    AttentionList list = attention_;
    list[domain] = attention;
    if (domain == "all" && attention == Attention::active) {
        list.clear();
    }
    TRY(capture_.set_attention(list));
    attention_ = std::move(list);
    // The domain may still come, so a name that matches none is no error.
    Answer answer;
    std::ignore = capture_.read(
        [&](const Model& model) { answer.remark = explain_unmatched(model, domain).value_or(""); });
    return answer;
}

Result<Answer> Session::perform_on_capture(const Action& action) {
    switch (action.kind) {
        case ActionKind::mark:
            TRY(capture_.mark(action.text));
            break;
        case ActionKind::pause:
        case ActionKind::resume:
            TRY(capture_.set_paused(action.channel, action.kind == ActionKind::pause));
            break;
        case ActionKind::enable:
        case ActionKind::disable:
            return choose_counter(action);
        case ActionKind::make_active:
            return set_attention(action.text, Attention::active);
        case ActionKind::make_passive:
            return set_attention(action.text, Attention::passive);
        case ActionKind::ignore:
            return set_attention(action.text, Attention::ignored);
        case ActionKind::quit:
            was_told_to_end_ = was_told_to_end_ || options_.interval;
            loop_.quit();
            break;
        default:
            break;
    }
    return Answer{};
}

// It also closes the window, and waits until all files are saved.
Result<> Session::leave_picture(bool stands_in) {
    Result<> outcome;
    const auto on_saved = [&](const Result<Answer>& saved) {
        // A picture that nobody asked for is not worth the workload's exit status.
        if (saved || !options_.screenshot) {
            announce()(saved);
        } else {
            outcome = std::unexpected(saved.error());
        }
    };
    if (options_.screenshot || stands_in) {
        const std::string path = options_.screenshot.value_or(dated_path(options_, "png"));
        display_.insist_on(
            [&](Presenter& presenter) { start_screenshot(presenter, path, on_saved); });
    }
    display_.stop();
    saver_.wait_until_idle();
    return outcome;
}

Result<> Session::leave_results() {
    TRY(check_warm_up());
    save_caught_events(true);
    const Result<> benchmark = benchmarks_.conclude();
    display_.insist_on([](Presenter& /*presenter*/) {});  // A stalled window is gone after this.
    const bool stands_in = wanted_window_ && !display_.has_window();
    const Result<> picture = leave_picture(stands_in && HudWindow::is_built());
    options_.attention = attention_;
    options_.capture.counters = capture_.counters();
    std::vector<std::string> warnings;
    std::ignore = capture_.read(
        [&](const Model& model) { warnings = explain_unmatched_names(model, options_); });
    std::ranges::for_each(warnings, say_line);

    const bool asked = options_.verb == Verb::report || options_.format || options_.output ||
                       options_.lists_stutters;
    if ((asked || stands_in) && !options_.interval) {
        const Summary summary = TRY(capture_.summary(Detail::all));
        TRY(write_report(summary, capture_, options_));
    }
    return benchmark ? picture : benchmark;
}

}  // namespace ringside
