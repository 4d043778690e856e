#include "base/text.h"
#include "widgets/canvas/hud_state.h"
#include "widgets/panels/panels.h"

namespace ringside {
namespace {

constexpr std::size_t kProfiledRows = 3;

std::string caption_of(const View& view, const std::string& event) {
    const std::vector<std::string>& events = view.sampled_events;
    if (events.empty()) {
        return "each function's share of its domain's samples";
    }
    const std::string caption = fmt::format("each function's share of its domain's {}", event);
    const auto place = std::ranges::find(events, event) - events.begin() + 1;
    return events.size() == 1 ? caption
                              : fmt::format("{} (event {} of {})", caption, place, events.size());
}

void draw_functions(Canvas& canvas, const std::string& domain, const EventProfile& profile) {
    for (const HotFunction& function : profile.functions) {
        const auto share = static_cast<float>(profile.share_of(function));
        canvas.row(&function == &profile.functions.front() ? domain : "",
                   {{fmt::format("{:>4}", format_figure(share)), theme::kText, Face::small},
                    legend_entry(fmt::format("{:<12}", kModeNames[function.mode]),
                                 theme::kModes[function.mode]),
                    {brief_function_name(function.name), theme::kText, Face::small, 10}});
    }
}

}  // namespace

void draw_profile(Canvas& canvas, const View& view) {
    const std::string event = canvas.state().event_shown_of(view.sampled_events);
    canvas.heading({"PROFILE",
                    hotkey_of(Panel::profile),
                    {{caption_of(view, event), theme::kFaint, Face::small}}});
    std::size_t shown = 0;
    for (const DomainLane& domain : view.domains) {
        const auto& profiles = domain.details.profiles;
        const auto profile = std::ranges::find(profiles, event, &EventProfile::event);
        if (profile != profiles.end() && !profile->functions.empty() && shown < kProfiledRows) {
            draw_functions(canvas, domain.name, *profile);
            ++shown;
        }
    }
    if (shown == 0) {
        canvas.unknown_lane(
            "", absence_of(ChannelKind::samples, view).value_or("no active domain has samples"));
    }
}

}  // namespace ringside
