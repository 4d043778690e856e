#include "widgets/panels/card.h"

#include <algorithm>

#include "base/text.h"
#include "widgets/panels/panels.h"

namespace ringside {
namespace {

constexpr float kCardMargin = 12;
constexpr float kCardRow = 18;
constexpr float kCardHeadline = 38;
constexpr float kCardGraph = 46;
constexpr float kCardCaptions = 15;

const FrameLane* card_frames(const View& view) {
    return view.frames.empty() ? nullptr : &view.frames.front();
}

const StutterSummary* freeze_in(const View& view) {
    const FrameLane* frames = card_frames(view);
    const bool is_frozen = frames != nullptr && view.follows_present && frames->explained &&
                           !frames->explained->has_ended;
    return is_frozen ? &*frames->explained : nullptr;
}

void draw_card_rate(Canvas& canvas, const View& view) {
    if (const StutterSummary* freeze = freeze_in(view)) {
        canvas.line({{fmt::format("{:.1f} s", seconds_of(freeze->interval.length())), theme::kAlert,
                      Face::large},
                     {"with no frame", theme::kMuted, Face::regular, 10}},
                    {{"frozen", theme::kAlert}}, kCardHeadline);
        return;
    }
    const FrameFigures figures = card_frames(view) ? card_frames(view)->latest : FrameFigures{};
    const double fps = figures.average_fps.value_or(0);
    const std::string unknown = format_figure({});
    canvas.line(
        {{fps > 0 ? fmt::format("{:.0f}", fps) : unknown, theme::kText, Face::large},
         {"fps", theme::kMuted, Face::regular, 8},
         {fps > 0 ? fmt::format("{:.1f}", 1000 / fps) : unknown, theme::kText, Face::title, 18},
         {"ms", theme::kMuted, Face::regular, 6}},
        {{std::string{words_for_bottleneck(figures.bound_by.value_or(""))},
          theme::kModes[Mode::user]}},
        kCardHeadline);
}

// The row of small words over the graph.
class GraphCaptions {
public:
    explicit GraphCaptions(Canvas& canvas) : canvas_(canvas) {}

    // False if it would touch an earlier one.
    bool add(const Text& text, float middle) {
        constexpr float kGap = 6;
        const float width = canvas_.width_of(text);
        const float x =
            std::max(std::min(middle - width / 2, canvas_.right() - width), canvas_.left());
        if (std::ranges::any_of(taken_, [&](const auto& span) {
                return x < span.second + kGap && span.first < x + width + kGap;
            })) {
            return false;
        }
        canvas_.draw_run({text}, x, canvas_.y() + kCardCaptions / 2, canvas_.right());
        taken_.emplace_back(x, x + width);
        return true;
    }

private:
    Canvas& canvas_;
    std::vector<std::pair<float, float>> taken_;
};

// How tall the bars are that the graph cuts off, the tallest first. Then what its line stands for.
void draw_graph_captions(Canvas& canvas, const View& view, const FrameLane& frames, float full,
                         float usual) {
    std::vector<std::pair<float, std::size_t>> clipped;
    for (std::size_t column = 0; column < view.grid.columns; ++column) {
        const float length = frames.gpu[column] + frames.rest[column] + frames.stutter[column];
        if (length > full && (clipped.empty() || clipped.back().first != length)) {
            clipped.emplace_back(length, column);
        }
    }
    std::ranges::sort(clipped, std::greater{});
    GraphCaptions captions{canvas};
    for (const auto& [length, column] : clipped) {
        captions.add({fmt::format("{:.0f}", length), theme::kAlert, Face::small},
                     canvas.x_of(view.grid.column(column).start));
    }
    const Text target{fmt::format("-- {:.1f} ms", usual), theme::kFaint, Face::small};
    if (!captions.add(target, canvas.left())) {
        captions.add(target, canvas.right());
    }
    canvas.skip(kCardCaptions);
}

// Its line is at the usual frame's length.
void draw_card_graph(Canvas& canvas, const View& view) {
    const FrameLane* frames = card_frames(view);
    if (frames == nullptr || !frames->shown.p50) {
        canvas.skip(kCardCaptions);
        canvas.lane({.label = "", .height = kCardGraph, .message = "no frames so far"});
        return;
    }
    Lane lane = lane_of_frames(*frames, view);
    lane.label = lane.corner = "";
    lane.height = kCardGraph;
    const auto usual = static_cast<float>(1000 * seconds_of(*frames->shown.p50));
    draw_graph_captions(canvas, view, *frames, lane.full, usual);
    const float line = canvas.y() + kCardGraph * (1 - std::min(usual / lane.full, 1.0F));
    canvas.lane(lane);
    constexpr int kDash = 6;
    for (auto x = static_cast<int>(canvas.left()); static_cast<float>(x) < canvas.right();
         x += kDash) {
        const auto left = static_cast<float>(x);
        canvas.fill({left, line - 1, std::min(left + 3, canvas.right()), line}, theme::kMuted);
    }
}

template <class Sensors, class Key>
std::optional<double> latest_in(const Sensors& sensors, Key sensor) {
    const auto found = sensors.find(sensor);
    return found == sensors.end() ? std::nullopt : found->second.latest;
}

// What a machine does not measure is left out.
void add_card_reading(Texts& texts, std::optional<double> value, int decimals, const char* unit) {
    if (value) {
        texts.push_back(
            {fmt::format("{:.{}f}{}", *value, decimals, unit), theme::kText, Face::small, 10});
    }
}

Texts card_load(const char* name, Figure load) {
    return {{name, theme::kMuted, Face::small},
            {fmt::format("{:>4}", format_figure(load)), theme::kText, Face::small, 6}};
}

Texts card_memory(const char* name, std::optional<double> bytes) {
    return {{name, theme::kMuted, Face::small},
            {bytes ? format_bytes(*bytes) : format_figure({}), theme::kText, Face::small, 8}};
}

void draw_card_gpu(Canvas& canvas, const View& view) {
    const GpuView none{};
    const GpuView& gpu = view.gpus.empty() ? none : view.gpus.front();
    Texts texts = card_load("GPU", busiest_engine_of(gpu));
    add_card_reading(texts, latest_in(gpu.sensors, Sensor::temperature), 0, "°C");
    add_card_reading(texts, latest_in(gpu.sensors, Sensor::power), 0, " W");
    if (!gpu.throttles.empty()) {
        texts.push_back({"throttled", theme::kAlert, Face::small, 10});
    }
    std::optional<double> memory = latest_in(gpu.sensors, Sensor::memory_used);
    const std::optional<double> shared = latest_in(gpu.sensors, Sensor::shared_memory_used);
    // On an APU, most of it is in the system's memory.
    const bool is_mostly_shared = shared > memory;
    memory = is_mostly_shared ? shared.value_or(0) + memory.value_or(0) : memory;
    canvas.line(texts, card_memory(is_mostly_shared ? "VRAM+GTT" : "VRAM", memory), kCardRow);
}

void draw_card_cpu(Canvas& canvas, const View& view) {
    const auto& sensors = view.system.sensors;
    Texts texts = card_load("CPU", mean_load_of_cpus(view));
    add_card_reading(texts, latest_in(sensors, SystemSensor::cpu_temperature), 0, "°C");
    if (const auto megahertz = latest_in(sensors, SystemSensor::cpu_clock)) {
        add_card_reading(texts, *megahertz / 1000, 1, " GHz");
    }
    if (latest_in(sensors, SystemSensor::cpu_throttled) > 0) {
        texts.push_back({"hot", theme::kAlert, Face::small, 10});
    }
    canvas.line(texts, card_memory("RAM", latest_in(sensors, SystemSensor::memory_used)), kCardRow);
}

void draw_card_battery(Canvas& canvas, const View& view) {
    const std::optional<double> drain = latest_in(view.system.sensors, SystemSensor::battery);
    canvas.line({{"battery", theme::kMuted, Face::small},
                 {drain ? fmt::format("{:.1f} W", *drain) : format_figure({}), theme::kText,
                  Face::small, 10}},
                {}, kCardRow);
}

void draw_card_stutter(Canvas& canvas, const View& view) {
    const FrameLane* frames = card_frames(view);
    Text text{"no recent stutter", theme::kFaint, Face::small};
    if (const StutterSummary* freeze = freeze_in(view)) {
        text = {freeze->gist, theme::kNotice, Face::small};
    } else if (frames != nullptr && frames->explained) {
        const StutterSummary& worst = *frames->explained;
        const Duration ago = std::max(view.measured.end - worst.interval.end, 0ns);
        text = {
            fmt::format("{}{}: {}", whole_milliseconds(worst.interval.length()),
                        view.follows_present ? fmt::format(", {:.0f} s ago", seconds_of(ago)) : "",
                        worst.gist),
            theme::kNotice, Face::small};
    } else if (frames == nullptr) {
        text.text = view.missing_frames.value_or("");
    }
    canvas.line({text}, {}, kCardRow);
}

void draw_card_lows(Canvas& canvas, const View& view) {
    Texts texts;
    if (const FrameLane* frames = card_frames(view)) {
        const std::optional<double> low = frames->shown.low_fps();
        const std::int64_t count = frames->recent_stutters;
        texts = {{"1% low " + (low ? fmt::format("{:.0f} fps", *low) : format_figure({})),
                  theme::kMuted, Face::small},
                 {fmt::format("{} stutter{} this minute", count, count == 1 ? "" : "s"),
                  theme::kMuted, Face::small, 20}};
    }
    canvas.line(texts, {}, kCardRow);
}

constexpr auto kCardRows = table_of<CardField, void (*)(Canvas&, const View&)>(
    {draw_card_rate, draw_card_graph, draw_card_gpu, draw_card_cpu, draw_card_battery,
     draw_card_stutter, draw_card_lows});

}  // namespace

void draw_card(Canvas& canvas, const View& view) {
    const HudState& state = canvas.state();
    const float width = canvas.right() + theme::kMargin;
    canvas.confine(kCardMargin, width - kCardMargin, kCardMargin / 2);
    for (const CardField field : state.fields) {
        kCardRows[field](canvas, view);
    }
    // It goes over the last row for a moment, so that the card keeps its size.
    const std::string notice = state.frozen && state.notice.empty() ? "paused" : state.notice;
    if (!notice.empty()) {
        canvas.skip(-kCardRow);
        canvas.fill({0, canvas.y(), width, canvas.y() + kCardRow}, theme::kLane);
        canvas.line({{notice, theme::kText, Face::small}}, {}, kCardRow);
    }
    canvas.skip(kCardMargin / 2);
}

}  // namespace ringside
