#include "gpu/poll/nvml.h"

#include <fmt/core.h>

#include <utility>

#include "base/bytes.h"

namespace ringside {
namespace {

// An entry of a list of processes. What follows these two members has changed with the versions.
template <std::size_t more>
struct NvmlProcess {
    unsigned pid;
    unsigned long long bytes;
    std::array<unsigned, more> rest;
};

template <>
struct NvmlProcess<0> {
    unsigned pid;
    unsigned long long bytes;
};

template <std::size_t more>
bool add_processes(NvmlGpu& gpu, const std::string& call, MemoryByProcess& memory) {
    constexpr unsigned long long kLargest = 1ULL << 46U;  // All ones means that it is not known.
    using Process = NvmlProcess<more>;
    const auto processes = gpu.list<Process>([&](unsigned* count, Process* items) {
        return gpu.nvml.call(call.c_str(), gpu.device, count, static_cast<void*>(items));
    });
    for (const Process& process : processes.value_or(std::vector<Process>{})) {
        if (process.bytes < kLargest) {
            memory[static_cast<Pid>(process.pid)] = {static_cast<std::int64_t>(process.bytes)};
        }
    }
    return processes.has_value();
}

}  // namespace

std::optional<std::string> NvmlGpu::name() {
    std::array<char, 96> text{};
    if (!ask("nvmlDeviceGetName", text.data(), unsigned{text.size()})) {
        return std::nullopt;
    }
    return std::string{c_string_in(std::as_bytes(std::span{text}))};
}

// The first version counts what the driver reserves as used, which nvidia-smi does not.
std::optional<NvmlMemory> NvmlGpu::memory() {
    if (const auto newer = get<NvmlMemoryV2>("nvmlDeviceGetMemoryInfo_v2")) {
        return NvmlMemory{newer->total, newer->free, newer->used};
    }
    return last == NvmlStatus::no_permission ? std::nullopt
                                             : get<NvmlMemory>("nvmlDeviceGetMemoryInfo");
}

// A process that both draws and computes is in both lists, with all of its memory in each.
std::optional<MemoryByProcess> NvmlGpu::memory_of_processes() {
    // The first drivers of the 535 series made the entries longer, and kept the call's name.
    const bool has_long_entries = nvml.has("nvmlDeviceGetConfComputeMemSizeInfo") &&
                                  !nvml.has("nvmlDeviceGetRunningProcessDetailList");
    const auto add_newest = has_long_entries ? add_processes<4> : add_processes<2>;
    MemoryByProcess memory;
    bool is_known = false;
    for (const char* kind : {"Graphics", "Compute"}) {
        const std::string call = fmt::format("nvmlDeviceGet{}RunningProcesses", kind);
        is_known |= add_newest(*this, call + "_v3", memory) ||
                    add_processes<2>(*this, call + "_v2", memory) ||
                    add_processes<0>(*this, call, memory);
    }
    return is_known ? std::optional{std::move(memory)} : std::nullopt;
}

std::string explain(NvmlStatus status) {
    switch (status) {
        case NvmlStatus::not_supported:
            return "this GPU or driver does not support it";
        case NvmlStatus::no_permission:
            return "no permission; the user needs access to /dev/nvidia*";
        case NvmlStatus::not_found:
            return "NVML does not find the GPU";
        case NvmlStatus::driver_not_loaded:
            return "NVIDIA's kernel module is not loaded; try `modprobe nvidia`";
        case NvmlStatus::function_missing:
            return "the library is too old; update NVIDIA's driver";
        case NvmlStatus::gpu_lost:
            return "the GPU has fallen off the bus; see dmesg";
        case NvmlStatus::reset_required:
            return "the GPU needs a reset; see dmesg";
        case NvmlStatus::blocked:
            return "the GPU is blocked by the system or a cgroup; give the container the device";
        case NvmlStatus::version_mismatch:
            return "the library and the kernel module differ in version; reboot after an update";
        default:
            return fmt::format("NVML gives error {}; see what nvidia-smi says",
                               std::to_underlying(status));
    }
}

}  // namespace ringside
