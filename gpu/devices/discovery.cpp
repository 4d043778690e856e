#include "gpu/devices/discovery.h"

#include <xf86drm.h>

#include <algorithm>
#include <map>

#include "base/owned.h"
#include "base/system/files.h"
#include "gpu/devices/marketing_name.h"

namespace ringside {
namespace {

constexpr std::string_view kPassThroughDrivers = "vfio-pci pciback";

using Properties = std::map<std::string, std::string, std::less<>>;

Properties read_uevent(const std::string& folder) {
    Properties properties;
    const std::string text = read_file(folder + "/uevent").value_or("");
    for (const std::string_view line : split(text, '\n')) {
        const auto [key, value] = split_once(line, '=');
        properties.emplace(key, trim(value));
    }
    return properties;
}

// Only for a device with no driver in sysfs, which is virtual and so has nothing to wake.
std::string ask_driver_name(const std::string& node) {
    const auto fd = open_file(node, O_RDONLY);
    const Owned<drmVersion, drmFreeVersion> version{fd ? drmGetVersion(fd->get()) : nullptr};
    return version && version->name != nullptr ? version->name : "";
}

GpuDevice describe(const std::string& folder) {
    Properties properties = read_uevent(folder);
    GpuDevice gpu{.identity = {properties["PCI_SLOT_NAME"]}, .folder = folder};
    if (gpu.identity.device.empty()) {
        gpu.identity.device = link_target_name(folder).value_or("");
    }
    gpu.identity.driver = properties["DRIVER"];
    return gpu;
}

std::vector<GpuDevice> find_drm_devices(const std::string& root) {
    std::vector<GpuDevice> devices;
    for (const std::string& node : entries_of(root + "/sys/class/drm")) {
        const bool is_card = node.starts_with("card") && !node.contains('-');
        if (!is_card && !node.starts_with("renderD")) {
            continue;
        }
        const std::string node_folder = fmt::format("{}/sys/class/drm/{}", root, node);
        GpuDevice found = describe(node_folder + "/device");
        found.identity.device = found.identity.device.empty() ? node : found.identity.device;
        auto device = std::ranges::find(devices, found.identity.device, [](const GpuDevice& known) {
            return known.identity.device;
        });
        device = device == devices.end() ? devices.insert(device, std::move(found)) : device;
        device->nodes.push_back(node);
        if (is_card) {
            device->identity.card = node;
            device->card_folder = node_folder;
        }
    }
    // Any other device with no render node only drives a display.
    std::erase_if(devices, [](const GpuDevice& device) {
        return !device.nodes.back().starts_with("renderD") &&
               find_driver(device.identity.driver) == nullptr;
    });
    // An Instinct has one of these for each partition that it could be given.
    std::erase_if(devices, [](const GpuDevice& device) {
        return device.identity.device.starts_with("amdgpu_xcp");
    });
    return devices;
}

// NPUs and the like, which have one node each.
void add_accelerators(const std::string& root, std::vector<GpuDevice>& gpus) {
    const std::string folder = root + "/sys/class/accel/";
    for (const std::string& node : entries_of(folder, "accel")) {
        GpuDevice& found = gpus.emplace_back(describe(folder + node + "/device"));
        found.identity.device = found.identity.device.empty() ? node : found.identity.device;
        found.nodes.push_back(node);
    }
}

// Those with no DRM node: given to a virtual machine, or run by NVIDIA's driver alone.
void add_other_pci_devices(const std::string& root, std::vector<GpuDevice>& gpus) {
    const std::string bus = root + "/sys/bus/pci/devices/";
    for (const std::string& address : entries_of(bus)) {
        if (!read_line(bus + address + "/class").starts_with("0x03") ||
            std::ranges::count(gpus, address,
                               [](const GpuDevice& gpu) { return gpu.identity.device; }) != 0) {
            continue;
        }
        GpuDevice gpu = describe(bus + address);
        const std::string& driver = gpu.identity.driver;
        gpu.identity.device = address;
        gpu.is_passed_through =
            is_listed(driver, kPassThroughDrivers) || driver.ends_with("vfio_pci");
        if (gpu.is_passed_through || driver == "nvidia") {
            gpus.push_back(std::move(gpu));
        }
    }
}

void classify(GpuDevice& gpu, const std::string& root) {
    std::string& name = gpu.identity.driver;
    const bool is_accelerator = !gpu.nodes.empty() && gpu.nodes.back().starts_with("accel");
    if (name.empty() || name == "faux_driver") {
        const std::string asked = ask_driver_name(
            fmt::format("{}/dev/{}/{}", root, is_accelerator ? "accel" : "dri", gpu.nodes.back()));
        name = asked.empty() ? gpu.identity.device : asked;
    }
    if (const GpuDriver* driver = find_driver(name)) {
        name = driver->name;
        gpu.jobs = driver->jobs;
        gpu.identity.may_own_rings = gpu.jobs == JobSource::scheduler && driver->rings.empty();
    } else if (!gpu.is_passed_through) {
        // The scheduler's module lists its users. One that is built in has no such list.
        const std::string users = root + "/sys/module/gpu_sched/holders";
        const bool is_user = exists(users + "/" + name);
        const JobSource other = is_accelerator ? JobSource::none : JobSource::fences;
        gpu.jobs = is_user ? JobSource::scheduler : other;
        gpu.identity.may_own_rings = is_user || (!is_accelerator && !exists(users));
    }
}

}  // namespace

std::vector<GpuDevice> find_gpus(const std::string& root) {
    std::vector<GpuDevice> gpus = find_drm_devices(root);
    add_accelerators(root, gpus);
    add_other_pci_devices(root, gpus);
    MarketingNames names;
    for (GpuDevice& gpu : gpus) {
        classify(gpu, root);
        Properties properties = read_uevent(gpu.folder);
        const auto [vendor, device] = split_once(properties["PCI_ID"], ':');
        const auto vendor_id = parse_number<std::uint16_t>(vendor, 16);
        const auto device_id = parse_number<std::uint16_t>(device, 16);
        gpu.identity.name = vendor_id && device_id
                                ? names.find({*vendor_id, *device_id,
                                              parse_integer(read_line(gpu.folder + "/revision"))})
                                : properties["OF_COMPATIBLE_0"];
    }
    std::ranges::sort(gpus, {}, [](const GpuDevice& gpu) { return gpu.identity.device; });
    return gpus;
}

bool DriverChanges::have_come() {
    if (!uevents_.has_changed()) {
        return false;
    }
    std::vector<std::string> entries{exists(root_ + "/sys/class/misc/kvm") ? "kvm" : ""};
    for (const char* folder :
         {"class/drm", "class/accel", "bus/pci/drivers/nvidia", "bus/pci/drivers/vfio-pci"}) {
        std::ranges::move(entries_of(fmt::format("{}/sys/{}", root_, folder)),
                          std::back_inserter(entries));
        entries.emplace_back(folder);
    }
    return std::exchange(entries_, entries) != entries;
}

}  // namespace ringside
