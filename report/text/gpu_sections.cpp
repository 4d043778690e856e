#include "report/text/text_sections.h"

namespace ringside {
namespace {

std::string describe_gpu(const GpuSummary& gpu) {
    Cells facts;
    if (gpu.state && gpu.state != PowerState::awake) {
        facts.emplace_back(gpu.state == PowerState::asleep ? "asleep" : "passed through");
    }
    for (const Sensor sensor : kEvery<Sensor>) {
        const auto value = gpu.sensors[sensor];
        if (value && (*value != 0 || kSensors[sensor].kind != SensorKind::count)) {
            facts.push_back(
                fmt::format("{} {}", kSensors[sensor].label, format_sensor(sensor, *value)));
        }
    }
    for (const Throttle reason : gpu.throttles.value_or(std::vector<Throttle>{})) {
        facts.push_back(fmt::format("throttled: {}", kThrottleNames[reason]));
    }
    const GpuFound& found = gpu.identity;
    std::string text = printable(fmt::format("GPU {}  {}", found.device,
                                             found.name.empty() ? found.driver : found.name)) +
                       '\n';
    text += facts.empty() ? "" : "  " + list_names(facts, std::identity{}) + '\n';
    for (const auto users = gpu.processes.value_or(std::vector<MemoryUser>{});
         const MemoryUser& user : top_of(users)) {
        const auto shared = static_cast<double>(user.shared_bytes.value_or(0));
        text += fmt::format("  {:>9}  {} ({}){}\n", format_bytes(static_cast<double>(user.bytes)),
                            printable(user.who.name.value_or(kUnknown)), id_cell(user.who.pid),
                            shared > 0 ? ", and " + format_bytes(shared) + " shared" : "");
    }
    return text;
}

}  // namespace

std::string gpu_section(const Summary& summary) {
    std::string text;
    for (const GpuSummary& gpu : summary.gpus) {
        text += describe_gpu(gpu);
    }
    return text;
}

std::string engine_section(const Summary& summary) {
    Table table{
        {"ENGINE", "device", "source", "client", "id", "busy", "time", "jobs", "queued", "on ring"},
        4};
    std::string remark;
    for (const EngineSummary& engine : summary.engines) {
        const Duration whole = engine.known * engine.capacity;
        if (!engine.polled && engine.work.busy &&
            is_partial(engine.known, summary.window.length())) {
            remark = fmt::format("gaps hid some of the time; busy is a share of the known {}\n",
                                 format_duration(engine.known));
        }
        const auto add = [&](Cells cells, const WorkSummary& work) {
            cells.insert(cells.end(),
                         {percent(work.busy, whole), time_cell(work.busy), count_cell(work.jobs),
                          time_cell(work.queued), time_cell(work.ring_wait)});
            table.add(cells);
        };
        add({engine.name, engine.device.value_or(kUnknown),
             std::string{kQualityNames[engine.quality]}, "", ""},
            engine.work);
        for (const auto& [who, work] : top_of(engine.clients)) {
            add({"", "", "", who.name.value_or(who.domain ? kUnknown : "(no owner)"),
                 who.tid ? id_cell(who.tid) : id_cell(who.pid)},
                work);
        }
    }
    return table.render_if_filled() + remark;
}

std::string display_section(const Summary& summary) {
    Table table{{"DISPLAY", "vblanks", "period", "flips"}, 1};
    for (const DisplaySummary& display : summary.displays) {
        table.add({fmt::format("crtc {}", display.crtc), count_cell(display.vblanks),
                   time_cell(display.period), count_cell(display.flips)});
    }
    return summary.displays.empty() ? "" : table.render();
}

}  // namespace ringside
