#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "widgets/panels/panels.h"

namespace ringside {
namespace {

// A smaller wait is not worth the eye's attention.
constexpr float kNotableWait = 0.05F;

// How many threads were waiting for a CPU, on average.
std::string format_queue(Figure wait) {
    return wait ? fmt::format("{:.{}f}", *wait, *wait < 9.95F ? 2 : 0) : format_figure({});
}

// In whole CPUs: enough for the running time, and for waits of up to half as much on top of it.
float full_scale(const DomainLane& domain) {
    const auto whole_cpus = [](float load) { return std::max(1.0F, std::ceil(load - 0.05F)); };
    float highest_run = 0;
    float highest_sum = 0;
    for (std::size_t column = 0; column < domain.run.size(); ++column) {
        highest_run = std::max(highest_run, domain.run[column]);
        highest_sum = std::max(highest_sum,
                               domain.run[column] + domain.wait[column] + domain.throttled[column]);
    }
    return whole_cpus(std::min(highest_sum, 1.5F * highest_run));
}

Lane lane_of(const DomainLane& domain, const View& view) {
    const float full = full_scale(domain);
    const bool is_held_up = domain.wait_figure.value_or(0) >= kNotableWait;
    Lane lane{.label = domain.name,
              .height = domain.is_workload ? theme::kTallLaneHeight : theme::kLaneHeight,
              .layers = {{&domain.run, theme::domain_colour(domain.slot), false, "running"},
                         {&domain.wait, theme::kWaiting, true, "waiting"},
                         {&domain.throttled, theme::kThrottled, true, "throttled"}},
              .full = full,
              .corner = full > 1 ? fmt::format("{:.0f} CPUs", full) : "",
              .figure = {format_figure(domain.run_figure)},
              .second_figure = {format_queue(domain.wait_figure),
                                is_held_up ? theme::kWaiting : theme::kFaint, Face::small},
              .key = domain.key};
    show_gaps(lane, view.gaps[ChannelKind::sched]);
    return lane;
}

void draw_threads(Canvas& canvas, const DomainLane& domain, const View& view) {
    for (const ThreadLane& thread : domain.threads) {
        Lane lane{.label = " " + thread.label,
                  .height = theme::kThinLaneHeight,
                  .layers = {{&thread.run, theme::domain_colour(domain.slot), false, "running"},
                             {&thread.wait, theme::kWaiting, true, "waiting"}},
                  .figure = {format_figure(thread.run_figure)},
                  .second_figure = {format_queue(thread.wait_figure), theme::kFaint, Face::small},
                  .key = thread.key};
        show_gaps(lane, view.gaps[ChannelKind::sched]);
        canvas.lane(lane);
    }
}

void draw_details(Canvas& canvas, const DomainLane& domain) {
    if (const auto& guest = domain.details.guest) {
        canvas.row("", {{fmt::format("guest {}  hypervisor {}  halt poll {}  exits {}/s, mostly {}",
                                     format_figure(guest->guest), format_figure(guest->hypervisor),
                                     format_figure(guest->halt_poll),
                                     format_count(guest->exit_rate), guest->commonest_exit),
                         theme::kMuted, Face::small}});
    }
    Texts culprits{{"queued behind", theme::kMuted, Face::small}};
    for (const auto& [name, wait] : domain.details.delayed_by) {
        if (wait >= kNotableWait) {
            culprits.push_back(
                {fmt::format("{} {}", shorten(printable(name), 20), format_queue(wait)),
                 theme::kText, Face::small, 12});
        }
    }
    if (culprits.size() > 1) {
        canvas.row("", culprits);
    }
}

void draw_domains_briefly(Canvas& canvas, const View& view) {
    for (const std::string& key : canvas.state().brief_rows) {
        if (const auto domain = std::ranges::find(view.domains, key, &DomainLane::key);
            domain != view.domains.end()) {
            Lane lane = lane_of(*domain, view);
            lane.height = theme::kThinLaneHeight;
            canvas.lane(lane);
        }
    }
}

}  // namespace

void draw_domains(Canvas& canvas, const View& view) {
    if (!view.knows_run_time) {
        canvas.heading({"WHO RAN", hotkey_of(Panel::domains)});
        canvas.unknown_lane("all", absence_of(ChannelKind::sched, view).value_or("no data yet"));
        return;
    }
    const Text legend = view.knows_waits
                            ? legend_entry("queued for a CPU", theme::kWaiting)
                            : Text{"waits are unknown: no wake-ups", theme::kMuted, Face::small};
    Texts legends{legend};
    if (std::ranges::any_of(view.domains, has_any, &DomainLane::throttled)) {
        legends.push_back(legend_entry("throttled by a quota", theme::kThrottled));
    }
    const HudState& state = canvas.state();
    const std::size_t rows = state.is_brief ? state.brief_rows.size() : view.domains.size();
    if (const std::size_t rest = view.domains_left_out + view.domains.size() - rows; rest > 0) {
        legends.push_back({fmt::format("+{} quieter", rest), theme::kFaint, Face::small, 14});
    }
    canvas.heading({"WHO RAN", hotkey_of(Panel::domains), legends, "CPU", "queue"});
    if (state.is_brief) {
        draw_domains_briefly(canvas, view);
        return;
    }
    for (const DomainLane& domain : view.domains) {
        canvas.lane(lane_of(domain, view));
        draw_threads(canvas, domain, view);
        draw_details(canvas, domain);
    }
}

}  // namespace ringside
