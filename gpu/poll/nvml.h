// NVIDIA's management library, which comes with its driver and is loaded at run time. These
// declarations follow nvml.h. A function that the installed version lacks gives `function_missing`.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/system/shared_library.h"
#include "gpu/poll/probe.h"

namespace ringside {

enum class NvmlStatus : int {
    success = 0,
    uninitialised = 1,
    not_supported = 3,
    no_permission = 4,
    not_found = 6,
    too_small = 7,
    driver_not_loaded = 9,
    timeout = 10,
    function_missing = 13,
    gpu_lost = 15,
    reset_required = 16,
    blocked = 17,
    version_mismatch = 18,
};

// The cause and, where there is one, the fix.
[[nodiscard]] std::string explain(NvmlStatus status);

enum class NvmlDevice : std::uintptr_t {};

struct NvmlPciInfo {
    std::array<char, 16> legacy_bus_id;
    unsigned domain, bus, device, device_id, subsystem_id;
    std::array<char, 32> bus_id;
};

struct NvmlMemory {
    unsigned long long total, free, used;
};

struct NvmlMemoryV2 {
    unsigned version = sizeof(NvmlMemoryV2) | 2U << 24U;
    unsigned long long total{}, reserved{}, free{}, used{};
};

struct NvmlRates {
    unsigned gpu, memory;
};

struct NvmlSample {
    unsigned long long microseconds;
    std::uint64_t value;  // A union; which member is told beside it.
};

struct NvmlProcessLoad {
    unsigned pid;
    unsigned long long microseconds;
    unsigned graphics, memory, encoder, decoder;
};

struct NvmlField {
    unsigned id, scope;
    long long microseconds{}, latency{};
    int value_type{};
    NvmlStatus status{};
    std::uint64_t value{};  // A union, as in a sample.
};

enum class NvmlEventSet : std::uintptr_t {};

struct NvmlEvent {
    NvmlDevice device;
    unsigned long long type, data;
    unsigned gpu_instance, compute_instance;
};

enum class NvmlGpmSample : std::uintptr_t {};

struct NvmlGpmMetric {
    unsigned id;
    NvmlStatus status;
    double value;
    std::array<const char*, 3> names;
};

struct NvmlGpmQuery {
    unsigned version = 1;
    unsigned count = 1;
    NvmlGpmSample earlier{}, later{};
    std::array<NvmlGpmMetric, 1024> metrics{};  // nvml.h has more with each release: 333 in 13.
};

class Nvml {
public:
    static constexpr const char* kLibrary = "libnvidia-ml.so.1";

    explicit Nvml(SharedLibrary library) : library_(std::move(library)) {}

    // The arguments must have the types that nvml.h gives them.
    template <class... Arguments>
    NvmlStatus call(const char* name, Arguments... arguments) const {
        auto* function = library_.find<NvmlStatus(Arguments...)>(name);
        return function != nullptr ? function(arguments...) : NvmlStatus::function_missing;
    }

    [[nodiscard]] bool has(const char* name) const {
        return library_.find<void()>(name) != nullptr;
    }

    // True once for each `now`. So calls that block are made for one GPU in each poll.
    bool take_turn(Timestamp now) { return std::exchange(last_turn_, now) != now; }

private:
    SharedLibrary library_;
    Timestamp last_turn_ = kNever;
};

// Calls about one GPU.
struct NvmlGpu {
    Nvml& nvml;
    NvmlDevice device{};
    NvmlStatus last = NvmlStatus::success;
    NvmlStatus fault = NvmlStatus::success;  // Set once the handle is of no more use.

    bool note(NvmlStatus status) {
        last = status;
        if (status == NvmlStatus::uninitialised || status == NvmlStatus::driver_not_loaded ||
            status == NvmlStatus::gpu_lost || status == NvmlStatus::reset_required) {
            fault = status;
        }
        return status == NvmlStatus::success;
    }

    template <class... Arguments>
    bool ask(const char* name, Arguments... arguments) {
        return note(nvml.call(name, device, arguments...));
    }

    // For a call whose last argument takes the answer.
    template <class Value = unsigned, class... Arguments>
    std::optional<Value> get(const char* name, Arguments... arguments) {
        Value value{};
        return ask(name, arguments..., &value) ? std::optional{value} : std::nullopt;
    }

    std::optional<std::string> name();
    std::optional<NvmlMemory> memory();
    std::optional<MemoryByProcess> memory_of_processes();

    // `fill` takes a count and a buffer. A list can grow between two calls, so there is room over.
    template <class Item>
    std::optional<std::vector<Item>> list(const auto& fill) {
        constexpr unsigned kMost = 1 << 16;
        std::vector<Item> items(256);
        for (int attempt = 0; attempt < 3; ++attempt) {
            auto count = static_cast<unsigned>(items.size());
            if (note(fill(&count, items.data()))) {
                items.resize(std::min<std::size_t>(count, items.size()));
                return items;
            }
            if (last != NvmlStatus::too_small) {
                break;
            }
            items.resize(2 * std::clamp<std::size_t>(count, items.size(), kMost));
        }
        return std::nullopt;
    }
};

// One use of the library. While any exists, the GPUs that were asked about may be kept awake.
class NvmlSession {
public:
    explicit NvmlSession(const Nvml& nvml) : nvml_(nvml), status_(nvml.call("nvmlInit_v2")) {}
    NvmlSession(const NvmlSession&) = delete;
    NvmlSession& operator=(const NvmlSession&) = delete;
    ~NvmlSession() {
        if (status_ == NvmlStatus::success) {
            nvml_.call("nvmlShutdown");
        }
    }

    [[nodiscard]] NvmlStatus status() const { return status_; }

private:
    const Nvml& nvml_;
    NvmlStatus status_;
};

}  // namespace ringside
