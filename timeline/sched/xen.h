// Xen's domains on the physical CPUs. Each vCPU is kept as a thread that has no id.
// It has CPUs, run states and delays of its own, so nothing that follows this kernel meets a vCPU.
#pragma once

#include <map>

#include "timeline/owners/census.h"
#include "timeline/sched/guest_exits.h"
#include "timeline/sched/run_states.h"
#include "timeline/store/cpus.h"
#include "timeline/store/health.h"

namespace ringside {

class XenAccounting {
public:
    struct Parts {
        const TimeWindow& window;
        ThreadTable& threads;
        DomainTable& domains;
        Health& health;
        LimitsReached& limits;
        Ledger& ledger;
        NameTable& names;
        Triggers& triggers;
        Census& census;
        StateObservers& observers;
    };

    XenAccounting(Parts parts, HistoryShape shape) : parts_(parts), tracks_(parts.window, shape) {}

    void apply(const XenDomainNamed& event);
    void apply(const XenDomainEnded& event);
    void apply(const XenRunstate& event);
    void apply(const XenGuestEdge& event);
    void apply(const XenLoss& event);
    void apply(const XenVcpuReading& event);
    void apply(const XenCpuReading& event);

    [[nodiscard]] bool is_present() const { return is_present_; }
    [[nodiscard]] bool is_traced() const { return !cpus_.empty(); }
    [[nodiscard]] const std::map<std::int32_t, std::string>& names() const { return names_; }
    [[nodiscard]] const CpuTable& cpus() const { return tracks_; }
    [[nodiscard]] const Occupancy& occupancy() const { return occupancy_; }

    // Under Xen, this kernel's CPUs are only one domain's vCPUs, and are not listed.
    [[nodiscard]] bool runs_on_listed_cpus(const Thread& thread) const {
        return !is_present_ || thread.host == Host::xen;
    }

    // Call it after the scheduler's, whose spans it takes off their CPUs.
    void append_open_spans(std::vector<OpenSpan>& spans) const;
    void forget_folded_threads();

private:
    struct PhysicalCpu {
        Timestamp since = kTimeZero;
        std::optional<Charge> charge{};  // Empty while it is not known.
        ThreadIndex thread = kNoThread;
    };

    DomainIndex domain_of(std::int32_t id);
    ThreadIndex thread_of(XenVcpu vcpu);
    void change_cpu(const XenRunstate& event, ThreadIndex index);
    void change_vcpu(const XenRunstate& event, ThreadIndex index);
    void charge_until(CpuId id, PhysicalCpu& cpu, Timestamp time);

    Parts parts_;
    CpuTable tracks_;
    Occupancy occupancy_{parts_.threads};
    Delays delays_{{parts_.window, parts_.threads, parts_.domains, occupancy_, parts_.ledger,
                    parts_.triggers, nullptr}};
    RunStates states_{{parts_.threads, parts_.ledger, delays_, parts_.observers, nullptr}};
    GuestExits exits_{parts_.window, parts_.threads, parts_.ledger, parts_.names};
    std::map<std::int32_t, std::string> names_;
    std::map<XenVcpu, ThreadIndex> vcpus_;
    std::map<CpuId, PhysicalCpu> cpus_;
    std::size_t vcpus_made_ = 0;
    bool is_present_ = false;
};

}  // namespace ringside
