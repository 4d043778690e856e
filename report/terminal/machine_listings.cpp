// The tables of CPUs, of GPUs, and of the processes that use those.
#include <algorithm>
#include <numeric>

#include "base/text.h"
#include "report/terminal/listings.h"

namespace ringside::terminal {
namespace {

Ink ink_of(Mode mode) {
    if (mode == Mode::user || mode == Mode::unsplit) {
        return Ink::user;
    }
    return mode == Mode::kernel || mode == Mode::irq || mode == Mode::softirq ? Ink::kernel
                                                                              : Ink::guest;
}

// Their mean. Each column has the ink of its largest mode.
Lane lane_of_cpus(std::span<const CpuLane> cpus, std::size_t columns) {
    Lane lane{Series(columns), std::vector<Ink>(columns), Series(columns)};
    const auto count = static_cast<float>(cpus.size());
    for (std::size_t column = 0; column < columns; ++column) {
        EnumArray<Ink, float> shares{};
        for (const CpuLane& cpu : cpus) {
            lane.unknown[column] += cpu.modes[Mode::unknown][column] / count;
            for (const Mode mode : kEvery<Mode>) {
                shares[ink_of(mode)] += mode < Mode::idle ? cpu.modes[mode][column] / count : 0;
            }
        }
        lane.height[column] = std::reduce(shares.values.begin(), shares.values.end());
        lane.inks[column] =
            static_cast<Ink>(std::ranges::max_element(shares.values) - shares.values.begin());
    }
    return lane;
}

struct CpuTimes {
    ModeTimes modes{};
    std::optional<Duration> steal{};

    static CpuTimes of(std::span<const CpuSummary> cpus) {
        CpuTimes times;
        for (const CpuSummary& cpu : cpus) {
            for (const Mode mode : kEvery<Mode>) {
                times.modes[mode] += cpu.modes[mode];
            }
            times.steal = cpu.steal ? times.steal.value_or(0ns) + *cpu.steal : times.steal;
        }
        return times;
    }

    [[nodiscard]] Duration known() const {
        return std::reduce(modes.values.begin(), modes.values.end()) - modes[Mode::unknown];
    }
    [[nodiscard]] Duration busy() const { return known() - modes[Mode::idle]; }
    [[nodiscard]] Duration in_guests() const {
        return modes[Mode::guest_user] + modes[Mode::guest_kernel] + modes[Mode::guest_unsplit] +
               modes[Mode::hypervisor];
    }
};

Row cpu_row(std::string label, const CpuTimes& times, bool shows_steal, Lane lane) {
    const ModeTimes& modes = times.modes;
    const Duration known = times.known();
    const bool is_split = 2 * modes[Mode::unsplit] <= times.busy();
    return {"",
            {{std::move(label)},
             share_cell(times.busy(), known),
             share_cell(known_if(is_split, modes[Mode::user]), known),
             share_cell(known_if(is_split, modes[Mode::kernel]), known),
             share_cell(modes[Mode::irq] + modes[Mode::softirq], known),
             share_cell(shows_steal ? times.steal : times.in_guests(), known)},
            std::move(lane)};
}

// One character for each CPU, or for the busiest of a few neighbours.
Row strip_of_cpus(std::span<const CpuSummary> cpus, std::size_t columns) {
    constexpr std::size_t kLabelColumns = 14;
    const std::size_t room = std::max(columns, 2 * kLabelColumns) - kLabelColumns;
    const std::size_t in_each = (cpus.size() + room - 1) / room;
    std::string strip;
    for (std::size_t first = 0; first < cpus.size(); first += in_each) {
        std::optional<double> busiest;
        for (const CpuSummary& cpu : cpus.subspan(first, std::min(in_each, cpus.size() - first))) {
            const CpuTimes times = CpuTimes::of({&cpu, 1});
            busiest = std::max(busiest, share_cell(times.busy(), times.known()).value);
        }
        strip += busiest ? block_for(static_cast<float>(*busiest / 100)) : "╱";
    }
    return {"", {{fmt::format("each CPU [{}]", strip), std::nullopt, Ink::user}}};
}

Lane lane_of_engine(const View& view, const EngineSummary& engine) {
    const std::size_t columns = view.grid.columns;
    const std::string key = engine_key(engine.device.value_or(""), engine.name);
    for (const GpuView& gpu : view.gpus) {
        const auto found = std::ranges::find(gpu.engines, key, &EngineLane::key);
        if (found == gpu.engines.end()) {
            continue;
        }
        Lane lane{Series(columns), std::vector(columns, Ink::gpu),
                  found->unread.empty() ? view.gaps[ChannelKind::gpu].share : found->unread};
        for (const EngineLayer& layer : found->layers) {
            std::ranges::transform(lane.height, layer.busy, lane.height.begin(), std::plus{});
        }
        return lane;
    }
    return {};
}

Cell busy_cell(const EngineSummary& engine, std::optional<Duration> busy) {
    return share_cell(busy, engine.known * engine.capacity);
}

// Busiest first. With no device, those that belong to none of the GPUs.
std::vector<const EngineSummary*> engines_of(const Summary& summary,
                                             const std::optional<std::string>& device) {
    std::vector<const EngineSummary*> engines;
    for (const EngineSummary& engine : summary.engines) {
        const bool has_gpu = std::ranges::any_of(summary.gpus, [&](const GpuSummary& gpu) {
            return gpu.identity.device == engine.device;
        });
        if (device ? engine.device == device : !has_gpu) {
            engines.push_back(&engine);
        }
    }
    std::ranges::stable_sort(engines, std::greater{}, [](const EngineSummary* engine) {
        return busy_cell(*engine, engine->work.busy).value;
    });
    return engines;
}

Row engine_row(const View& view, const EngineSummary& engine) {
    return {"",
            {{fmt::format("  {}", engine.name)}, busy_cell(engine, engine.work.busy)},
            lane_of_engine(view, engine)};
}

// It has the figure and the lane of its busiest engine.
Row gpu_row(const View& view, const GpuSummary& gpu, const EngineSummary* busiest) {
    Row row = busiest != nullptr ? engine_row(view, *busiest)
                                 : Row{"", {{""}, share_cell(std::nullopt, 0ns)}};
    row.cells[0] = {name_of(gpu.identity), std::nullopt, Ink::strong};
    if (gpu.state == PowerState::asleep) {
        row.cells[1] = {"asleep"};
    }
    for (const Sensor sensor : {Sensor::memory_used, Sensor::temperature, Sensor::power}) {
        const std::optional<double> value = gpu.sensors[sensor];
        row.cells.push_back(value ? Cell{format_sensor(sensor, *value)} : bytes_cell({}));
    }
    return row;
}

struct GpuProcess {
    Identity who{};
    Cell busy = share_cell(std::nullopt, 0ns);  // On the engine that it uses most.
    std::optional<double> bytes{};
};

std::vector<GpuProcess> processes_of(const Summary& summary, const GpuSummary& gpu) {
    std::map<std::optional<Pid>, GpuProcess> by_pid;
    for (const EngineSummary* engine : engines_of(summary, gpu.identity.device)) {
        std::map<std::optional<Pid>, Duration> times;
        for (const ClientSummary& client : engine->clients) {
            GpuProcess& process = by_pid.try_emplace(client.who.pid, client.who).first->second;
            const Duration time = times[client.who.pid] += client.work.busy.value_or(0ns);
            if (Cell busy = busy_cell(*engine, time);
                client.work.busy && busy.value > process.busy.value) {
                process.busy = std::move(busy);
            }
        }
    }
    for (const MemoryUser& user : gpu.processes.value_or(std::vector<MemoryUser>{})) {
        GpuProcess& process = by_pid[user.who.pid];
        process.who = user.who;
        process.bytes = static_cast<double>(user.bytes + user.shared_bytes.value_or(0));
    }
    std::vector<GpuProcess> processes;
    processes.reserve(by_pid.size());
    for (auto& [pid, process] : by_pid) {
        processes.push_back(std::move(process));
    }
    std::ranges::stable_sort(processes, std::greater{}, [](const GpuProcess& process) {
        return std::pair{process.busy.value, process.bytes};
    });
    return processes;
}

Row row_of_processes(const std::vector<GpuProcess>& processes) {
    const std::string names = list_names(processes, [](const GpuProcess& process) {
        return fmt::format("{}{}{}", process.who.name.value_or("no known owner"),
                           process.busy.value ? fmt::format(" {}%", process.busy.text) : "",
                           process.bytes ? fmt::format(" {}", format_bytes(*process.bytes)) : "");
    });
    return {"", {{fmt::format("  {}", names), std::nullopt, Ink::gpu}}};
}

// Its processes come before its other engines, where there is room for only some.
std::vector<Row> rows_of_gpu(const Overview& overview, const GpuSummary& gpu, std::size_t room) {
    const View& view = overview.lanes.view;
    const auto engines = engines_of(overview.summary, gpu.identity.device);
    const std::vector<GpuProcess> processes = processes_of(overview.summary, gpu);
    const std::size_t for_processes = room > 1 && !processes.empty() ? 1 : 0;
    std::vector<Row> rows{gpu_row(view, gpu, engines.empty() ? nullptr : engines.front())};
    for (const EngineSummary* engine : engines) {
        if (rows.size() + for_processes < room) {
            rows.push_back(engine_row(view, *engine));
        }
    }
    if (for_processes > 0) {
        rows.push_back(row_of_processes(processes));
    }
    return rows;
}

}  // namespace

Listing list_cpus(const Overview& overview, std::size_t rows, Size size) {
    const View& view = overview.lanes.view;
    const std::vector<CpuSummary>& cpus = overview.summary.cpus;
    const CpuTimes all = CpuTimes::of(cpus);
    const bool shows_steal = all.steal > all.in_guests();
    Listing listing{{{"CPU MODES", 0, true},
                     {"BUSY%", 7},
                     {"USER%", 7},
                     {"SYS%", 7},
                     {"IRQ%", 7},
                     {shows_steal ? "STEAL%" : "GUEST%", 8}}};
    listing.if_empty = "nothing is known of the CPUs";
    if (cpus.size() <= rows && cpus.size() == view.cpus.size()) {
        for (std::size_t place = 0; place < cpus.size(); ++place) {
            listing.rows.push_back(
                cpu_row(view.cpus[place].label, CpuTimes::of({&cpus[place], 1}), shows_steal,
                        lane_of_cpus({&view.cpus[place], 1}, view.grid.columns)));
        }
    } else if (!cpus.empty()) {
        listing.rows = {cpu_row(fmt::format("all {} CPUs", cpus.size()), all, shows_steal,
                                lane_of_cpus(view.cpus, view.grid.columns)),
                        strip_of_cpus(cpus, size.columns)};
    }
    return listing;
}

Listing list_gpus(const Overview& overview, std::size_t rows) {
    const Summary& summary = overview.summary;
    Listing listing{
        {{"GPU ENGINES", 0, true}, {"BUSY%", 7}, {"MEM", 9}, {"TEMP", 6}, {"POWER", 7}}};
    listing.if_empty = "no GPU found";
    for (const GpuSummary& gpu : summary.gpus) {
        std::ranges::move(rows_of_gpu(overview, gpu, rows / summary.gpus.size()),
                          std::back_inserter(listing.rows));
    }
    for (const EngineSummary* engine : engines_of(summary, std::nullopt)) {
        listing.rows.push_back(engine_row(overview.lanes.view, *engine));
    }
    if (const std::size_t count = listing.rows.size(); count > rows && rows > 0) {
        listing.rows.resize(rows);
        listing.rows.back() = {
            "", {{fmt::format("and {} more; g lists their processes", count - rows + 1)}}};
    }
    return listing;
}

Listing list_gpu_processes(const Summary& summary) {
    Listing listing{{{"PROCESS", 0, true},
                     {"PID", 9},
                     {"DOMAIN", 18, true},
                     {"GPU", 16, true},
                     {"BUSY%", 8},
                     {"MEM", 10}},
                    "BUSY%",
                    summary.gpus.empty() ? "no GPU found" : "no process was seen to use a GPU"};
    for (const GpuSummary& gpu : summary.gpus) {
        for (const auto& [who, busy, bytes] : processes_of(summary, gpu)) {
            const auto domain = std::ranges::find(summary.domains, who.domain, &DomainSummary::id);
            const Cell pid = number_cell(
                known_if<std::int64_t>(who.pid.has_value(), number(who.pid.value_or(kNoPid))));
            listing.rows.push_back(
                {gpu.identity.device + pid.text,
                 {{who.name.value_or("no known owner")},
                  pid,
                  {domain == summary.domains.end() ? who.domain.value_or("") : domain->name},
                  {gpu.identity.device},
                  busy,
                  bytes_cell(bytes)},
                 {},
                 name_of(gpu.identity)});
        }
    }
    return listing;
}

}  // namespace ringside::terminal
