#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <ranges>

#include "base/text.h"
#include "widgets/panels/stutter_view.h"

namespace ringside {
namespace {

constexpr float kTrackNameWidth = 100;
constexpr float kTrackHeight = 16;
constexpr float kTrackGap = 2;

using Breakdown = EnumArray<Cause, Duration>;

// One row: a name, and beside it boxes whose ends are shares of the rest of the width.
class TrackRow {
public:
    TrackRow(Canvas& canvas, const std::string& name)
        : canvas_(canvas), left_(canvas.left() + (name.empty() ? 0 : kTrackNameWidth)) {
        canvas.draw_run({{name, theme::kMuted, Face::small}}, canvas.left(),
                        canvas.y() + kTrackHeight / 2, left_ - 6);
    }

    void add(double from, double to, Colour colour, const std::string& label = "") {
        const auto x_at = [this](double share) {
            return left_ + (canvas_.right() - left_) * static_cast<float>(share);
        };
        const float top = canvas_.y();
        const float right = std::max(x_at(to) - (label.empty() ? 0.0F : 1.0F), x_at(from) + 1);
        canvas_.fill({x_at(from), top, right, top + kTrackHeight}, colour);
        canvas_.draw_run({{label, theme::kText, Face::small}}, x_at(from) + 4,
                         top + kTrackHeight / 2, right - 2);
    }

    void finish() { canvas_.skip(kTrackHeight + kTrackGap); }

private:
    Canvas& canvas_;
    float left_;
};

void draw_breakdown(Canvas& canvas, const std::string& name, const Breakdown& times,
                    Duration full) {
    TrackRow row{canvas, name};
    double from = 0;
    for (const Cause cause : kEvery<Cause>) {
        if (const double share = seconds_of(times[cause]) / seconds_of(full); share > 0) {
            row.add(from, from + share, theme::kCauses[cause]);
            from += share;
        }
    }
    row.finish();
}

void draw_comparison(Canvas& canvas, const StutterDetail& detail) {
    const Breakdown& slow = detail.summary.breakdown;
    const auto sum_of = [](const Breakdown& times) {
        return std::reduce(times.values.begin(), times.values.end());
    };
    const Duration full = std::max({sum_of(slow), sum_of(detail.usual), 1ns});
    draw_caption(canvas, "WHERE THE TIME WENT");
    draw_breakdown(canvas, "this frame", slow, full);
    draw_breakdown(canvas, "a normal one", detail.usual, full);

    auto causes = kEvery<Cause>;
    std::ranges::stable_sort(causes, std::greater{}, [&](Cause cause) { return slow[cause]; });
    Texts legend;
    float width = 0;
    for (const Cause cause : causes) {
        if (50 * std::max(slow[cause], detail.usual[cause]) < full) {
            continue;
        }
        const Text entry =
            legend_entry(fmt::format("{} {}", kCauseWords[cause], whole_milliseconds(slow[cause])),
                         theme::kCauses[cause]);
        if (width + canvas.width_of(entry) > canvas.right() - canvas.left()) {
            canvas.line(std::exchange(legend, {}), {}, theme::kRowHeight);
            width = 0;
        }
        legend.push_back(entry);
        width += canvas.width_of(entry) + entry.space_before;
    }
    canvas.line(legend, {}, theme::kRowHeight);
}

// Zones come longest first, so that an inner one lies on top.
void draw_path(Canvas& canvas, const StutterDetail& detail) {
    const Interval whole = detail.summary.interval;
    const auto share_at = [whole](Timestamp time) {
        return seconds_of(time - whole.start) / seconds_of(whole.length());
    };
    draw_caption(canvas, "WHAT THE FRAME WAITED FOR, FROM START TO END");
    for (const StutterDetail::Track& track : detail.path) {
        TrackRow row{canvas, track.name};
        row.add(0, 1, theme::kLane);
        for (const StutterDetail::Span& span : track.spans) {
            row.add(share_at(span.interval.start), share_at(span.interval.end),
                    span.cause ? theme::kCauses[*span.cause] : theme::kCall, span.name);
        }
        row.finish();
    }
}

void draw_flame(Canvas& canvas, const StutterDetail& detail) {
    draw_caption(canvas, fmt::format("WHAT {} RAN, BEYOND A NORMAL FRAME", detail.runner));
    const std::size_t deepest =
        std::ranges::max(detail.flame, {}, &StutterDetail::Call::depth).depth;
    for (std::size_t depth = 0; depth <= deepest; ++depth) {
        TrackRow row{canvas, ""};
        for (const StutterDetail::Call& call : detail.flame) {
            if (call.depth == depth) {
                row.add(call.from, call.from + call.share,
                        call.is_blamed ? theme::kBlamedCall : theme::kCall,
                        call.is_blamed ? fmt::format("{}  {:.0f}%", call.name, 100 * call.share)
                                       : call.name);
            }
        }
        row.finish();
    }
}

void draw_wait_stack(Canvas& canvas, const StutterDetail& detail) {
    std::vector<std::string> calls;
    std::ranges::transform(detail.summary.wait_stack, std::back_inserter(calls),
                           words_for_function);
    draw_caption(canvas, fmt::format("WHERE {} WAITED", detail.waiter));
    canvas.sentence(printable(fmt::format("{}", fmt::join(calls, " < "))), theme::kText, 2);
}

void draw_competitors(Canvas& canvas, const StutterDetail& detail) {
    const auto describe = [](const Party& party) {
        return fmt::format("{}{} {:.0f}%", party.name,
                           party.domain ? " (" + *party.domain + ")" : "", 100 * party.share);
    };
    draw_caption(canvas, "WHO HELD " + detail.contested);
    canvas.sentence(printable(list_names(detail.competitors, describe)), theme::kText);
}

}  // namespace

void draw_stutter_detail(Canvas& canvas, const StutterDetail& detail) {
    canvas.skip(8);
    canvas.sentence(printable(detail.summary.sentence), theme::kNotice);
    draw_comparison(canvas, detail);
    if (!detail.path.empty()) {
        draw_path(canvas, detail);
    }
    if (!detail.flame.empty()) {
        draw_flame(canvas, detail);
    }
    if (!detail.summary.wait_stack.empty()) {
        draw_wait_stack(canvas, detail);
    }
    if (!detail.competitors.empty()) {
        draw_competitors(canvas, detail);
    }
}

}  // namespace ringside
