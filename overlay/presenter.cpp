#include "overlay/presenter.h"

#include "base/messages.h"
#include "overlay/offscreen.h"

namespace ringside {
namespace {

constexpr Duration kNoticeTime = 3s;

}  // namespace

Result<> Presenter::open_window(WindowKind kind) {
    window_ = TRY(HudWindow::open(kind));
    loop_.after(0ns, [this] { change([](HudState& /*state*/) {}); });
    return {};
}

Result<View> Presenter::current_view() {
    if (frozen_view_) {
        return *frozen_view_;
    }
    View view;
    TRY(capture_.read([&](const Timeline& timeline) { view = views_.build(timeline); }));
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

// Attends to the window. True if it is still there and has been damaged.
bool Presenter::check_window() {
    const bool damaged = window_ && !window_->is_lost() && window_->attend();
    if (window_ && window_->is_lost()) {
        say("the display has gone; measuring goes on without it");
        window_.reset();
        return false;
    }
    if (window_ && window_->was_closed()) {
        loop_.quit();
    }
    return damaged;
}

void Presenter::draw() {
    const auto view = current_view();
    if (view && window_) {
        window_->show(*view, state_);
    }
    if (view && check_window()) {
        window_->show(*view, state_);
    }
}

void Presenter::schedule_frame() {
    if (window_ && state_.visible && !std::exchange(frame_is_scheduled_, true)) {
        loop_.after(kFramePeriod - monotonic_now().time_since_epoch() % kFramePeriod,
                    [this] { on_frame(); });
    }
}

void Presenter::on_frame() {
    frame_is_scheduled_ = false;
    const bool damaged = check_window();
    const bool moves = range_ == ViewRange::present && !state_.frozen;
    if ((update_notice() || damaged || moves) && window_ && state_.visible) {
        draw();
    }
    schedule_frame();
}

void Presenter::change(const std::function<void(HudState&)>& edit) {
    edit(state_);
    check_window();
    if (window_ && state_.visible) {
        draw();
    } else if (window_) {
        window_->hide();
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

void Presenter::set_range(ViewRange range) {
    range_ = range;
    views_ = ViewBuilder{range};
    change([](HudState& /*state*/) {});
}

Result<std::function<Result<Image>()>> Presenter::photograph() {
    View view = TRY(current_view());
    HudState state = state_;
    state.notice.clear();
    check_window();
    if (!window_) {
        return [view = std::move(view), state] { return photograph_offscreen(view, state); };
    }
    return [image = window_->photograph(view, state)] { return image; };
}

}  // namespace ringside
