#include "overlay/presenter.h"

#include "base/system/messages.h"
#include "base/text.h"
#include "overlay/render/offscreen.h"
#include "widgets/panels/brief_rows.h"

namespace ringside {
namespace {

constexpr Duration kNoticeTime = 3s;
constexpr Duration kNoveltyTime = 5s;

}  // namespace

Presenter::Presenter(EventLoop& loop, Capture& capture, ViewRange range,
                     const HudSettings& settings, Hooks hooks)
    : loop_(loop),
      capture_(capture),
      range_(range),
      views_(range),
      state_(settings.first_state),
      configured_panels_(settings.panels),
      configured_preset_(settings.first_state.preset),
      easels_(settings.easels),
      settings_(settings.window),
      frame_period_(settings.frame_period),
      on_close_(std::move(hooks.on_close)),
      inspector_(loop, capture, settings.closeups,
                 {[this] { draw(); }, std::move(hooks.save_report),
                  [this](const std::string& text) { copy(text); }}) {}

Result<> Presenter::open_window(WindowKind kind) {
    window_ = TRY(HudWindow::open(kind, settings_, easels_));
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
        const std::optional<Preset> preset = settings.first_state.preset;
        if (std::exchange(configured_preset_, preset) != preset || has_changed) {
            state.panels = settings.panels;
            state.preset = preset;
        }
        state.fields = settings.first_state.fields;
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

Result<View> Presenter::view_to_draw() {
    if (state_.shape() != HudShape::card || range_ != ViewRange::present || inspector_.is_on() ||
        frozen_view_) {
        return current_view();
    }
    View view;
    TRY(capture_.read([&](const Model& model) { view = views_.build_for_card(model); }));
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

// The same. A frozen picture stays as it is.
bool Presenter::update_novelty() {
    const bool is_new = state_.frozen || monotonic_now() - last_change_ < kNoveltyTime;
    return std::exchange(state_.is_new, is_new) != is_new;
}

void Presenter::copy(const std::string& text) {
    if (window_ && window_->surface().copy(text)) {
        notify("copied");
        return;
    }
    for (const std::string_view line : split(text, '\n')) {
        say_line(std::string{line});
    }
    notify("there is no clipboard here, so it is printed in ringside's terminal");
}

void Presenter::prepare_state(const View& view) {
    state_.inspection = inspector_.is_on() ? std::optional{inspector_.inspection()} : std::nullopt;
    state_.is_brief = window_ && state_.preset == Preset::usual && range_ == ViewRange::present &&
                      !inspector_.is_on();
    if (state_.is_brief) {
        review_brief_rows(state_.brief_rows, view);
    }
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
        if (const auto view = view_to_draw()) {
            prepare_state(*view);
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

// A card is all figures, which cannot be read as fast as lanes move.
Duration Presenter::frame_period() const {
    if (state_.shape() != HudShape::card) {
        return frame_period_;
    }
    return window_ && window_->surface().is_costly() ? frame_period_ * 5 : frame_period_ * 5 / 2;
}

void Presenter::schedule_frame() {
    if (window_ && state_.visible && !std::exchange(frame_is_scheduled_, true)) {
        loop_.after(frame_period() - monotonic_now().time_since_epoch() % frame_period(),
                    [this] { on_frame(); });
    }
}

void Presenter::on_frame() {
    frame_is_scheduled_ = false;
    const bool damaged = check_window();
    const bool moves = range_ == ViewRange::present && !state_.frozen && !inspector_.is_on();
    const bool has_aged = update_novelty();
    if (const bool has_changed = update_notice() || damaged || has_aged; has_changed || moves) {
        draw(!has_changed);
    }
    schedule_frame();
}

void Presenter::change(const std::function<void(HudState&)>& edit) {
    edit(state_);
    last_change_ = monotonic_now();
    update_novelty();
    inspector_.set_shows_functions(state_.panels[Panel::profile]);
    inspector_.update();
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

void Presenter::show_preset(std::optional<Preset> preset) {
    const std::size_t next = number(state_.preset.value_or(Preset::all)) + 1U;
    change([chosen =
                preset.value_or(kEvery<Preset>.at(next % kEvery<Preset>.size()))](HudState& state) {
        state.preset = chosen;
        state.panels = panels_of(chosen);
    });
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
    if (window_->surface().system() == kInGameSystem) {
        return fail("the game keeps the mouse; try `ringside ctl dump`, and replay that");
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
    prepare_state(view);
    HudState state = state_;
    state.notice.clear();
    check_window();
    if (!window_) {
        return [view = std::move(view), state, settings = settings_] {
            return photograph_offscreen(view, state, settings);
        };
    }
    return [image = window_->photograph(view, state)] { return image; };
}

}  // namespace ringside
