// The instances of a GPU that MIG has split. Each is told of as a GPU of its own, with its memory
// and its processes. From Hopper on, NVML's performance monitoring (GPM) also gives its load.
#pragma once

#include "gpu/poll/nvml.h"

namespace ringside {

class MigInstances {
public:
    MigInstances(std::string parent, bool knows_pids)
        : parent_(std::move(parent)), knows_pids_(knows_pids) {}

    void read(NvmlGpu& gpu, Timestamp now, Notes& notes);

    // Call it before the session ends.
    void disconnect(NvmlGpu& gpu);

private:
    struct Instance {
        GpuFound identity;
        Timestamp read;
        std::optional<NvmlGpmSample> sample{};
        std::optional<bool> has_load{};
    };

    // One for each of its compute instances, which share its memory.
    using Handles = std::vector<NvmlDevice>;

    static std::map<unsigned, Handles> list(NvmlGpu& gpu);
    void read_memory(Nvml& nvml, const Handles& handles, const Instance& instance, Timestamp now,
                     Notes& notes) const;
    static void read_load(NvmlGpu& gpu, unsigned id, Instance& instance, Timestamp now,
                          Notes& notes);

    std::string parent_;
    bool knows_pids_;
    std::map<unsigned, Instance> instances_;
};

}  // namespace ringside
