// One CPU's scheduler events, collected so that they can be written in Perfetto's compact form.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/ids.h"
#include "report/export/pftrace_packets.h"

namespace ringside::pftrace {

// What a thread leaves its CPU as. The numbers are the kernel's, as Perfetto reads them.
enum class EndState : std::int32_t {
    runnable = 0,
    sleeping = 1,
    uninterruptible = 2,
    stopped = 4,
    traced = 8,
    dead = 16,
    unknown = 1024,  // Perfetto has no such state. This is its "N", which no switch really gives.
};

struct Waking {
    Timestamp time;
    Tid tid;
    CpuId target;
};

class Bundle {
public:
    Bundle(CpuId cpu, Packets& packets) : cpu_(cpu), packets_(packets) {}

    // Switches come in the order of their times. The others need not.
    void add_switch(Timestamp time, EndState previous, Tid next, std::string_view name);
    void add_waking(const Waking& waking, std::string_view name, Tid waker);
    // Perfetto finds the interrupted thread itself, from the switches.
    void add_waking_by_interrupt(const Waking& waking, std::string_view name, bool is_hard);
    // From then on, the id is another thread's.
    void add_end_of_thread(Timestamp time, Tid tid);

    void flush();

private:
    struct Row {
        Timestamp time;
        std::int32_t tid;
        std::int32_t name;
        std::int32_t state_or_flags;
        std::int32_t target = 0;
    };

    [[nodiscard]] std::int32_t intern(std::string_view name);
    void write_compact(Message<FtraceEventBundle>& bundle) const;
    void flush_if_full();

    CpuId cpu_;
    Packets& packets_;
    std::map<std::string, std::int32_t, std::less<>> names_;
    std::vector<Row> switches_;
    std::vector<Row> wakings_;
    std::string events_;  // Those that have no compact form, as fields of the bundle.
};

}  // namespace ringside::pftrace
