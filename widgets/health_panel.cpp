#include "timeline/health.h"
#include "widgets/panels.h"

namespace ringside {
namespace {

std::string abbreviate(std::int64_t count) {
    const auto value = static_cast<double>(count);
    if (count >= 1'000'000) {
        return fmt::format("{:.1f}M", value / 1e6);
    }
    return count >= 10'000 ? fmt::format("{:.0f}k", value / 1e3) : std::to_string(count);
}

}  // namespace

void draw_health(Canvas& canvas, const View& view) {
    const HealthView& health = view.health;
    Texts figures;
    const auto add = [&](const char* name, std::string value, Colour colour) {
        figures.push_back({name, theme::kMuted, Face::small, 20});
        figures.push_back({std::move(value), colour, Face::small, 7});
    };
    add("self", format_figure(health.self_cpu, 1), theme::kText);
    add("lost", abbreviate(health.lost), health.lost > 0 ? theme::kAlert : theme::kText);
    add("records", abbreviate(health.records), theme::kText);
    canvas.heading({"HEALTH", hotkey_of(Panel::health), figures});

    // What the user could mend. The engines panel speaks for the GPU.
    std::vector<SourceStatus> missing = health.sources;
    std::erase_if(missing, [](const SourceStatus& source) {
        return source.state != Availability::unavailable ||
               source.name == kChannelNames[ChannelKind::gpu];
    });
    for (const std::string& line : explain_sources(missing)) {
        canvas.paragraph(line, theme::kNotice);
    }
}

}  // namespace ringside
