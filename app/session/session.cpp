#include "app/session/session.h"

#include "app/session/outputs.h"
#include "app/session/warm_up.h"
#include "base/system/messages.h"
#include "base/system/patient_output.h"

namespace ringside {
namespace {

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

}  // namespace ringside
