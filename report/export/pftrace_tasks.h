// Tells Perfetto the names of threads and processes, and which thread is in which process.
#pragma once

#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "report/export/pftrace_packets.h"
#include "timeline/model.h"

namespace ringside::pftrace {

// Perfetto has no way to say that it is not known who held a CPU, or who woke a thread. A stand-in
// for each CPU does then, with an id that no thread can have.
inline constexpr std::string_view kNotRecorded = "[not recorded]";

class Tasks {
public:
    Tasks(const Model& model, Packets& packets) : model_(model), packets_(packets) {}

    // Call these before writing what someone did at `time`. Only news is written.
    void introduce(ThreadIndex index, Timestamp time);
    [[nodiscard]] Tid introduce_stand_in(CpuId cpu, Timestamp time);

private:
    struct Told {
        Generation generation = Generation::none;
        Pid pid = kNoPid;
        std::string name{};
    };

    struct Entry {
        Tid tid;
        std::string name;
        Pid pid;
        std::string process_name;  // Empty if it is not known.
    };

    [[nodiscard]] Entry entry_of(const Thread& thread) const;
    void write(const Entry& entry, Timestamp time);

    const Model& model_;
    Packets& packets_;
    std::vector<Told> told_;  // By the threads' indices.
    std::set<CpuId> stand_ins_;
};

}  // namespace ringside::pftrace
