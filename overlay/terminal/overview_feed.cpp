#include "overlay/terminal/overview_feed.h"

#include <array>

#include "timeline/model.h"

namespace ringside {
namespace {

// A live run's history has just these: for 120 columns, and from the first to the last.
constexpr std::array<Duration, 5> kPresentSteps{10ms, 50ms, 100ms, 500ms, 1s};
// Long enough for a quota's periods and for a profile, and short enough to follow a change.
constexpr Duration kFiguresSpan = 2900ms;
constexpr Duration kTimeBetweenKept = 900ms;
constexpr Duration kNarrowestColumn = 1us;

}  // namespace

bool OverviewFeed::has_to_read() const {
    return held_ &&
           (held_->wanted.start != held_->shown.start || held_->wanted.end != held_->shown.end);
}

void OverviewFeed::set_range(ViewRange range) {
    range_ = range;
    held_.reset();
}

Result<> OverviewFeed::take_present(Detail detail) {
    const Duration step = kPresentSteps.at(present_zoom_);
    Snapshot now;
    TRY(capture_.read([&](const Model& model) {
        const Timestamp end = model.settled().end;
        const Timestamp start =
            end - end.time_since_epoch() % step - step * static_cast<std::int64_t>(columns_);
        origin_ = model.settled().start;
        overview_.lanes = OverviewLanes::take(model, {start, step, columns_});
        now = Snapshot::take(model, end, detail);
    }));
    while (earlier_.size() > 1 && now.window.end - earlier_[1].window.end >= kFiguresSpan) {
        earlier_.pop_front();
    }
    const bool has_earlier =
        !earlier_.empty() && now.window.end - earlier_.front().window.end >= kFiguresSpan;
    Snapshot stretch = has_earlier ? now.since(earlier_.front()) : now;
    stretch.trim_to_window();
    overview_.summary = summarise(stretch);
    if (!now.window.empty() &&
        (earlier_.empty() || now.window.end - earlier_.back().window.end >= kTimeBetweenKept)) {
        earlier_.push_back(std::move(now));
    }
    return {};
}

Result<> OverviewFeed::take_whole() {
    TRY(capture_.read([&](const Model& model) {
        origin_ = model.settled().start;
        overview_.lanes = OverviewLanes::take(
            model, Grid::covering(model.settled(), ViewBuilder::kColumns, model.shape));
    }));
    overview_.summary = TRY(capture_.summary(Detail::all));
    hold();
    return {};
}

void OverviewFeed::hold() {
    auto past = capture_.past();
    const Interval measured = overview_.lanes.view.measured;
    held_ = {overview_, measured, measured,
             past ? decltype(Held::past){std::make_shared<UniqueFd>(std::move(*past))}
                  : std::unexpected(past.error())};
}

void OverviewFeed::toggle_pause() {
    if (is_paused()) {
        held_.reset();
    } else if (follows_present() && take_present(Detail::all)) {
        hold();
    }
}

void OverviewFeed::want(Timestamp start, Duration length) {
    if (held_) {
        const Interval whole = held_->whole.lanes.view.measured;
        length = std::min(length, whole.length());
        start = std::clamp(start, whole.start, whole.start + whole.length() - length);
        held_->wanted = length == whole.length() ? whole : Interval{start, start + length};
    }
}

void OverviewFeed::zoom(bool closer) {
    if (!held_) {
        present_zoom_ = closer ? std::max<std::size_t>(present_zoom_, 1) - 1
                               : std::min(present_zoom_ + 1, kPresentSteps.size() - 1);
        return;
    }
    const Interval now = held_->wanted;
    const Duration shortest = kNarrowestColumn * static_cast<std::int64_t>(columns_);
    const Duration length = closer ? std::max(now.length() / 2, shortest) : now.length() * 2 + 1ns;
    want(now.start + (now.length() - length) / 2, length);
}

void OverviewFeed::pan(bool later) {
    if (held_) {
        const Interval now = held_->wanted;
        want(now.start + now.length() / (later ? 4 : -4), now.length());
    }
}

Result<> OverviewFeed::read_wanted(const std::function<bool()>& is_unwanted) {
    if (!held_ || !has_to_read()) {
        return {};
    }
    const Interval whole = held_->whole.lanes.view.measured;
    const Interval wanted = held_->wanted;
    Result<Overview> read = held_->whole;
    const bool is_part = wanted.length() < whole.length();
    if (is_part && !held_->past) {
        read = std::unexpected(held_->past.error());
    } else if (is_part) {
        const Duration step = std::max(wanted.length() / static_cast<std::int64_t>(columns_), 1ns);
        FileOptions options = closeups_;
        options.timeline.limits = whole;
        read = overview_closely(
            {*held_->past, options, is_unwanted},
            {wanted.start - wanted.start.time_since_epoch() % step, step, columns_});
    }
    if (!read && is_unwanted()) {
        return {};
    }
    held_->shown = held_->wanted = read ? wanted : held_->shown;
    overview_ = TRY(std::move(read));
    return {};
}

Result<> OverviewFeed::update(std::size_t columns, Detail detail,
                              const std::function<bool()>& is_unwanted) {
    columns_ = columns;
    if (held_) {
        return read_wanted(is_unwanted);
    }
    return follows_present() ? take_present(detail) : take_whole();
}

}  // namespace ringside
