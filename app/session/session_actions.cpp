// How a session carries out what hotkeys, signals and `ringside ctl` ask for.
#include "app/cli/saved_counters.h"
#include "app/control/status.h"
#include "app/session/hud_actions.h"
#include "app/session/outputs.h"
#include "app/session/session.h"
#include "app/session/unmatched_names.h"

namespace ringside {
namespace {

std::unexpected<Error> too_busy() {
    return std::unexpected(
        Error{"earlier files are still being saved; try again in a moment", EAGAIN});
}

}  // namespace

struct Session::DisplayRequest {
    Reply reply;  // Only its first call counts.
    std::function<Result<Answer>()> if_stalled;
    std::future<void> done;
    Timestamp posted = monotonic_now();
    Timestamp last_well = posted;
};

void Session::take_hotkey(const Action& action) {
    if (action.kind == ActionKind::bench) {
        benchmarks_.perform(action.bench);
    } else {
        perform(action, announce());
    }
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

}  // namespace ringside
