#include "overlay/presenter.h"

#include "base/system/messages.h"
#include "overlay/render/offscreen.h"

namespace ringside {
namespace {

constexpr Duration kNoticeTime = 3s;

}  // namespace

Presenter::Presenter(EventLoop& loop, Capture& capture, ViewRange range,
                     const HudSettings& settings, Hooks hooks)
    : loop_(loop),
      capture_(capture),
      range_(range),
      views_(range),
      state_(settings.first_state),
      configured_panels_(settings.panels),
      settings_(settings.window),
      frame_period_(settings.frame_period),
      on_close_(std::move(hooks.on_close)),
      inspector_(loop, capture, settings.closeups,
                 {[this] { draw(); }, std::move(hooks.save_report)}) {}

Result<> Presenter::open_window(WindowKind kind) {
    window_ = TRY(HudWindow::open(kind, settings_));
    has_window_ = true;
    return {};
}

void Presenter::start_drawing() {
    if (window_) {
        loop_.watch(window_->surface().fd(), [this] { on_window_events(); });
        set_range(range_);
    }
}

void Presenter::close_window() {
    if (window_) {
        loop_.forget(window_->surface().fd());
    }
    window_.reset();
    has_window_ = false;
    inspector_.end();
}

void Presenter::configure(const HudSettings& settings) {
    if (std::exchange(settings_, settings.window) != settings.window && window_) {
        window_->configure(settings_);
    }
    frame_period_ = settings.frame_period;
    change([&](HudState& state) {
        const bool has_changed =
            std::exchange(configured_panels_, settings.panels).values != settings.panels.values;
        state.panels = has_changed ? settings.panels : state.panels;
        state.theme = settings.first_state.theme;
        state.key_hints = settings.first_state.key_hints;
    });
}

Result<View> Presenter::current_view() {
    if (inspector_.is_on()) {
        return inspector_.view();
    }
    if (frozen_view_) {
        return *frozen_view_;
    }
    View view;
    TRY(capture_.read([&](const Model& model) { view = views_.build(model); }));
    return view;
}

void Presenter::notify(std::string text) {
    const std::scoped_lock lock{notice_mutex_};
    notice_ = std::move(text);
    notice_ends_ = monotonic_now() + kNoticeTime;
}

// True if it has changed.
bool Presenter::update_notice() {
    const std::scoped_lock lock{notice_mutex_};
    const std::string current = monotonic_now() < notice_ends_ ? notice_ : "";
    return std::exchange(state_.notice, current) != current;
}

// True if there were any for inspection.
bool Presenter::take_inputs() {
    const std::vector<Input> inputs = std::exchange(window_->surface().pending().inputs, {});
    if (!inspector_.is_on() || inputs.empty()) {
        return false;
    }
    for (const Input& input : inputs) {
        // A recording has nothing to go back to.
        if (!inspector_.handle(input, window_->layout()) && range_ == ViewRange::present) {
            loop_.after(0ns, [this] { std::ignore = set_inspecting(false); });
        }
    }
    inspector_.update();
    return true;
}

// Attends to the window. True if it is still there and needs drawing.
bool Presenter::check_window() {
    if (!window_) {
        return false;
    }
    Surface::PendingEvents& pending = window_->surface().pending();
    if (!pending.is_lost) {
        window_->surface().attend();
    }
    if (pending.is_lost) {
        say("the display has gone; measuring goes on without it");
        close_window();
        return false;
    }
    if (pending.was_closed) {
        on_close_();
    }
    return take_inputs() || pending.is_damaged;
}

void Presenter::on_window_events() {
    if (check_window()) {
        draw();
    }
}

// Drawing can read events off the connection, which then no longer make it readable.
void Presenter::draw(bool has_only_moved) {
    constexpr int kMostRounds = 3;
    for (int round = 0; round < kMostRounds && window_ && state_.visible; ++round) {
        state_.inspection =
            inspector_.is_on() ? std::optional{inspector_.inspection()} : std::nullopt;
        if (const auto view = current_view()) {
            if (has_only_moved && round == 0) {
                window_->move_on(*view, state_);
            } else {
                window_->show(*view, state_);
            }
        }
        if (!check_window()) {
            return;
        }
    }
}

void Presenter::schedule_frame() {
    if (window_ && state_.visible && !std::exchange(frame_is_scheduled_, true)) {
        loop_.after(frame_period_ - monotonic_now().time_since_epoch() % frame_period_,
                    [this] { on_frame(); });
    }
}

void Presenter::on_frame() {
    frame_is_scheduled_ = false;
    const bool damaged = check_window();
    const bool moves = range_ == ViewRange::present && !state_.frozen && !inspector_.is_on();
    if (const bool has_changed = update_notice() || damaged; has_changed || moves) {
        draw(!has_changed);
    }
    schedule_frame();
}

void Presenter::change(const std::function<void(HudState&)>& edit) {
    edit(state_);
    check_window();
    if (window_ && state_.visible) {
        draw();
    } else if (window_) {
        window_->surface().hide();
        if (range_ == ViewRange::present && inspector_.is_on()) {
            inspector_.end();
            grab_input(false);
        }
    }
    schedule_frame();
}

Result<> Presenter::set_frozen(bool frozen) {
    if (frozen) {
        frozen_view_ = TRY(current_view());
    } else {
        frozen_view_.reset();
    }
    change([frozen](HudState& state) { state.frozen = frozen; });
    return {};
}

Result<> Presenter::show_profile(const std::string& event) {
    const std::vector<std::string> events = TRY(current_view()).sampled_events;
    std::string chosen = state_.event_shown_of(events);
    if (!event.empty() && event != "next") {
        chosen = events[TRY(find_event(events, event))];
    } else if (!events.empty() && (state_.panels[Panel::profile] || event == "next")) {
        chosen = events[(TRY(find_event(events, chosen)) + 1) % events.size()];
    }
    change([&chosen](HudState& state) {
        state.panels[Panel::profile] = true;
        state.profiled_event = chosen;
    });
    return {};
}

void Presenter::set_range(ViewRange range) {
    range_ = range;
    views_ = ViewBuilder{range};
    inspector_.end();
    if (const auto view = current_view(); view && window_ && range == ViewRange::whole) {
        std::ignore = inspector_.begin(*view);
    }
    change([](HudState& /*state*/) {});
}

Result<> Presenter::set_inspecting(bool inspecting) {
    if (!window_) {
        return fail("there is no window to inspect in; try `ringside ctl dump`, and replay that");
    }
    if (range_ == ViewRange::whole || inspecting == inspector_.is_on()) {
        return {};
    }
    if (inspecting) {
        TRY(inspector_.begin(TRY(current_view())));
    } else {
        inspector_.end();
    }
    change([inspecting](HudState& state) { state.visible |= inspecting; });
    grab_input(inspecting);
    return {};
}

void Presenter::grab_input(bool takes) {
    if (const auto taken = window_ ? window_->surface().take_input(takes) : Result<>{}; !taken) {
        notify(taken.error().message);
    }
}

Result<std::function<Result<Image>()>> Presenter::photograph(std::optional<Interval> caught) {
    View view;
    if (caught) {
        TRY(capture_.read([&](const Model& model) { view = views_.build(model, caught); }));
    } else {
        view = TRY(current_view());
    }
    HudState state = state_;
    state.notice.clear();
    state.inspection = inspector_.is_on() ? state.inspection : std::nullopt;
    check_window();
    if (!window_) {
        return [view = std::move(view), state, settings = settings_] {
            return photograph_offscreen(view, state, settings);
        };
    }
    return [image = window_->photograph(view, state)] { return image; };
}

}  // namespace ringside
