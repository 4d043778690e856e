#include "widgets/canvas/canvas.h"

#include <imgui.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/text.h"

namespace ringside {
namespace {

constexpr float kFirstFigureWidth = 52;
constexpr float kSwatch = 9;
constexpr float kSwatchGap = 5;
constexpr float kHatchSpacing = 7;
constexpr std::size_t kMostMarkLines = 24;
constexpr float kLabelGap = 6;

// A word that is longer than a row is cut when it is drawn.
std::vector<std::string> wrapped(std::string_view text, std::size_t columns) {
    std::vector<std::string> rows{""};
    for (const std::string_view word : split(text, ' ')) {
        if (!rows.back().empty() &&
            display_width(rows.back()) + 1 + display_width(word) > columns) {
            rows.emplace_back();
        }
        rows.back() += fmt::format("{}{}", rows.back().empty() ? "" : " ", word);
    }
    return rows;
}

}  // namespace

Text legend_entry(std::string name, Colour colour) {
    return {std::move(name), theme::kMuted, Face::small, 14, colour};
}

Canvas::Canvas(const CanvasTools& tools, const View& view, const HudState& state)
    : tools_(tools), view_(view), state_(state) {
    release(0);
    layout_ = {0, pixels(lanes_left_), pixels(lanes_right_), view.grid.interval()};
}

void Canvas::confine(float left, float right, float top) {
    left_ = lanes_left_ = left;
    right_ = lanes_right_ = right;
    y_ = top;
}

void Canvas::release(float top) {
    confine(theme::kMargin, tools_.width - theme::kMargin, top);
    lanes_left_ += theme::kLabelWidth;
    lanes_right_ -= theme::kFigureWidth;
}

void Canvas::add_entry(StutterKey key, Box box) {
    layout_.entries.push_back(
        {key, {pixels(box.left), pixels(box.top)}, {pixels(box.right), pixels(box.bottom)}});
}

float Canvas::pixels(float length) const {
    return std::round(length * tools_.scale);
}

float Canvas::x_of(Timestamp time) const {
    const Interval shown = view_.grid.interval();
    const double share = seconds_of(time - shown.start) / seconds_of(shown.length());
    return lanes_left_ + (lanes_right_ - lanes_left_) * static_cast<float>(share);
}

float Canvas::width_of(const Text& text) const {
    const float size = pixels(kFaceStyles[text.face].size);
    const ImVec2 extent = tools_.fonts[text.face]->CalcTextSizeA(
        size, FLT_MAX, 0, tools_.shape(printable(text.text)).c_str());
    return extent.x / tools_.scale + (text.swatch ? kSwatch + kSwatchGap : 0);
}

std::size_t Canvas::characters_in(float width, Face face) const {
    return static_cast<std::size_t>(std::max(width, 0.0F) / width_of({.text = "m", .face = face}));
}

void Canvas::fill(Box box, Colour colour, std::uint8_t alpha) {
    tools_.list->AddRectFilled({pixels(box.left), pixels(box.top)},
                               {pixels(box.right), pixels(box.bottom)}, packed(colour, alpha));
}

void Canvas::draw(const Text& text, float x, float middle) {
    if (text.swatch) {
        const ImVec2 corner{pixels(x), pixels(middle - kSwatch / 2)};
        tools_.list->AddRectFilled(corner, {corner.x + pixels(kSwatch), corner.y + pixels(kSwatch)},
                                   packed(*text.swatch));
        x += kSwatch + kSwatchGap;
    }
    const float size = kFaceStyles[text.face].size;
    tools_.list->AddText(tools_.fonts[text.face], pixels(size),
                         {pixels(x), pixels(middle - size / 2)}, packed(text.colour),
                         tools_.shape(printable(text.text)).c_str());
}

void Canvas::draw_run(const Texts& texts, float x, float middle, float limit) {
    if (tools_.only_lanes) {
        return;
    }
    for (const Text& whole : texts) {
        x += &whole == &texts.front() ? 0 : whole.space_before;
        const float room = limit - x - (whole.swatch ? kSwatch + kSwatchGap : 0);
        const std::size_t characters = characters_in(room + 1, whole.face);
        Text text = whole;
        text.text = shorten(printable(whole.text), characters);
        if (characters < std::min<std::size_t>(display_width(whole.text), 4)) {
            return;
        }
        draw(text, x, middle);
        x += width_of(text);
    }
}

void Canvas::line(const Texts& left, const Texts& right, float height) {
    float right_width = 0;
    for (const Text& text : right) {
        right_width += width_of(text) + (&text == &right.front() ? 0 : text.space_before);
    }
    const float middle = y_ + height / 2;
    draw_run(left, left_, middle, right_ - right_width - (right.empty() ? 0.0F : 12.0F));
    draw_run(right, right_ - right_width, middle, right_);
    y_ += height;
}

void Canvas::heading(const Heading& heading) {
    y_ += state_.is_brief ? theme::kSectionGap / 2 : theme::kSectionGap;
    const float middle = y_ + theme::kLineHeight / 2;
    const Texts title{{std::to_string(heading.key), theme::kFaint, Face::small},
                      {heading.title, theme::kMuted, Face::small_bold, 8}};
    draw_run(title, theme::kMargin, middle, lanes_left_ - 6);
    draw_run(heading.legend, lanes_left_, middle, lanes_right_);
    draw_figures({heading.caption, theme::kFaint, Face::small},
                 {heading.second_caption, theme::kFaint, Face::small}, middle);
    y_ += theme::kLineHeight + theme::kLaneGap;
}

void Canvas::row(std::string label, const Texts& texts) {
    if ((tools_.is_compact || state_.is_brief) && label.empty()) {
        return;
    }
    const float middle = y_ + theme::kRowHeight / 2;
    draw_run({{std::move(label), theme::kText, Face::small}}, theme::kMargin, middle,
             lanes_left_ - 6);
    draw_run(texts, lanes_left_, middle, right_);
    y_ += theme::kRowHeight;
}

void Canvas::draw_figures(const Text& first, const Text& second, float middle) {
    if (tools_.only_lanes) {
        return;
    }
    draw(first, lanes_right_ + kFirstFigureWidth - width_of(first), middle);
    draw(second, right_ - width_of(second), middle);
}

void Canvas::draw_rows(std::vector<std::string> rows, Colour colour, float x) {
    for (std::string& words : rows) {
        draw_run({{std::move(words), colour, Face::small}}, x, y_ + theme::kRowHeight / 2, right_);
        y_ += theme::kRowHeight;
    }
}

void Canvas::paragraph(std::string_view text, Colour colour) {
    draw_rows(wrapped(text, characters_in(right_ - lanes_left_, Face::small)), colour, lanes_left_);
}

void Canvas::sentence(std::string_view text, Colour colour, std::optional<std::size_t> rows) {
    std::vector<std::string> all = wrapped(text, characters_in(right_ - left_, Face::small));
    if (rows && all.size() > *rows) {
        all[*rows - 1] += " " + all[*rows];  // It is cut, and so ends in an ellipsis.
    }
    all.resize(rows.value_or(all.size()));
    const float top = y_;
    draw_rows(std::move(all), colour, left_);
    sentences_.push_back({left_, top, right_, y_});
}

void Canvas::draw_chart(const Lane& lane, Box box) {
    const ImVec2 from{pixels(box.left), pixels(box.top)};
    const ImVec2 to{pixels(box.right), pixels(box.bottom)};
    const auto height =
        lane.heat.empty() ? static_cast<std::size_t>(to.y - from.y) : lane.heat.size();
    const auto first_row = lane.heat.empty() ? tools_.atlas->paint(lane.layers, height, lane.full)
                                             : tools_.atlas->paint(lane.heat);
    if (!first_row) {
        return;
    }
    LaneAtlas::Rows rows{*first_row, *first_row + height};
    if (tools_.only_lanes && is_bare(lane)) {
        rows = tools_.atlas->changed_among(rows);
    }
    const auto down = [](std::size_t row) { return static_cast<float>(row) / LaneAtlas::kHeight; };
    const auto y_of = [&](std::size_t row) {
        return from.y +
               (to.y - from.y) * static_cast<float>(row - *first_row) / static_cast<float>(height);
    };
    const float across = static_cast<float>(view_.grid.columns) / LaneAtlas::kWidth;
    tools_.list->AddImage(std::bit_cast<ImTextureID>(tools_.atlas_texture),
                          {from.x, y_of(rows.first)}, {to.x, y_of(rows.end)}, {0, down(rows.first)},
                          {across, down(rows.end)});
}

// Whether nothing that moves is drawn over its chart.
bool Canvas::is_bare(const Lane& lane) const {
    return std::ranges::none_of(lane.hatched, std::identity{}) && lane.heat.empty() &&
           pointed_at_ < view_.grid.start;
}

void Canvas::hatch(Box box) {
    tools_.list->PushClipRect({pixels(box.left), pixels(box.top)},
                              {pixels(box.right), pixels(box.bottom)}, true);
    // The lines lie on one lattice, so that they run on from lane to lane.
    const auto first = static_cast<int>((box.left + box.top) / kHatchSpacing);
    const auto last = static_cast<int>((box.right + box.bottom) / kHatchSpacing);
    for (int index = first; index <= last; ++index) {
        const float sum = static_cast<float>(index) * kHatchSpacing;
        tools_.list->AddLine({pixels(sum - box.top), pixels(box.top)},
                             {pixels(sum - box.bottom), pixels(box.bottom)}, packed(theme::kHatch),
                             tools_.scale);
    }
    tools_.list->PopClipRect();
}

// Returns the widest stretch that it hatched.
Canvas::Box Canvas::draw_hatching(const std::vector<bool>& hatched, Box box) {
    Box widest{0, box.top, 0, box.bottom};
    const auto edge = [&](auto column) {
        return x_of(view_.grid.column(static_cast<std::size_t>(column - hatched.begin())).start);
    };
    for (auto first = std::ranges::find(hatched, true); first != hatched.end();) {
        const auto last = std::find(first, hatched.end(), false);
        const Box stretch{edge(first), box.top, edge(last), box.bottom};
        hatch(stretch);
        widest = stretch.right - stretch.left > widest.right - widest.left ? stretch : widest;
        first = std::find(last, hatched.end(), true);
    }
    return widest;
}

void Canvas::draw_on_lane(const Text& text, float x, float middle) {
    const float half = kFaceStyles[text.face].size / 2 - 1;
    fill({x - 4, middle - half, x + width_of(text) + 4, middle + half}, theme::kLane);
    draw(text, x, middle);
}

void Canvas::draw_jobs(const JobLane& jobs, Box box) {
    for (const JobSpan& job : jobs.jobs) {
        const Interval shown = job.executing.within(view_.grid.interval());
        // A gap sets it off from the next.
        const float left = x_of(shown.start);
        fill({left, box.top + 1, std::max(x_of(shown.end) - 1, left + 1), box.bottom - 1},
             theme::domain_colour(jobs.slot));
    }
}

void Canvas::draw_moments(Box box) {
    for (const MarkSpan& mark : view_.marks) {
        // So many lines would hide the chart, so they shrink to ticks under it.
        const float top = view_.marks.size() > kMostMarkLines ? box.bottom : box.top;
        fill({x_of(mark.time), top, x_of(mark.time) + 1, box.bottom + theme::kLaneGap},
             view_.marks.size() > kMostMarkLines ? theme::kRule : theme::kMuted);
    }
    if (pointed_at_ && *pointed_at_ >= view_.grid.start &&
        *pointed_at_ < view_.grid.interval().end) {
        const float x = std::min(x_of(*pointed_at_), box.right - 1);
        fill({x, box.top, x + 1, box.bottom}, theme::kNotice);
    }
}

void Canvas::draw_inside(const Lane& lane, Box box) {
    draw_chart(lane, box);
    if (lane.jobs != nullptr) {
        draw_jobs(*lane.jobs, box);
    }
    const Box stretch = lane.hatched.empty() ? box : draw_hatching(lane.hatched, box);
    draw_moments(box);
    const Text message{lane.message, theme::kMuted, Face::small};
    if (!lane.message.empty() && width_of(message) + 8 <= stretch.right - stretch.left) {
        draw_on_lane(message, (stretch.left + stretch.right - width_of(message)) / 2,
                     (box.top + box.bottom) / 2);
    }
}

float Canvas::height_of(const Lane& lane) const {
    const bool is_thinned = tools_.is_compact && lane.heat.empty();
    const float height =
        is_thinned ? std::max(std::round(lane.height / 2), theme::kThinLaneHeight) : lane.height;
    return std::floor(height * tools_.stretch);
}

// False if there is no room for the lane's corner.
bool Canvas::draw_label(const Lane& lane, Box box, Face face) {
    const Text label{lane.label, theme::kText, face};
    const Text corner{lane.corner, theme::kFaint, Face::small};
    const float limit = box.left - kLabelGap;
    const float corner_left = limit - width_of(corner);
    const float middle = (box.top + box.bottom) / 2;
    if (box.bottom - box.top >= 2 * theme::kRowHeight && corner_left >= left_) {
        draw_run({corner}, corner_left, box.top + theme::kSmallFontSize / 2, limit);
        draw_run({label}, left_, std::max(middle, box.top + 1.5F * theme::kRowHeight), limit);
        return true;
    }
    const float label_room = corner_left - kLabelGap - left_;
    const bool fits = label_room >= std::min(width_of(label), theme::kLabelWidth / 2);
    draw_run({label}, left_, middle, fits && !lane.corner.empty() ? left_ + label_room : limit);
    draw_run(fits ? Texts{corner} : Texts{}, corner_left, middle, limit);
    return fits;
}

void Canvas::lane(const Lane& lane) {
    const float height = height_of(lane);
    const Box box{lanes_left_, y_, lanes_right_, y_ + height};
    layout_.rows.push_back(
        {lane.key, pixels(box.top), pixels(box.bottom + theme::kLaneGap), lane.corner});
    note_pointer_on(lane, box);
    const Face face = height < theme::kFontSize + 2 ? Face::small : Face::regular;
    const bool shows_corner = draw_label(lane, box, face);
    const bool stands_still =
        lane.layers.empty() && lane.heat.empty() && pointed_at_ < view_.grid.start;
    if (!tools_.only_lanes || !stands_still) {
        draw_inside(lane, box);
    }
    Text figure = lane.figure;
    figure.face = face;
    draw_figures(figure, lane.second_figure, y_ + height / 2);
    y_ += height + theme::kLaneGap;
    if (!shows_corner && !lane.corner.empty()) {
        row("", {{lane.corner, theme::kFaint, Face::small}});
    }
}

void Canvas::unknown_lane(std::string label, const std::string& reason) {
    const bool fits =
        display_width(reason) <= characters_in((lanes_right_ - lanes_left_) - 10, Face::small);
    lane({.label = std::move(label),
          .height = state_.is_brief ? theme::kThinLaneHeight : theme::kLaneHeight,
          .hatched = std::vector<bool>(view_.grid.columns, true),
          .message = fits ? reason : "no data",
          .figure = {format_figure({}), theme::kMuted}});
    if (!fits) {
        paragraph(reason, theme::kMuted);
    }
}

void Canvas::rule() {
    y_ += theme::kSectionGap;
    if (!tools_.only_lanes) {
        fill({0, y_, tools_.width, y_ + 1}, theme::kRule);
    }
    y_ += 1;
}

void Canvas::labels_at(const std::vector<std::pair<Timestamp, Text>>& labels) {
    float free_from = left_;
    for (const auto& [time, text] : labels) {
        const float width = width_of(text);
        const float x = std::min(x_of(time) - width / 2, right_ - width);
        if (x >= free_from && !tools_.only_lanes) {
            draw(text, x, y_ + theme::kLineHeight / 2);
            free_from = x + width + 8;
        }
    }
    y_ += theme::kLineHeight;
}

}  // namespace ringside
