// Finds the GPUs and accelerators of this machine in sysfs, without waking any.
#pragma once

#include <string>
#include <vector>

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

// Changes when find_gpus() would give other GPUs or drivers, and costs far less.
[[nodiscard]] std::vector<std::string> fingerprint_gpus(const std::string& root);

}  // namespace ringside
