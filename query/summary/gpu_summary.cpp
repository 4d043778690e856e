#include "query/summary/gpu_summary.h"

#include <algorithm>
#include <functional>

#include "query/summary/known_time.h"
#include "query/summary/snapshot.h"
#include "timeline/model.h"

namespace ringside {
namespace {

struct Client {
    Identity who;
    EngineUse use;
};

std::map<Tid, ThreadIndex> main_threads_of(const Snapshot& snapshot) {
    std::map<Tid, ThreadIndex> threads;
    for (const ThreadIndex index : snapshot.threads.indices()) {
        const ThreadSnapshot& thread = snapshot.threads[index];
        if (thread.has_its_tid && thread.task.tid == main_thread_of(thread.task.pid)) {
            threads[thread.task.tid] = index;
        }
    }
    return threads;
}

// Readings tell only of processes, so what events tell of their threads is put with them.
std::vector<Client> by_process(const Snapshot& snapshot, const std::vector<Client>& threads) {
    const std::map<Tid, ThreadIndex> main_threads = main_threads_of(snapshot);
    std::vector<Client> processes;
    for (Client client : threads) {
        const auto known = std::ranges::find_if(processes, [&](const Client& process) {
            return client.who.pid && process.who.pid == client.who.pid;
        });
        const Tid main = main_thread_of(client.who.pid.value_or(kNoPid));
        if (main_threads.contains(main) && client.who.tid != main) {
            client.who = snapshot.identity_of(snapshot.threads[main_threads.at(main)]);
        }
        const bool is_main = client.who.tid == main;
        client.who.tid.reset();
        if (known == processes.end()) {
            processes.push_back(std::move(client));
        } else {
            known->use += client.use;
            known->who = is_main ? client.who : known->who;
        }
    }
    return processes;
}

std::vector<Client> clients_of(const Snapshot& snapshot, EngineIndex engine) {
    const auto use_in = [engine](const EngineUses& uses) {
        return uses.contains(engine) ? uses.at(engine) : EngineUse{};
    };
    std::vector<Client> clients;
    for (const ThreadIndex index : snapshot.threads.indices()) {
        const ThreadSnapshot& thread = snapshot.threads[index];
        if (const EngineUse use = use_in(thread.engines); !use.is_none()) {
            clients.push_back({snapshot.identity_of(thread), use});
        }
    }
    const EngineState& state = snapshot.engines[number(engine)];
    if (state.quality == Quality::polled && !clients.empty()) {
        clients = by_process(snapshot, clients);
    }
    for (const DomainIndex index : snapshot.domains.indices()) {
        const DomainState& domain = snapshot.domains[index];
        if (const EngineUse use = use_in(domain.folded_engine_use); !use.is_none()) {
            clients.push_back({{.domain = domain.id}, use});
        }
    }
    if (!state.totals.unowned.is_none()) {
        clients.push_back({{}, state.totals.unowned});
    }
    std::ranges::stable_sort(clients, std::greater{}, [](const Client& client) {
        return std::pair{client.use.busy, client.use.submitted};
    });
    return clients;
}

EngineSummary summarise_engine(const Snapshot& snapshot, EngineIndex index) {
    const EngineState& engine = snapshot.engines[number(index)];
    const EngineTotals& sums = engine.totals;
    const bool is_polled = engine.quality == Quality::polled;
    const bool is_traced = engine.quality == Quality::traced;
    const Duration busy = std::min(sums.all.busy / engine.capacity, snapshot.window.length());
    const Duration known =
        is_polled ? sums.polled : std::max(known_anywhere(snapshot, ChannelKind::gpu), busy);
    const bool knows_time =
        engine.quality && (known > 0ns || (!is_polled && snapshot.window.empty()));
    const auto work_of = [&](const EngineUse& use, bool knows_submitter) {
        return WorkSummary{known_if(knows_time, use.busy), engine.jobs_of(use),
                           known_if(knows_submitter && use.queued > 0ns, use.queued),
                           known_if(is_traced, use.ring_wait)};
    };
    EngineSummary summary{
        .device = known_if(!engine.device.empty(), engine.device),
        .name = engine.name,
        .quality = engine.quality.value_or(Quality::in_flight),
        .capacity = engine.capacity,
        .work = work_of(sums.all, true),
        .polled = known_if(is_polled, sums.polled),
        .event_wait = known_if(engine.has_stalls, sums.event_wait),
        .semaphore_wait = known_if(engine.has_stalls, sums.semaphore_wait),
        .context_switches = known_if(is_traced && engine.counts_switches, sums.context_switches),
        .clients = {},
        .known = knows_time ? known : 0ns};
    for (const Client& client : clients_of(snapshot, index)) {
        if (client.use.busy > 0ns || engine.jobs_of(client.use) > 0) {
            summary.clients.push_back(
                {client.who, work_of(client.use, client.who.domain.has_value())});
        }
    }
    return summary;
}

std::vector<MemoryUser> memory_users(const Model& model, const Gpu& gpu, Timestamp since) {
    std::vector<MemoryUser> users;
    for (const auto& [pid, process] : gpu.processes) {
        Identity who{pid,
                     {},
                     known_if(!process.name.empty(), process.name),
                     model.domains[model.domains.heir_of(process.domain)].id};
        // Its name may have come only after the reading.
        if (const ThreadIndex index = model.threads.find(main_thread_of(pid));
            !who.name && index != kNoThread) {
            who = identity_of(model.threads[index], model.domains);
        }
        if (process.seen >= since) {
            users.push_back({std::move(who), process.bytes, process.shared_bytes});
        }
    }
    std::ranges::stable_sort(users, std::greater{}, [](const MemoryUser& user) {
        return user.bytes + user.shared_bytes.value_or(0);
    });
    return users;
}

// Empty unless that source is off or unavailable.
std::string trouble_of(const Model& model, std::string_view source) {
    const std::vector<SourceStatus>& sources = model.health.sources();
    const auto found = std::ranges::find(sources, source, &SourceStatus::name);
    return found != sources.end() && found->state != Availability::on ? found->reason : "";
}

// Why a sensor of this GPU has no reading, if it has no reason of its own.
std::string usual_absence(const Model& model, const Gpu& gpu) {
    if (gpu.state.value_or(PowerState::awake) != PowerState::awake) {
        return gpu.state == PowerState::asleep ? "the GPU is asleep" : "the GPU is passed through";
    }
    if (!gpu.sensors.empty()) {
        return "the driver has not reported it";
    }
    const std::string source = gpu.identity.driver == "nvidia" ? "nvml" : "sensors";
    for (const std::string& name : {source + ":" + gpu.identity.device, source}) {
        if (std::string trouble = trouble_of(model, name); !trouble.empty()) {
            return trouble;
        }
    }
    return "the driver has reported no sensor";
}

std::string why_unknown(const Model& model, const Gpu& gpu, Sensor sensor) {
    if (gpu.sensors.contains(sensor)) {
        return "it was not read in this time";
    }
    const std::string own = trouble_of(model, source_of_sensor(gpu.identity.device, sensor));
    return own.empty() ? usual_absence(model, gpu) : own;
}

GpuSummary summarise_gpu(const GpuSnapshot& gpu) {
    GpuSummary summary = gpu.latest;
    summary.asleep = known_if(summary.state.has_value(), gpu.asleep);
    for (const Sensor sensor : kEvery<Sensor>) {
        const WeightedSum& total = gpu.sensors[sensor];
        if (total.covered <= 0ns) {
            summary.sensors[sensor].reset();
            continue;
        }
        summary.why_unknown[sensor].clear();
        if (!kSensors[sensor].is_level()) {
            summary.sensors[sensor] = total.sum / seconds_of(total.covered);
        }
    }
    return summary;
}

// That of its busiest engine.
Duration load_of(const Snapshot& snapshot, const std::string& device) {
    Duration load{};
    for (const EngineState& engine : snapshot.engines) {
        if (engine.device == device) {
            load = std::max(load, engine.totals.all.busy / engine.capacity);
        }
    }
    return load;
}

}  // namespace

GpuSummary latest_of(const Model& model, const Gpu& gpu, Timestamp since) {
    GpuSummary summary{gpu.identity, gpu.state, std::nullopt};
    for (const auto& [sensor, track] : gpu.sensors) {
        summary.sensors[sensor] = track.latest;
        summary.latest[sensor] =
            known_if(model.window.now() - track.read < kStaleAfter, track.latest);
    }
    for (const Sensor sensor : kEvery<Sensor>) {
        summary.why_unknown[sensor] = why_unknown(model, gpu, sensor);
    }
    if (gpu.throttles_read > since) {
        std::ranges::copy_if(kEvery<Throttle>, std::back_inserter(summary.throttles.emplace()),
                             [&](Throttle reason) { return gpu.last_throttled[reason] > since; });
    }
    if (gpu.processes_read >= since) {
        summary.processes = memory_users(model, gpu, since);
    }
    return summary;
}

std::vector<EngineSummary> summarise_engines(const Snapshot& snapshot) {
    std::vector<EngineSummary> engines;
    for (std::size_t position = 0; position < snapshot.engines.size(); ++position) {
        if (const auto index = static_cast<EngineIndex>(position);
            snapshot.existing_engines.contains(index)) {
            engines.push_back(summarise_engine(snapshot, index));
        }
    }
    std::ranges::stable_sort(engines, {}, [](const EngineSummary& engine) {
        return std::tie(engine.device, engine.name);
    });
    return engines;
}

std::vector<GpuSummary> summarise_gpus(const Snapshot& snapshot) {
    std::vector<GpuSummary> gpus;
    std::ranges::transform(snapshot.gpus, std::back_inserter(gpus), summarise_gpu);
    std::ranges::stable_sort(gpus, std::greater{}, [&](const GpuSummary& gpu) {
        return std::pair{load_of(snapshot, gpu.identity.device), gpu.sensors[Sensor::load]};
    });
    return gpus;
}

std::vector<DisplaySummary> summarise_displays(const Snapshot& snapshot) {
    const DisplayEvidence& evidence = snapshot.display_evidence;
    std::vector<DisplaySummary> displays;
    displays.reserve(snapshot.displays.size());
    for (const auto& [crtc, sums] : snapshot.displays) {
        displays.push_back(
            {crtc, known_if(evidence.has_vblanks, sums.vblanks),
             known_if(sums.periods > 0, sums.spanned / std::max<std::int64_t>(sums.periods, 1)),
             evidence.flips_of(sums)});
    }
    std::ranges::stable_sort(displays, {}, &DisplaySummary::crtc);
    return displays;
}

}  // namespace ringside
