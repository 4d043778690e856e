// The three timelines: who ran, what each CPU did, and who had each GPU engine.
#include <algorithm>
#include <cmath>
#include <functional>
#include <map>

#include "report/html/page_sections.h"

namespace ringside {
namespace {

constexpr std::size_t kEngineLanesDrawn = 16;
constexpr std::size_t kHeatShades = 5;
constexpr float kNotablyUnknown = 0.1F;

constexpr auto kModeWords =
    names_of<Mode>({"user", "kernel", "interrupts", "soft interrupts", "guest user", "guest kernel",
                    "hypervisor", "user or kernel", "guest", "idle", "unknown"});

struct PageLayer {
    std::string colour;
    std::string meaning;  // For the legend. Empty if the lane's name says it.
    const Series* values;
};

struct PageLane {
    std::string name;
    std::string figures;
    std::vector<PageLayer> layers{};  // From the bottom up.
    Series unknown{};
    float full = 1;
    std::string full_label = "100%";
};

std::string colour_of_slot(ColourSlot slot) {
    return slot ? fmt::format("slot{}", *slot) : "others";
}

bool has_some(const Series& series) {
    return std::ranges::any_of(series, [](float value) { return value > 0; });
}

void stack_onto(Series& sum, const Series& part) {
    sum.resize(std::max(sum.size(), part.size()));
    std::ranges::transform(part, sum, sum.begin(), std::plus{});
}

// Lanes under one heading, which share a legend and a time axis.
class LaneGroup {
public:
    LaneGroup(const ReportPage& page, const View& view)
        : page_(page), grid_(view.grid), axis_{view.measured, page.summary.window.start} {}

    void add(const PageLane& lane) {
        Chart chart{lane.name, "lane", unlabelled_ticks(), {{1, lane.full_label}}};
        Series sum;
        for (const PageLayer& layer : lane.layers) {
            if (has_some(*layer.values)) {
                stack_onto(sum, *layer.values);
                // Each is drawn from the floor, behind those that it lies on.
                chart.shapes =
                    html("{}{}", step_area(layer.colour, steps_of(sum, lane.full)), chart.shapes);
                add_to_legend(layer.colour, layer.meaning);
            }
        }
        chart.hatched = hatching(axis_, grid_, lane.unknown);
        add_to_legend("gap", chart.hatched.empty() ? "" : "unknown");
        add_chart(lane.name, lane.figures, chart);
    }

    void add_heat_map(const std::vector<HeatRow>& rows, const Series& unknown) {
        Chart chart{"The load of each CPU", "heat"};
        for (std::size_t row = 0; row < rows.size(); ++row) {
            chart.shapes += heat_row(rows[row].busy, row, rows.size());
        }
        chart.hatched = hatching(axis_, grid_, unknown);
        add_chart(fmt::format("{} to {}", rows.front().label, rows.back().label),
                  "stronger is busier", chart);
    }

    [[nodiscard]] Html draw() const {
        return html("<p class=\"legend\">{}</p>{}{}{}", legend_,
                    stutter_pins(page_.stutters, axis_), lanes_,
                    draw_chart({"The time axis", "ruler", axis_.ticks()}));
    }

private:
    void add_chart(std::string_view name, std::string_view figures, const Chart& chart) {
        lanes_ += html(R"(<p class="caption"><b>{}</b><span>{}</span></p>{})", name, figures,
                       draw_chart(chart));
    }

    void add_to_legend(const std::string& colour, const std::string& meaning) {
        if (!meaning.empty() && meanings_.emplace(colour, meaning).second) {
            legend_ += legend_item(colour, meaning);
        }
    }

    [[nodiscard]] Ticks unlabelled_ticks() const {
        Ticks ticks = axis_.ticks();
        for (Tick& tick : ticks) {
            tick.label.clear();
        }
        return ticks;
    }

    [[nodiscard]] std::vector<ChartStep> steps_of(const Series& series, float full) const {
        std::vector<ChartStep> steps;
        for (std::size_t column = 0; column < series.size(); ++column) {
            const Interval time = grid_.column(column);
            // Finer than this is less than a pixel.
            const double height = std::round(100 * series[column] / full) / 100;
            steps.push_back({axis_.place_of(time.start), axis_.place_of(time.end), height});
        }
        return steps;
    }

    // One path for each shade, with one box for each stretch of it.
    [[nodiscard]] Html heat_row(const Series& busy, std::size_t row, std::size_t rows) const {
        const auto shade_at = [&busy](std::size_t column) {
            return std::lround(std::clamp(busy[column], 0.0F, 1.0F) * kHeatShades);
        };
        const auto x_at = [this](std::size_t column) {
            return std::lround(1000 * axis_.place_of(grid_.column(column).start));
        };
        std::map<long, Html> boxes;
        std::size_t first = 0;
        for (std::size_t column = 1; column <= busy.size(); ++column) {
            if (column == busy.size() || shade_at(column) != shade_at(first)) {
                boxes[shade_at(first)] +=
                    html("M{} 0H{}v1H{}", x_at(first), x_at(column), x_at(first));
                first = column;
            }
        }
        boxes.erase(0);
        Html paths;
        for (const auto& [shade, path] : boxes) {
            paths += html(R"(<path opacity="{:.1f}" d="{}"/>)",
                          static_cast<double>(shade) / kHeatShades, path);
        }
        return html(R"svg(<g class="user" transform="scale(1 {:.3f}) translate(0 {})">{}</g>)svg",
                    1000 / static_cast<double>(rows), row, paths);
    }

    const ReportPage& page_;
    Grid grid_;
    TimeAxis axis_;
    std::map<std::string, std::string> meanings_;
    Html legend_;
    Html lanes_;
};

PageLane lane_of_domain(const DomainLane& domain, const View& view) {
    PageLane lane{domain.name, format_figure(domain.run_figure) + " of a CPU"};
    if (view.knows_waits && domain.wait_figure >= 0.005F) {
        lane.figures += fmt::format(", {:.2f} waiting", domain.wait_figure.value_or(0));
    }
    lane.layers = {{colour_of_slot(domain.slot), "", &domain.run},
                   {"waiting", "waiting for a CPU", &domain.wait},
                   {"throttled", "held back by a quota", &domain.throttled}};
    lane.unknown = view.gaps[ChannelKind::sched].share;
    Series all;
    for (const PageLayer& layer : lane.layers) {
        stack_onto(all, *layer.values);
    }
    // A long queue is cut off, or it would flatten the time that ran.
    const float highest = std::min(std::ranges::max(all), 1.5F * std::ranges::max(domain.run));
    lane.full = std::max(1.0F, std::ceil(highest - 0.05F));
    lane.full_label = fmt::format("{:.0f} CPU{}", lane.full, lane.full > 1 ? "s" : "");
    return lane;
}

bool is_time_unknown(const DomainLane& lane, const Summary& summary) {
    return !lane.run_figure ||
           std::ranges::any_of(summary.domains, [&lane](const DomainSummary& domain) {
               return !domain.time.run && domain_key(domain.id) == lane.key;
           });
}

Html domain_lanes(const ReportPage& page, const View& view) {
    if (!view.knows_run_time || view.domains.empty()) {
        return note_html("Unknown: this run does not say who ran on the CPUs.");
    }
    LaneGroup group{page, view};
    for (const DomainLane& domain : view.domains) {
        PageLane lane = lane_of_domain(domain, view);
        if (is_time_unknown(domain, page.summary)) {
            lane.figures = "unknown";
            lane.unknown = Series(view.grid.columns, 1);
        }
        group.add(lane);
    }
    std::string remark =
        "A domain is a program, a container or a virtual machine. Its own colour is the time that "
        "it ran. ";
    remark += view.knows_waits ? "Waiting is the mean number of its threads in line for a CPU."
                               : "Waits for a CPU are unknown: this run has no wake-ups.";
    if (view.domains_left_out > 0) {
        remark += fmt::format(
            " Left out: {}.",
            number_of(static_cast<std::int64_t>(view.domains_left_out), "quieter domain"));
    }
    return html("{}{}", group.draw(), note_html(remark));
}

Series unknown_columns_of(const CpuLane& cpu) {
    Series unknown = cpu.modes[Mode::unknown];
    std::ranges::replace_if(unknown, [](float share) { return share < kNotablyUnknown; }, 0.0F);
    for (const GapView& gaps : cpu.gaps) {
        stack_onto(unknown, gaps.share);
    }
    return unknown;
}

Html cpu_lanes(const ReportPage& page, const View& view) {
    if (std::ranges::none_of(view.cpus, [](const CpuLane& cpu) { return cpu.busy.has_value(); })) {
        return note_html("Unknown: this run does not say what each CPU did.");
    }
    LaneGroup group{page, view};
    for (const CpuLane& cpu : view.cpus) {
        PageLane lane{cpu.label, cpu.busy ? format_figure(cpu.busy) + " busy" : "unknown"};
        for (const Mode mode : kEvery<Mode>) {
            if (mode != Mode::idle && mode != Mode::unknown) {
                lane.layers.push_back({std::string{kModeNames[mode]}, std::string{kModeWords[mode]},
                                       &cpu.modes[mode]});
            }
        }
        lane.unknown = unknown_columns_of(cpu);
        group.add(lane);
    }
    if (!view.heat.empty()) {
        group.add_heat_map(view.heat, unknown_columns_of(view.cpus.front()));
    }
    return group.draw();
}

PageLane lane_of_engine(const EngineLane& engine, const GpuView& gpu, const View& view) {
    PageLane lane{gpu.gpu ? fmt::format("{} on {}", engine.name, name_of(*gpu.gpu)) : engine.name,
                  engine.busy ? format_figure(engine.busy) + " busy" : "unknown"};
    for (const EngineLayer& layer : engine.layers) {
        const auto owner = std::ranges::find(view.domains, layer.slot, &DomainLane::slot);
        const bool is_named = layer.slot && owner != view.domains.end();
        lane.layers.push_back({colour_of_slot(is_named ? layer.slot : std::nullopt),
                               is_named ? owner->name : "others", &layer.busy});
    }
    if (!engine.quality) {
        lane.figures = "jobs are counted, not timed";
        lane.unknown = Series(view.grid.columns, 1);
    } else if (engine.quality == Quality::polled) {
        lane.figures += ", polled";
        lane.unknown = engine.unread;
    } else {
        lane.figures += engine.quality == Quality::in_flight ? " or queued" : "";
        lane.unknown = view.gaps[ChannelKind::gpu].share;
    }
    return lane;
}

Html engine_lanes(const ReportPage& page, const View& view) {
    LaneGroup group{page, view};
    std::size_t drawn = 0;
    std::size_t all = 0;
    for (const GpuView& gpu : view.gpus) {
        all += gpu.engines.size() + gpu.engines_left_out;
        for (const EngineLane& engine : gpu.engines) {
            if (drawn < kEngineLanesDrawn) {
                group.add(lane_of_engine(engine, gpu, view));
                ++drawn;
            }
        }
    }
    if (drawn == 0) {
        return note_html("No GPU work was seen.");
    }
    const auto rest = static_cast<std::int64_t>(all - drawn);
    return html("{}{}", group.draw(),
                rest > 0 ? note_html("Left out: " + number_of(rest, "more engine") + ".") : Html{});
}

}  // namespace

Html note_on_reach(const TimeAxis& axis) {
    if (axis.shown.start <= axis.origin) {
        return {};
    }
    return html(
        "<p class=\"warning\">Only the last {} of the run were kept for drawing over time. The "
        "figures are of all of it. To draw more, record the run and report on the recording.</p>\n",
        format_duration(axis.shown.length()));
}

Html timelines_html(const ReportPage& page) {
    const std::optional<View>& view = page.details.view;
    if (!view || view->measured.empty()) {
        return note_html(page.summary.cpus.empty() && page.summary.engines.empty()
                             ? "This run has no data on CPUs or GPU engines over time."
                             : "The run's history was not kept. Record the run, and report on the "
                               "recording.");
    }
    return html("{}<h3>Domains: who ran</h3>\n{}<h3>CPU modes</h3>\n{}<h3>GPU engines</h3>\n{}",
                note_on_reach({view->measured, page.summary.window.start}),
                domain_lanes(page, *view), cpu_lanes(page, *view), engine_lanes(page, *view));
}

}  // namespace ringside
