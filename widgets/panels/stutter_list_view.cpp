#include <algorithm>
#include <ranges>

#include "widgets/panels/stutter_view.h"

namespace ringside {
namespace {

constexpr float kListGutter = 20;
constexpr std::size_t kRowsWithNoDetail = 5;

std::string minutes_and_seconds(Duration time) {
    const auto seconds = time / 1s;
    return fmt::format("{}:{:02}", seconds / 60, seconds % 60);
}

void draw_entries(Canvas& canvas, std::span<const StutterList::Entry> entries, std::size_t most,
                  const Inspection& inspection) {
    std::size_t widest = 0;
    for (const StutterList::Entry& entry : entries) {
        widest = std::max(widest, entry.length.size());
    }
    for (const StutterList::Entry& entry : entries.first(std::min(entries.size(), most))) {
        const Canvas::Box box{canvas.left() - 4, canvas.y(), canvas.right(),
                              canvas.y() + theme::kRowHeight};
        if (inspection.detail && inspection.detail->key == entry.key) {
            canvas.fill(box, theme::kRule);
        }
        canvas.add_entry(entry.key, box);
        canvas.line({{fmt::format("{:>{}}", entry.length, widest), theme::kAlert, Face::small},
                     {minutes_and_seconds(entry.at), theme::kFaint, Face::small, 10},
                     {entry.gist, theme::kText, Face::small, 10}},
                    {}, theme::kRowHeight);
    }
}

void draw_worst(Canvas& canvas, const Inspection& inspection, std::size_t most) {
    const StutterList& list = inspection.stutters;
    if (!list.worst.empty()) {
        draw_caption(canvas, fmt::format("{} STUTTER{}", list.count,
                                         list.count == 1 ? "" : "S, WORST FIRST"));
        draw_entries(canvas, list.worst, most, inspection);
    }
    if (!list.slowdowns.empty()) {
        draw_caption(canvas, "SLOWDOWNS");
        draw_entries(canvas, list.slowdowns, most, inspection);
    }
}

void draw_time_lost(Canvas& canvas, const StutterList& list) {
    constexpr float kNameWidth = 120;
    constexpr float kTimeWidth = 60;
    if (list.lost.empty()) {
        return;
    }
    draw_caption(canvas, "TIME LOST, BY CAUSE");
    const double most = seconds_of(std::max(list.lost.front().second, 1ns));
    const float left = canvas.left() + kNameWidth;
    for (const auto& [cause, time] : list.lost | std::views::take(kRowsWithNoDetail)) {
        const float width =
            (canvas.right() - kTimeWidth - left) * static_cast<float>(seconds_of(time) / most);
        canvas.fill({left, canvas.y() + 3, left + std::max(width, 1.0F),
                     canvas.y() + theme::kRowHeight - 3},
                    theme::kCauses[cause]);
        canvas.line({{std::string{kCauseWords[cause]}, theme::kText, Face::small}},
                    {{whole_milliseconds(time), theme::kText, Face::small}}, theme::kRowHeight);
    }
}

}  // namespace

// The list is on the left. The time lost is beside it, or under it once a stutter is chosen.
void draw_stutter_list(Canvas& canvas, const Inspection& inspection) {
    if (inspection.stutters.empty()) {
        return;
    }
    const float top = canvas.y();
    const float left = canvas.left();
    const float right = canvas.right();
    const float divide = left + (right - left) * (inspection.detail ? 0.36F : 0.54F);
    canvas.confine(left, divide, top);
    draw_worst(canvas, inspection, inspection.detail ? SIZE_MAX : kRowsWithNoDetail);
    if (inspection.detail) {
        draw_time_lost(canvas, inspection.stutters);
    }
    const float bottom = canvas.y();
    canvas.confine(divide + kListGutter, right, top);
    if (inspection.detail) {
        draw_stutter_detail(canvas, *inspection.detail);
    } else {
        draw_time_lost(canvas, inspection.stutters);
    }
    canvas.release(std::max(bottom, canvas.y()));
    canvas.rule();
}

}  // namespace ringside
