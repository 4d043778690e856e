#include "overlay/inspect/inspector.h"

#include <cmath>

#include "base/text.h"
#include "query/view/frame_view_builder.h"
#include "query/view/view_builder.h"
#include "report/report.h"

namespace ringside {
namespace {

// A wheel that is still turning would start one reading after another.
constexpr Duration kCloseupDelay = 15ms;
constexpr float kShortestDrag = 4;
constexpr std::size_t kFewestColumns = 12;
constexpr std::size_t kLongestFilter = 64;

}  // namespace

Result<> Inspector::begin(const View& shown) {
    Grid whole = shown.grid;
    inspection_ = {};
    TRY(capture_.read([&](const Model& model) {
        // A recording is on screen whole already.
        whole = shown.follows_present ? Grid::covering({model.settled().start, shown.measured.end},
                                                       ViewBuilder::kColumns, model.shape)
                                      : whole;
        measured_ = Interval{model.settled().start, shown.measured.end}.within(whole.interval());
        inspection_.stutters = list_stutters(model, measured_);
    }));
    auto past = capture_.past();
    past_ = past ? decltype(past_){std::make_shared<UniqueFd>(std::move(*past))}
                 : std::unexpected(past.error());
    zoom_.emplace(whole, whole.step > shown.grid.step ? shown.grid : whole);
    view_ = shown;
    drawn_ = excerpt_ = {shown.grid};
    bookmarks_ = capture_.bookmarks();
    update();
    return {};
}

void Inspector::end() {
    ++view_turn_;
    forget_measurement();
    zoom_.reset();
    drag_.reset();
    stutter_.reset();
    past_ = nullptr;
}

CloseupSource Inspector::source(const std::atomic<std::uint64_t>& turn) const {
    FileOptions options = options_;
    options.timeline.limits = measured_;
    return {past_.value_or(nullptr), std::move(options),
            [&turn, mine = turn.load()] { return turn != mine; }, bookmarks_};
}

void Inspector::update() {
    if (!zoom_) {
        return;
    }
    excerpt_.grid = zoom_->shown();
    excerpt_.filter = inspection_.filter;
    if (std::exchange(drawn_, excerpt_) == excerpt_) {
        return;
    }
    std::ignore = capture_.read([this](const Model& model) {
        Excerpt kept = excerpt_;
        kept.grid = kept.grid.as_kept(model.shape, model.window.elapsed().end);
        // Until the closeup comes, an older one says more than a few columns would.
        if (!past_ || (kept.grid.columns >= kFewestColumns && kept.expanded_domain.empty() &&
                       kept.expanded_engine.empty())) {
            view_ = ViewBuilder::build(model, kept);
        }
    });
    view_.remark = past_ ? "" : past_.error().message;
    inspection_.is_loading = past_.has_value();
    loop_.after(kCloseupDelay, [this, turn = ++view_turn_] {
        if (turn == view_turn_ && past_) {
            ask_for_closeup();
        }
    });
}

void Inspector::ask_for_closeup() {
    reader_.add([this, from = source(view_turn_), excerpt = excerpt_] {
        loop_.post(
            [this, from, closeup = from.is_unwanted() ? fail("") : view_closely(from, excerpt)] {
                if (!from.is_unwanted()) {
                    take_closeup(closeup);
                }
            });
    });
}

void Inspector::take_closeup(Result<View> closeup) {
    inspection_.is_loading = false;
    const Timestamp start = excerpt_.grid.interval().within(measured_).start;
    const bool is_whole = closeup && closeup->measured.start <= start + excerpt_.grid.step;
    std::ignore = capture_.read([&](const Model& model) {
        if (is_whole) {
            // A frame that ends after the stretch is not the closeup's.
            view_ = std::move(*closeup);
            view_.frames.clear();
            add_frame_views(view_, model, std::nullopt);
            return;
        }
        Excerpt kept = excerpt_;
        kept.grid = kept.grid.as_kept(model.shape, model.window.elapsed().end);
        view_ = ViewBuilder::build(model, kept);
        view_.remark = closeup
                           ? fmt::format("single events are kept only for the last {}",
                                         format_duration(measured_.end - closeup->measured.start))
                           : closeup.error().message;
    });
    hooks_.on_change();
}

void Inspector::forget_measurement() {
    ++measure_turn_;
    measurement_.reset();
    inspection_.selection.reset();
    inspection_.measurement.clear();
}

void Inspector::measure(Interval stretch) {
    inspection_.measurement = {fmt::format("{}: {}", format_duration(stretch.length()),
                                           past_ ? "reading…" : past_.error().message)};
    if (!past_) {
        return;
    }
    reader_.add([this, from = source(measure_turn_), stretch] {
        loop_.post([this, from, summary = summarise_closely(from, stretch)] {
            if (from.is_unwanted()) {
                return;
            }
            inspection_.measurement =
                summary ? brief_report(*summary) : std::vector{summary.error().message};
            if (summary) {
                measurement_ = *summary;
                inspection_.selection = summary->window;
                inspection_.measurement.insert(
                    inspection_.measurement.begin(),
                    fmt::format("{} from {} s; Enter saves its report",
                                format_duration(summary->window.length()),
                                format_timestamp(summary->window.start)));
            }
            hooks_.on_change();
        });
    });
}

void Inspector::drag_to(Point point, const Layout& layout) {
    inspection_.pointer = point;
    if (!drag_ || !zoom_ ||
        (!drag_->has_moved && std::abs(point.x - drag_->from.x) < kShortestDrag)) {
        return;
    }
    drag_->has_moved = true;
    if (drag_->measures) {
        const Timestamp time = layout.time_at(point.x);
        const Interval stretch =
            Interval{std::min(drag_->time, time), std::max(drag_->time, time)}.within(measured_);
        forget_measurement();
        inspection_.selection = stretch;
        inspection_.measurement = {format_duration(stretch.length())};
    } else {
        const double share = (point.x - drag_->from.x) / (layout.lanes_right - layout.lanes_left);
        zoom_->pan_to(drag_->start - std::chrono::duration_cast<Duration>(
                                         zoom_->shown().interval().length() * share));
    }
}

void Inspector::finish_drag(const Layout& layout) {
    const auto drag = std::exchange(drag_, std::nullopt);
    if (!drag || !drag->measures) {
        return;
    }
    if (const auto entry = layout.entry_at(drag->from); entry && !drag->has_moved) {
        choose(*entry);
    } else if (!drag->has_moved) {
        expand(layout.key_at(drag->from.y));
    } else if (const Interval stretch = inspection_.selection.value_or(Interval{});
               !stretch.empty()) {
        measure(stretch);
    }
}

void Inspector::expand(const std::string& key) {
    if (key.starts_with("domain") || key.starts_with("engine")) {
        std::string& expanded =
            key.starts_with("domain") ? excerpt_.expanded_domain : excerpt_.expanded_engine;
        expanded = expanded == key ? "" : key;
    }
}

void Inspector::follow_arrow(const Layout& layout) {
    const auto chosen =
        inspection_.pointer ? layout.arrow_near(*inspection_.pointer) : std::nullopt;
    if (chosen && *chosen < view_.arrows.size() && zoom_) {
        const Arrow::End& head = view_.arrows[*chosen].to;
        (head.domain_row.empty() ? excerpt_.expanded_engine : excerpt_.expanded_domain) =
            head.domain_row.empty() ? head.row : head.domain_row;
        zoom_->centre_on(head.time);
    }
}

void Inspector::type(const std::string& text, const Layout& layout) {
    if (inspection_.is_typing) {
        inspection_.filter += inspection_.filter.size() < kLongestFilter ? text : "";
    } else if (text == "/") {
        inspection_.is_typing = true;
    } else if (is_listed(text, "+ = -")) {
        press(text == "-" ? Key::down : Key::up);
    } else if (is_listed(text, "n N p P")) {
        step_to_stutter(is_listed(text, "n N"));
    } else if (is_listed(text, "w W")) {
        step_down_the_list();
    } else if (is_listed(text, "c C")) {
        copy_detail();
    } else if (is_listed(text, "f F")) {
        follow_arrow(layout);
    }
}

bool Inspector::press(Key key) {
    if (!zoom_) {
        return false;
    }
    const Grid shown = zoom_->shown();
    switch (key) {
        case Key::left:
        case Key::right:
            zoom_->pan_to(shown.start + shown.interval().length() / (key == Key::left ? -4 : 4));
            break;
        case Key::up:
        case Key::down:
            zoom_->step(key == Key::up, 0.5);
            break;
        case Key::home:
            zoom_->show_all();
            break;
        case Key::backspace:
            drop_last_character(inspection_.filter);
            break;
        case Key::enter:
            if (!std::exchange(inspection_.is_typing, false) && measurement_) {
                hooks_.save_report(*measurement_);
            }
            break;
        case Key::escape:
            if (std::exchange(inspection_.is_typing, false) || !inspection_.filter.empty()) {
                inspection_.filter.clear();
            } else if (inspection_.selection) {
                forget_measurement();
            } else if (!std::exchange(inspection_.detail, std::nullopt)) {
                return false;
            }
            break;
        case Key::none:
            break;
    }
    return true;
}

bool Inspector::handle(const Input& input, const Layout& layout) {
    switch (input.kind) {
        case Input::Kind::move:
            drag_to(input.at, layout);
            break;
        case Input::Kind::leave:
            inspection_.pointer.reset();
            break;
        case Input::Kind::press:
            drag_ = Drag{input.at, layout.time_at(input.at.x), excerpt_.grid.start,
                         input.is_main_button};
            break;
        case Input::Kind::release:
            finish_drag(layout);
            break;
        case Input::Kind::wheel:
            for (wheel_ += input.steps; zoom_ && std::abs(wheel_) > 0.6F;
                 wheel_ -= std::copysign(std::min(std::abs(wheel_), 1.0F), wheel_)) {
                zoom_->step(wheel_ > 0, layout.share_at(input.at.x));
            }
            break;
        case Input::Kind::key:
            return press(input.key);
        case Input::Kind::text:
            type(input.text, layout);
            break;
    }
    return true;
}

}  // namespace ringside
