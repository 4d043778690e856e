#include "gpu/poll/fdinfo_probe.h"

#include "gpu/poll/fdinfo.h"

namespace ringside {
namespace {

// A client can go out of sight while it passes to a process that has not been looked at yet.
constexpr Duration kClientsRememberedFor = 2 * Pacer::kLongestPause;

// What of one engine's counter has been accounted for. A counter may step back for a while.
struct CounterState {
    std::int64_t highest = 0;
    std::optional<std::int64_t> total_cycles{};
    Timestamp total_cycles_read{};
};

struct ClientState {
    std::map<std::string, CounterState> counters{};
    Timestamp read;
};

// The busy time that a counter has gained. Nothing while cycles cannot be turned into time yet.
std::optional<Duration> gain_of(const FdinfoEngine& engine, CounterState& state, Timestamp now) {
    const std::int64_t count = engine.nanoseconds.value_or(engine.cycles.value_or(0));
    auto gained = static_cast<double>(std::max<std::int64_t>(count - state.highest, 0));
    if (!engine.nanoseconds && engine.total_cycles) {
        const auto before = std::exchange(state.total_cycles, engine.total_cycles);
        const Duration passed = now - std::exchange(state.total_cycles_read, now);
        if (!before || *engine.total_cycles <= *before) {
            return std::nullopt;
        }
        gained *= static_cast<double>(passed.count()) /
                  static_cast<double>(*engine.total_cycles - *before);
    } else if (!engine.nanoseconds) {
        gained *= 1e9 / static_cast<double>(engine.highest_hertz.value_or(1));
    }
    state.highest = std::max(state.highest, count);
    return Duration{static_cast<std::int64_t>(std::min(gained, 1e18))};
}

class FdinfoProbe final : public GpuProbe {
public:
    FdinfoProbe(const GpuDevice& gpu, DrmHolders& holders) : nodes_(gpu.nodes), holders_(holders) {
        const GpuDriver* driver = find_driver(gpu.identity.driver);
        footprint_ =
            driver != nullptr && driver->fdinfo_wakes ? Footprint::delays_sleep : Footprint::none;
    }

    [[nodiscard]] Footprint footprint() const override { return footprint_; }
    std::optional<ClientUse> read_clients(Timestamp now) override;

private:
    // A driver that gives no id leaves each descriptor a client of its own.
    using ClientKey = std::variant<std::uint64_t, DrmHolder>;

    void account(const Fdinfo& info, Pid pid, ClientKey key, Timestamp now, ClientUse& use);

    std::vector<std::string> nodes_;
    DrmHolders& holders_;
    Footprint footprint_;
    std::optional<Timestamp> first_read_;
    std::int64_t round_ = 0;
    std::map<DrmHolder, ClientKey> keys_;
    std::map<ClientKey, ClientState> clients_;
    std::map<std::string, std::int64_t> capacities_;
    bool tells_memory_ = false;
};

void FdinfoProbe::account(const Fdinfo& info, Pid pid, ClientKey key, Timestamp now,
                          ClientUse& use) {
    const Timestamp first_read = first_read_.value_or(now);
    ClientState& client =
        clients_
            .try_emplace(key, ClientState{.read = std::max(holders_.unseen_since(pid), first_read)})
            .first->second;
    for (const auto& [name, engine] : info.engines) {
        capacities_[name] = engine.capacity;
        CounterState& counter = client.counters[name];
        if (!first_read_) {
            counter.highest = engine.nanoseconds.value_or(engine.cycles.value_or(0));
        }
        const bool was_zero = counter.highest == 0;
        const Duration busy = gain_of(engine, counter, now).value_or(0ns);
        // A newcomer counts from zero, unless it has done more than it can have since the start.
        if (busy > 0ns && (!was_zero || busy / engine.capacity <= now - first_read)) {
            use.times.push_back({name, pid, client.read, busy});
        }
    }
    client.read = now;
    if (info.memory_bytes && use.memory) {
        tells_memory_ = true;
        HeldMemory& held = (*use.memory)[pid];
        held.own += *info.memory_bytes;
        if (info.shared_bytes) {
            held.shared = held.shared.value_or(0) + *info.shared_bytes;
        }
    }
}

std::optional<ClientUse> FdinfoProbe::read_clients(Timestamp now) {
    if (round_ != holders_.rounds()) {
        round_ = holders_.rounds();
        keys_.clear();  // A descriptor's number may have gone to another client.
    }
    ClientUse use;
    use.memory.emplace();
    std::set<ClientKey> counted;
    for (const DrmHolder holder : holders_.of(nodes_)) {
        if (const auto key = keys_.find(holder);
            key != keys_.end() && counted.contains(key->second)) {
            continue;
        }
        const auto info = parse_fdinfo(holders_.read_fdinfo(holder));
        if (!info) {
            holders_.forget(holder);
            continue;
        }
        const ClientKey key = info->client ? ClientKey{*info->client} : ClientKey{holder};
        keys_.insert_or_assign(holder, key);
        if (counted.insert(key).second) {
            account(*info, holder.pid, key, now, use);
        }
    }
    std::erase_if(clients_, [now](const auto& client) {
        return now - client.second.read > kClientsRememberedFor;
    });
    first_read_ = first_read_.value_or(now);
    use.capacities = capacities_;
    if (!tells_memory_) {
        use.memory.reset();
    }
    return use;
}

}  // namespace

std::unique_ptr<GpuProbe> make_fdinfo_probe(const GpuDevice& gpu, DrmHolders& holders) {
    return std::make_unique<FdinfoProbe>(gpu, holders);
}

}  // namespace ringside
