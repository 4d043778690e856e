// The part of the canvas that answers the pointer, and draws over the lanes.
#include <imgui.h>

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "widgets/canvas/canvas.h"

namespace ringside {
namespace {

Text tip_line(std::string text, Colour colour = theme::kText) {
    return {std::move(text), colour, Face::small};
}

std::string describe_share(float share, Duration column) {
    return fmt::format("{}  {}",
                       format_duration(std::chrono::round<Duration>(column * double{share})),
                       format_figure(share, 1));
}

void describe_jobs(Texts& tip, const JobLane& lane, Interval column) {
    constexpr std::size_t kMostLines = 6;
    for (const JobSpan& job : lane.jobs) {
        if (!job.executing.within(column).empty() && tip.size() < kMostLines) {
            tip.push_back(tip_line(
                fmt::format("ran {}, on the ring {}{}", format_duration(job.executing.length()),
                            format_duration(job.ring_wait),
                            job.queued ? ", queued " + format_duration(*job.queued) : "")));
        }
    }
}

}  // namespace

void Canvas::note_pointer_on(const Lane& lane, Box box) {
    const auto pointer = state_.inspection ? state_.inspection->pointer : std::nullopt;
    if (!pointer || pointer->y < pixels(box.top) || pointer->y >= pixels(box.bottom) ||
        pointer->x >= pixels(box.right)) {
        return;
    }
    tip_ = {{lane.label, theme::kText, Face::small_bold}};
    if (pointer->x < pixels(box.left)) {
        return;
    }
    const auto column =
        std::min(static_cast<std::size_t>((layout_.time_at(pointer->x) - view_.grid.start) /
                                          view_.grid.step),
                 view_.grid.columns - 1);
    const Interval when = view_.grid.column(column).within(view_.measured);
    if (when.empty()) {
        tip_.push_back(tip_line("nothing was measured here", theme::kMuted));
        return;
    }
    tip_.push_back(tip_line(
        fmt::format("{} from {} s", format_duration(when.length()), format_timestamp(when.start)),
        theme::kMuted));
    if (column < lane.hatched.size() && lane.hatched[column]) {
        tip_.push_back(tip_line(lane.message, theme::kNotice));
    }
    for (const Layer& layer : lane.layers) {
        if (const float value = column < layer.values->size() ? (*layer.values)[column] : 0;
            value > 0) {
            tip_.push_back(tip_line(fmt::format(
                "{:<12} {}", layer.name,
                lane.describe ? lane.describe(value) : describe_share(value, when.length()))));
            tip_.back().swatch = layer.colour;
        }
    }
    if (lane.jobs != nullptr) {
        describe_jobs(tip_, *lane.jobs, when);
    }
    if (!lane.heat.empty()) {
        const float down = (pointer->y - pixels(box.top)) / (pixels(box.bottom) - pixels(box.top));
        const HeatRow& row = lane.heat[std::min(
            static_cast<std::size_t>(down * static_cast<float>(lane.heat.size())),
            lane.heat.size() - 1)];
        tip_.push_back(tip_line(
            fmt::format("{}  {}", row.label, describe_share(row.busy[column], when.length()))));
    }
}

// On the thread's own row if it has one, and else on its domain's.
std::optional<Point> Canvas::place_of(const Arrow::End& end) const {
    for (const std::string& key : {end.row, end.domain_row}) {
        const auto row = std::ranges::find(layout_.rows, key, &Layout::Row::key);
        if (!key.empty() && row != layout_.rows.end()) {
            return Point{pixels(std::clamp(x_of(end.time), lanes_left_, lanes_right_)),
                         (row->top + row->bottom) / 2};
        }
    }
    return std::nullopt;
}

void Canvas::draw_arrows(std::optional<Point> pointer) {
    for (std::size_t index = 0; index < view_.arrows.size(); ++index) {
        const auto from = place_of(view_.arrows[index].from);
        const auto to = place_of(view_.arrows[index].to);
        if (from && to && from->y != to->y) {
            layout_.arrows.push_back({*from, *to, index});
        }
    }
    const auto chosen = pointer ? layout_.arrow_near(*pointer) : std::nullopt;
    for (const auto& [from, to, index] : layout_.arrows) {
        const std::uint32_t ink =
            index == chosen ? packed(theme::kNotice) : packed(theme::kText, 0xB0);
        const float unit = pixels(3) / std::hypot(to.x - from.x, to.y - from.y);
        const Point back{(from.x - to.x) * unit, (from.y - to.y) * unit};
        tools_.list->AddLine({from.x, from.y}, {to.x, to.y}, ink, tools_.scale);
        tools_.list->AddTriangleFilled(
            {to.x, to.y}, {to.x + 2 * back.x - back.y, to.y + 2 * back.y + back.x},
            {to.x + 2 * back.x + back.y, to.y + 2 * back.y - back.x}, ink);
    }
    if (chosen) {
        const auto& [from, to] = view_.arrows[*chosen];
        tip_.push_back(tip_line(fmt::format("{} {} {}: ran {} later; F follows", from.name,
                                            to.domain_row.empty() ? "submitted to" : "woke",
                                            to.name, format_duration(to.time - from.time)),
                                theme::kNotice));
    }
}

void Canvas::draw_tip(Point pointer) {
    constexpr float kPadding = 6;
    constexpr float kDistance = 14;
    float width = 0;
    for (const Text& text : tip_) {
        width = std::max(width, width_of(text) + 2 * kPadding);
    }
    const float height = theme::kRowHeight * static_cast<float>(tip_.size()) + kPadding;
    const Point at{pointer.x / tools_.scale, pointer.y / tools_.scale};
    const float left = std::max(std::min(at.x + kDistance, tools_.width - width - 2), 1.0F);
    float top = at.y + kDistance + height < y_ ? at.y + kDistance
                                               : std::max(at.y - kDistance - height, 1.0F);
    for (const Box& sentence : sentences_) {
        if (top < sentence.bottom + 1 && top + height + 1 > sentence.top) {
            top = sentence.bottom + 2;
        }
    }
    fill({left - 1, top - 1, left + width + 1, top + height + 1}, theme::kHatch);
    fill({left, top, left + width, top + height}, theme::kBackground);
    for (float middle = top + (kPadding + theme::kRowHeight) / 2; const Text& text : tip_) {
        draw(text, left + kPadding, middle);
        middle += theme::kRowHeight;
    }
}

Layout Canvas::finish() {
    layout_.height = static_cast<int>(pixels(y_));
    if (!state_.inspection || !has_lanes()) {
        return layout_;
    }
    const Inspection& inspection = *state_.inspection;
    if (const Interval chosen = inspection.selection.value_or(Interval{}).within(layout_.shown);
        !chosen.empty()) {
        fill({x_of(chosen.start), layout_.rows.front().top / tools_.scale, x_of(chosen.end) + 1,
              layout_.rows.back().bottom / tools_.scale},
             theme::kNotice, 0x38);
    }
    draw_arrows(inspection.pointer);
    if (inspection.pointer && !tip_.empty()) {
        draw_tip(*inspection.pointer);
    }
    return layout_;
}

}  // namespace ringside
