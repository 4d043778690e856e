#include "base/text.h"
#include "timeline/store/health.h"
#include "widgets/panels/panels.h"

namespace ringside {
namespace {

// Any long run loses old detail, so those limits share one quiet line.
void draw_limits(Canvas& canvas, const LimitsReached& limits) {
    std::vector<Limit> of_old_detail;
    for (const Limit limit : limits.list()) {
        if (kLimits[limit].loss == Loss::of_old_detail) {
            of_old_detail.push_back(limit);
        } else {
            canvas.paragraph(
                fmt::format("limit reached: {} {}", limits[limit], kLimits[limit].effect),
                theme::kNotice);
        }
    }
    const auto describe = [&](Limit limit) {
        std::string things{kLimits[limit].key};
        std::ranges::replace(things, '_', ' ');
        return format_count(static_cast<double>(limits[limit])) + " " + things;
    };
    if (!of_old_detail.empty()) {
        canvas.paragraph("no longer listed: " + list_names(of_old_detail, describe), theme::kMuted);
    }
}

}  // namespace

Text brief_health(const View& view) {
    const HealthView& health = view.health;
    if (health.lost > 0) {
        return {format_count(static_cast<double>(health.lost)) + " events lost", theme::kAlert,
                Face::small};
    }
    if (std::ranges::any_of(health.sources, is_mendable)) {
        return {"not all is measured: see ringside doctor", theme::kNotice, Face::small};
    }
    return {fmt::format("ringside uses {} of a CPU", format_figure(health.self_cpu, 1)),
            theme::kFaint, Face::small};
}

void draw_health(Canvas& canvas, const View& view) {
    const HealthView& health = view.health;
    canvas.heading({"RINGSIDE",
                    hotkey_of(Panel::health),
                    {{"uses", theme::kMuted, Face::small},
                     {format_figure(health.self_cpu, 1), theme::kText, Face::small, 7},
                     {"of a CPU, and has lost", theme::kMuted, Face::small, 7},
                     {format_count(static_cast<double>(health.lost)),
                      health.lost > 0 ? theme::kAlert : theme::kText, Face::small, 7},
                     {fmt::format("of {} events",
                                  format_count(static_cast<double>(health.records + health.lost))),
                      theme::kMuted, Face::small, 7}}});

    std::vector<SourceStatus> missing;
    std::ranges::copy_if(health.sources, std::back_inserter(missing), is_mendable);
    for (const std::string& line : explain_sources(missing)) {
        canvas.paragraph(line, theme::kNotice);
    }
    draw_limits(canvas, health.limits);
}

}  // namespace ringside
