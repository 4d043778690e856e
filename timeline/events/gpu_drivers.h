// What sets the kernel's GPU drivers apart. One that is not listed is found out as far as it can
// be.
#pragma once

#include <algorithm>
#include <array>
#include <string_view>

#include "base/text.h"
#include "base/time.h"

namespace ringside {

enum class JobSource : std::uint8_t {
    scheduler,  // The shared scheduler's events give each engine's busy time.
    queues,     // They tell of queues that share engines, so their spans overlap.
    own,        // The driver has events of its own.
    fences,     // Only its fences tell of its work.
    none,
};

struct GpuDriver {
    std::string_view name;  // As in fdinfo.
    JobSource jobs;
    std::string_view interrupts{};  // The names of those that come when a job ends.
    std::string_view rings{};       // How the names of its scheduler's rings start.
    std::string_view aliases{};     // Its names in sysfs.
    bool fdinfo_wakes = false;
    // The least time between polls, where each takes a lock that the workload needs.
    Duration poll_period{};
    // It sleeps between any two jobs, and its files count on and never wake it.
    bool naps = false;
};

inline constexpr std::array kGpuDrivers{
    GpuDriver{.name = "amdgpu",
              .jobs = JobSource::scheduler,
              .interrupts = "amdgpu",
              .poll_period = 250ms},
    GpuDriver{"i915", JobSource::own, "i915"},
    GpuDriver{"xe", JobSource::queues, "xe", "rcs bcs vcs vecs ccs gsccs", "", true, 100ms},
    GpuDriver{"nvidia", JobSource::none, "nvidia"},
    // Only Vulkan goes through its schedulers, of which each channel has its own.
    GpuDriver{"nouveau", JobSource::fences, "nvkm", "nouveau_sched"},
    GpuDriver{"radeon", JobSource::fences, "radeon"},
    GpuDriver{"msm", JobSource::scheduler, "gpu-irq", "", "adreno msm_dpu msm_mdp mdp4 msm-mdss"},
    GpuDriver{"v3d", JobSource::scheduler, "v3d v3d_core0 v3d_hub", "v3d_"},
    GpuDriver{"panfrost", JobSource::queues, "panfrost-job", "pan_js"},
    GpuDriver{"panthor", JobSource::queues, "panthor-job", "panthor-queue"},
    GpuDriver{"powervr", JobSource::queues, "", "geometry fragment"},
    GpuDriver{"lima", JobSource::scheduler},
    GpuDriver{"etnaviv", JobSource::scheduler},
    GpuDriver{"virtio_gpu", JobSource::own, "", "", "virtio-pci virtio-mmio"},
    GpuDriver{"vmwgfx", JobSource::fences},
    GpuDriver{"vc4", JobSource::fences, "", "", "vc4-drm"},
    GpuDriver{"vgem", JobSource::fences},
    GpuDriver{"amdxdna", JobSource::queues, "", "amdxdna_js", "amdxdna_accel_driver"},
    GpuDriver{.name = "intel_vpu", .jobs = JobSource::none, .poll_period = 1s, .naps = true},
};

[[nodiscard]] inline bool is_interrupt_of_gpu(std::string_view name) {
    return std::ranges::any_of(kGpuDrivers, [name](const GpuDriver& driver) {
        return is_listed(name, driver.interrupts);
    });
}

// Null for one that is not listed.
[[nodiscard]] inline const GpuDriver* find_driver(std::string_view name) {
    const auto* found = std::ranges::find_if(kGpuDrivers, [name](const GpuDriver& driver) {
        return driver.name == name || is_listed(name, driver.aliases);
    });
    return found == kGpuDrivers.end() ? nullptr : found;
}

}  // namespace ringside
