#include "gpu/discovery.h"

#include <xf86drm.h>

#include <algorithm>
#include <array>

#include "base/files.h"
#include "base/owned.h"

namespace ringside {
namespace {

// These have render nodes but do not use the kernel's shared GPU scheduler.
constexpr std::array<std::string_view, 9> kWithoutScheduler{
    "i915", "nvidia", "radeon", "vgem", "vkms", "virtio_gpu", "virtio-pci", "vmwgfx", "vc4-drm"};

void free_device(drmDevice* device) {
    drmFreeDevice(&device);
}

bool has_node(const drmDevice& device, int kind) {
    return (static_cast<unsigned>(device.available_nodes) & (1U << static_cast<unsigned>(kind))) !=
           0;
}

// Opening the node can wake the GPU, so this is the last resort.
std::string ask_driver_name(const std::string& node) {
    const auto fd = open_file(node, O_RDONLY);
    const Owned<drmVersion, drmFreeVersion> version{fd ? drmGetVersion(fd->get()) : nullptr};
    return version && version->name != nullptr ? version->name : "";
}

GpuFound describe(const drmDevice& device) {
    const std::string node = device.nodes[DRM_NODE_RENDER];
    const std::string sysfs = "/sys/class/drm" + node.substr(node.rfind('/')) + "/device";
    GpuFound gpu;
    if (device.bustype == DRM_BUS_PCI) {
        const drmPciBusInfo& bus = *device.businfo.pci;
        gpu.device = fmt::format("{:04x}:{:02x}:{:02x}.{}", bus.domain, bus.bus, bus.dev, bus.func);
    } else {
        gpu.device = link_target_name(sysfs).value_or(node);
    }
    const auto bound_driver = link_target_name(sysfs + "/driver");
    gpu.driver = bound_driver ? *bound_driver : ask_driver_name(node);
    gpu.has_job_events = std::ranges::count(kWithoutScheduler, gpu.driver) == 0;
    return gpu;
}

}  // namespace

std::vector<GpuFound> find_gpus() {
    // With no flags, libdrm reads sysfs alone and leaves the PCI configuration space untouched.
    std::array<drmDevice*, 256> devices{};
    const int count = drmGetDevices2(0, devices.data(), static_cast<int>(devices.size()));
    std::vector<GpuFound> gpus;
    for (drmDevice* found :
         std::span{devices}.first(static_cast<std::size_t>(std::max(count, 0)))) {
        // A device with no render node only drives a display.
        const Owned<drmDevice, free_device> device{found};
        if (has_node(*device, DRM_NODE_RENDER)) {
            gpus.push_back(describe(*device));
        }
    }
    std::ranges::sort(gpus, {}, &GpuFound::device);
    return gpus;
}

}  // namespace ringside
