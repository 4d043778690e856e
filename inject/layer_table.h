// What the layer knows of each Vulkan object.
#pragma once

#include <new>

#include "inject/vulkan_painter.h"

namespace ringside {

// The functions that compile shaders.
constexpr std::array kBuilderNames{"vkCreateGraphicsPipelines", "vkCreateComputePipelines",
                                   "vkCreateRayTracingPipelinesKHR",
                                   "vkCreateRayTracingPipelinesNV", "vkCreateShadersEXT"};

// Notes on instances, devices, queues and swapchains. They are never freed, only used again, so a
// present can look one up without a lock.
//
// The next layer's functions are looked up as their object is created. Asked later, loaders before
// 1.3.251 give the lowest layer the top of the chain.
struct LayerEntry {
    std::atomic<std::uint64_t> key;  // Zero if it is free.
    LayerEntry* next = nullptr;
    PFN_vkGetInstanceProcAddr instance_function = nullptr;
    PFN_vkGetDeviceProcAddr device_function = nullptr;
    PFN_vkDestroyInstance destroy_instance = nullptr;
    PFN_vkDestroyDevice destroy_device = nullptr;
    PFN_vkCreateSwapchainKHR create_swapchain = nullptr;
    PFN_vkDestroySwapchainKHR destroy_swapchain = nullptr;
    PFN_vkQueuePresentKHR present = nullptr;
    PFN_vkGetDeviceQueue get_queue = nullptr;
    PFN_vkGetDeviceQueue2 get_queue_2 = nullptr;
    std::array<PFN_vkVoidFunction, kBuilderNames.size()> builders{};
    PFN_vkGetPhysicalDeviceProperties properties_of = nullptr;
    VkInstance instance = nullptr;
    std::atomic<std::uint64_t> surface = 0;  // It outlasts a swapchain, which each resize replaces.

    // For drawing the HUD. An instance has the first three, and a device the next three.
    PFN_vkGetPhysicalDeviceMemoryProperties memory_of = nullptr;
    PFN_vkGetPhysicalDeviceQueueFamilyProperties families_of = nullptr;
    PFN_vkGetPhysicalDeviceSurfaceCapabilitiesKHR capabilities_of = nullptr;
    VkPhysicalDevice gpu = nullptr;
    std::uint32_t drawing_families = 0;  // A bit for each.
    VulkanDevice device{};
    std::uint32_t family = 0;          // Of a queue.
    VulkanPainter* painter = nullptr;  // Of a swapchain.
};

class LayerTable {
public:
    [[nodiscard]] LayerEntry* find(std::uint64_t key) const {
        LayerEntry* entry = first_;
        while (entry != nullptr && entry->key != key) {
            entry = entry->next;
        }
        return entry;
    }

    [[nodiscard]] bool has_surface(std::uint64_t surface) const {
        const LayerEntry* entry = first_;
        while (entry != nullptr && (entry->key == 0 || entry->surface != surface)) {
            entry = entry->next;
        }
        return entry != nullptr;
    }

    // Null if there is no memory.
    LayerEntry* add(std::uint64_t key) {
        for (LayerEntry* entry = first_; entry != nullptr; entry = entry->next) {
            if (std::uint64_t free = 0; entry->key.compare_exchange_strong(free, key)) {
                return entry;
            }
        }
        void* memory = std::malloc(sizeof(LayerEntry));
        auto* entry = memory == nullptr ? nullptr : new (memory) LayerEntry{key, first_};
        while (entry != nullptr && !first_.compare_exchange_weak(entry->next, entry)) {
        }
        return entry;
    }

    void remove(std::uint64_t key) const {
        if (LayerEntry* entry = find(key)) {
            entry->key = 0;
        }
    }

private:
    std::atomic<LayerEntry*> first_ = nullptr;
};

}  // namespace ringside
