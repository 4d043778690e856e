// Finds the GPUs and accelerators of this machine in sysfs, without waking any.
#pragma once

#include <string>
#include <vector>

#include "base/system/kept_file.h"
#include "timeline/events/gpu_drivers.h"
#include "timeline/events/gpu_events.h"

namespace ringside {

struct GpuDevice {
    GpuFound identity;
    JobSource jobs = JobSource::none;
    std::string folder{};              // Of the device, in sysfs. Empty if only NVML knows it.
    std::string card_folder{};         // Of its primary node.
    std::vector<std::string> nodes{};  // Their names in /dev/dri or /dev/accel.
    bool is_passed_through = false;
    std::optional<unsigned> nvml_index{};  // If NVML found it.
};

// `root` is empty, or a folder that stands for / in tests.
[[nodiscard]] std::vector<GpuDevice> find_gpus(const std::string& root = "");

// Tells when find_gpus() would give other GPUs or drivers, or KVM has been loaded, for far less.
class DriverChanges {
public:
    explicit DriverChanges(std::string root) : root_(std::move(root)) {}

    // Since the last call. At the first, they have.
    [[nodiscard]] bool have_come();

private:
    std::string root_;
    ChangeCount uevents_ = ChangeCount::of_devices(root_);
    std::vector<std::string> entries_;
};

}  // namespace ringside
