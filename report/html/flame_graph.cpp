// The main profile as nested boxes, with callers above what they call.
#include <algorithm>
#include <cmath>
#include <functional>
#include <numeric>
#include <queue>
#include <utility>

#include "base/text.h"
#include "report/html/page_sections.h"

namespace ringside {
namespace {

constexpr std::size_t kDeepestFlame = 200;  // Browsers flatten what is nested far deeper.
constexpr std::size_t kWidestFlameName = 200;
constexpr std::size_t kFlameBoxOverhead = 40;  // In bytes.
constexpr double kThinnestFlame = 0.0002;
constexpr double kThinnestTabStop = 0.05;

struct FlameBox {
    std::string_view name;
    std::size_t caller = 0;
    std::size_t depth = 0;
    std::int64_t weight = 0;
    std::vector<std::size_t> callees{};
    Html label{};  // Empty for one that is left out.
};

// The first box is the root. Stacks come sorted, so those with the same callers follow each other.
std::vector<FlameBox> boxes_of(const FoldedStacks& stacks) {
    std::vector<FlameBox> boxes{{"all"}};
    for (const auto& [stack, weight] : stacks) {
        std::size_t at = 0;
        boxes[at].weight += weight;
        for (const std::string_view name : split(stack, kStackSeparator)) {
            if (boxes[at].callees.empty() || boxes[boxes[at].callees.back()].name != name) {
                boxes[at].callees.push_back(boxes.size());
                boxes.push_back({name, at, boxes[at].depth + 1});
            }
            at = boxes[at].callees.back();
            boxes[at].weight += weight;
        }
    }
    return boxes;
}

double share_in(const FlameBox& part, const FlameBox& whole) {
    return static_cast<double>(part.weight) / static_cast<double>(whole.weight);
}

Html flame_label(const FlameBox& box, double share) {
    std::string_view name = box.name;
    // Neighbours differ a little, and a function looks the same everywhere.
    std::string colour = box.depth <= 1 ? "root" : fmt::format("own{}", name.size() % 3);
    if (box.depth > 1 && name.ends_with(kKernelSuffix)) {
        name.remove_suffix(kKernelSuffix.size());
        colour = "system";
    }
    const std::string brief = box.depth > 1 ? brief_function_name(name) : std::string{name};
    return html(R"(<b class="{}" tabindex="{}" title="{}, {:.2f}%">{}</b>)", colour,
                share >= kThinnestTabStop ? 0 : -1, shorten(name, kWidestFlameName), 100 * share,
                shorten(brief, kWidestFlameName));
}

// Labels the heaviest boxes that fit, and returns how many are left out.
std::size_t choose_boxes(std::vector<FlameBox>& boxes) {
    std::priority_queue<std::pair<std::int64_t, std::size_t>> next;
    next.emplace(boxes.front().weight, 0);
    std::size_t left_out = boxes.size();
    for (std::size_t bytes = 0; !next.empty() && bytes < kFlameBytes; --left_out) {
        FlameBox& box = boxes[next.top().second];
        next.pop();
        box.label = flame_label(box, share_in(box, boxes.front()));
        bytes += box.label.size() + kFlameBoxOverhead;
        for (const std::size_t callee : box.callees) {
            if (box.depth < kDeepestFlame &&
                share_in(boxes[callee], boxes.front()) >= kThinnestFlame) {
                next.emplace(boxes[callee].weight, callee);
            }
        }
    }
    return left_out;
}

// The heaviest callee is on the left.
Html nested_boxes(std::vector<FlameBox>& boxes) {
    constexpr std::size_t kEndOfBox = SIZE_MAX;
    Html nested;
    std::vector<std::size_t> due{0};
    while (!due.empty()) {
        const std::size_t index = due.back();
        due.pop_back();
        if (index == kEndOfBox) {
            nested += html("</div>");
        } else if (FlameBox& box = boxes[index]; !box.label.empty()) {
            // Rounded down, so that a row never wraps.
            const double width = std::floor(1e4 * share_in(box, boxes[box.caller])) / 100;
            nested += html(R"(<div style="width:{:g}%">{})", width, box.label);
            std::ranges::stable_sort(box.callees, {},
                                     [&](std::size_t callee) { return boxes[callee].weight; });
            due.push_back(kEndOfBox);
            due.insert(due.end(), box.callees.begin(), box.callees.end());
        }
    }
    return nested;
}

}  // namespace

Html flame_graph_html(const ReportPage& page) {
    const PageDetails& details = page.details;
    if (details.stacks.empty()) {
        return note_html("This run has no samples of where the CPU's time went.");
    }
    std::vector<FlameBox> boxes = boxes_of(details.stacks);
    const std::size_t left_out = choose_boxes(boxes);
    const std::string& event = page.summary.main_event;
    const std::string amount =
        details.counts_samples ? number_of(boxes.front().weight, "sample") + " of " + event : event;
    Html body = note_html(fmt::format(
        "A box's width is its share of {}, and below it is what it calls. Select a box to zoom "
        "in and see its share, and the top one to zoom out.",
        amount));
    body += html("<p class=\"legend\">{}{}</p>\n<div class=\"flame\">{}</div>\n",
                 legend_item("user", "user"), legend_item("kernel", "kernel"), nested_boxes(boxes));
    if (std::ranges::none_of(boxes, [](const FlameBox& box) { return box.depth > 2; })) {
        body += note_html("These samples have no callers. Measure with -g to get them.");
    }
    if (left_out > 0) {
        body += note_html(fmt::format(
            "The thinnest or deepest {} of {} boxes are left out, and count in their callers. "
            "ringside export --format folded has them all.",
            left_out, boxes.size()));
    }
    return body;
}

}  // namespace ringside
