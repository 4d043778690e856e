// Builds three Vulkan compute pipelines, and prints the times before and after each.
#define VK_NO_PROTOTYPES
#include <dlfcn.h>
#include <vulkan/vulkan.h>

#include <array>
#include <chrono>
#include <iostream>

namespace {

using namespace std::chrono_literals;

// SPIR-V for a compute shader that does nothing, one instruction to a line.
// clang-format off
constexpr auto kEmptyShader = std::to_array<std::uint32_t>({
    0x07230203, 0x10000, 0, 5, 0,   // The header.
    0x20011, 1,                     // OpCapability Shader
    0x3000e, 0, 1,                  // OpMemoryModel Logical GLSL450
    0x5000f, 5, 1, 0x6e69616d, 0,   // OpEntryPoint GLCompute %1 "main"
    0x60010, 1, 17, 1, 1, 1,        // OpExecutionMode %1 LocalSize 1 1 1
    0x20013, 2,                     // %2 = OpTypeVoid
    0x30021, 3, 2,                  // %3 = OpTypeFunction %2
    0x50036, 2, 1, 0, 3,            // %1 = OpFunction %2 None %3
    0x200f8, 4,                     // %4 = OpLabel
    0x100fd,                        // OpReturn
    0x10038,                        // OpFunctionEnd
});
// clang-format on

void* library = nullptr;

#define VULKAN(name) reinterpret_cast<PFN_##name>(dlsym(library, #name))

template <class Info>
Info info_of(VkStructureType type) {
    Info info{};
    info.sType = type;
    return info;
}

VkDevice open_device() {
    const auto about = info_of<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    VkInstance instance = nullptr;
    VkPhysicalDevice gpu = nullptr;
    std::uint32_t count = 1;
    if (VULKAN(vkCreateInstance)(&about, nullptr, &instance) != VK_SUCCESS ||
        VULKAN(vkEnumeratePhysicalDevices)(instance, &count, &gpu) < 0 || count == 0) {
        return nullptr;
    }
    const float priority = 1;
    auto queue = info_of<VkDeviceQueueCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO);
    queue.queueCount = 1;
    queue.pQueuePriorities = &priority;
    auto info = info_of<VkDeviceCreateInfo>(VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO);
    info.queueCreateInfoCount = 1;
    info.pQueueCreateInfos = &queue;
    VkDevice device = nullptr;
    VULKAN(vkCreateDevice)(gpu, &info, nullptr, &device);
    return device;
}

VkComputePipelineCreateInfo describe_pipeline(VkDevice device) {
    auto info =
        info_of<VkComputePipelineCreateInfo>(VK_STRUCTURE_TYPE_COMPUTE_PIPELINE_CREATE_INFO);
    info.stage.sType = VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO;
    info.stage.stage = VK_SHADER_STAGE_COMPUTE_BIT;
    info.stage.pName = "main";
    auto shader = info_of<VkShaderModuleCreateInfo>(VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO);
    shader.codeSize = sizeof kEmptyShader;
    shader.pCode = kEmptyShader.data();
    VULKAN(vkCreateShaderModule)(device, &shader, nullptr, &info.stage.module);
    const auto layout =
        info_of<VkPipelineLayoutCreateInfo>(VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO);
    VULKAN(vkCreatePipelineLayout)(device, &layout, nullptr, &info.layout);
    return info;
}

}  // namespace

int main() {
    library = dlopen("libvulkan.so.1", RTLD_NOW);
    VkDevice device = library == nullptr ? nullptr : open_device();
    if (device == nullptr) {
        return 2;
    }
    const VkComputePipelineCreateInfo info = describe_pipeline(device);
    const auto now = [] { return std::chrono::steady_clock::now().time_since_epoch() / 1ns; };
    for (int count = 0; count < 3; ++count) {
        VkPipeline pipeline{};
        std::cout << now() << ' ';
        if (VULKAN(vkCreateComputePipelines)(device, {}, 1, &info, nullptr, &pipeline) !=
            VK_SUCCESS) {
            return 1;
        }
        std::cout << now() << '\n';
    }
    return 0;
}
