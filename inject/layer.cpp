// The Vulkan layer. It notes the moment of each present and the time that pipelines take to build,
// and passes every call on unchanged.
#include <vulkan/vk_layer.h>

#include <bit>
#include <new>
#include <tuple>
#include <utility>

#include "inject/wire_writer.h"

namespace ringside {
namespace {

// Headers before 1.3.246 lack this function's type.
using CreateShaders = VkResult(VKAPI_PTR*)(VkDevice, std::uint32_t, const void*,
                                           const VkAllocationCallbacks*, void*);

// The functions that compile shaders, and their types in the same order.
constexpr std::array kBuilderNames{"vkCreateGraphicsPipelines", "vkCreateComputePipelines",
                                   "vkCreateRayTracingPipelinesKHR",
                                   "vkCreateRayTracingPipelinesNV", "vkCreateShadersEXT"};
using BuilderTypes = std::tuple<PFN_vkCreateGraphicsPipelines, PFN_vkCreateComputePipelines,
                                PFN_vkCreateRayTracingPipelinesKHR,
                                PFN_vkCreateRayTracingPipelinesNV, CreateShaders>;

// Notes on instances, devices and swapchains. They are never freed, only used again, so a present
// can look one up without a lock.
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
    std::array<PFN_vkVoidFunction, kBuilderNames.size()> builders{};
    VkInstance instance = nullptr;
    std::atomic<std::uint64_t> surface = 0;  // It outlasts a swapchain, which each resize replaces.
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

constinit WireWriter layer_wire;
constinit LayerTable dispatchers;
constinit LayerTable swapchains;

// A device and its queues, or an instance and its physical devices, start with the same pointer.
std::uint64_t key_of(const void* handle) {
    return *static_cast<const std::uintptr_t*>(handle);
}

template <class Handle>
std::uint64_t number_of(Handle handle) {
    return std::bit_cast<std::uint64_t>(handle);
}

// The loader's list of the layers below, which each layer must move on by one.
template <class Link>
Link* find_link(const void* chain, VkStructureType type) {
    const auto* link = static_cast<const Link*>(chain);
    while (link != nullptr && (link->sType != type || link->function != VK_LAYER_LINK_INFO)) {
        link = static_cast<const Link*>(link->pNext);
    }
    return const_cast<Link*>(link);
}

template <class Function>
void keep(Function& place, PFN_vkVoidFunction function) {
    place = reinterpret_cast<Function>(function);
}

VkResult create_instance(const VkInstanceCreateInfo* info, const VkAllocationCallbacks* allocator,
                         VkInstance* instance) {
    auto* link = find_link<VkLayerInstanceCreateInfo>(
        info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
    if (link == nullptr) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    const PFN_vkGetInstanceProcAddr next = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
    link->u.pLayerInfo = link->u.pLayerInfo->pNext;
    const VkResult result = reinterpret_cast<PFN_vkCreateInstance>(
        next(nullptr, "vkCreateInstance"))(info, allocator, instance);
    LayerEntry* entry = result == VK_SUCCESS ? dispatchers.add(key_of(*instance)) : nullptr;
    if (entry == nullptr) {
        return result == VK_SUCCESS ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
    }
    entry->instance_function = next;
    entry->instance = *instance;
    keep(entry->destroy_instance, next(*instance, "vkDestroyInstance"));
    layer_wire.attach();
    return result;
}

void destroy_instance(VkInstance instance, const VkAllocationCallbacks* allocator) {
    if (const LayerEntry* entry =
            instance == nullptr ? nullptr : dispatchers.find(key_of(instance))) {
        const PFN_vkDestroyInstance next = entry->destroy_instance;
        dispatchers.remove(key_of(instance));
        next(instance, allocator);
    }
}

VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo* info,
                       const VkAllocationCallbacks* allocator, VkDevice* device) {
    auto* link = find_link<VkLayerDeviceCreateInfo>(info->pNext,
                                                    VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
    const LayerEntry* owner = dispatchers.find(key_of(gpu));
    if (link == nullptr || owner == nullptr) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    const VkLayerDeviceLink below = *link->u.pLayerInfo;
    link->u.pLayerInfo = below.pNext;
    const VkResult result = reinterpret_cast<PFN_vkCreateDevice>(below.pfnNextGetInstanceProcAddr(
        owner->instance, "vkCreateDevice"))(gpu, info, allocator, device);
    LayerEntry* entry = result == VK_SUCCESS ? dispatchers.add(key_of(*device)) : nullptr;
    if (entry == nullptr) {
        return result == VK_SUCCESS ? VK_ERROR_OUT_OF_HOST_MEMORY : result;
    }
    const PFN_vkGetDeviceProcAddr next = below.pfnNextGetDeviceProcAddr;
    entry->device_function = next;
    keep(entry->destroy_device, next(*device, "vkDestroyDevice"));
    keep(entry->create_swapchain, next(*device, "vkCreateSwapchainKHR"));
    keep(entry->destroy_swapchain, next(*device, "vkDestroySwapchainKHR"));
    keep(entry->present, next(*device, "vkQueuePresentKHR"));
    for (std::size_t builder = 0; builder < kBuilderNames.size(); ++builder) {
        entry->builders[builder] = next(*device, kBuilderNames[builder]);
    }
    return result;
}

void destroy_device(VkDevice device, const VkAllocationCallbacks* allocator) {
    if (device != nullptr) {
        const PFN_vkDestroyDevice next = dispatchers.find(key_of(device))->destroy_device;
        dispatchers.remove(key_of(device));
        next(device, allocator);
    }
}

VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR* info,
                          const VkAllocationCallbacks* allocator, VkSwapchainKHR* swapchain) {
    const VkResult result =
        dispatchers.find(key_of(device))->create_swapchain(device, info, allocator, swapchain);
    if (LayerEntry* entry =
            result == VK_SUCCESS ? swapchains.add(number_of(*swapchain)) : nullptr) {
        entry->surface = number_of(info->surface);
        layer_wire.tell(WireEvent::surface_created, WireSource::layer);
    }
    return result;
}

void destroy_swapchain(VkDevice device, VkSwapchainKHR swapchain,
                       const VkAllocationCallbacks* allocator) {
    if (const LayerEntry* entry =
            number_of(swapchain) == 0 ? nullptr : swapchains.find(number_of(swapchain))) {
        const std::uint64_t surface = entry->surface;
        swapchains.remove(number_of(swapchain));
        if (!swapchains.has_surface(surface)) {
            layer_wire.tell(WireEvent::surface_destroyed, WireSource::layer);
        }
    }
    dispatchers.find(key_of(device))->destroy_swapchain(device, swapchain, allocator);
}

VkResult queue_present(VkQueue queue, const VkPresentInfoKHR* info) {
    for (std::uint32_t index = 0; index < info->swapchainCount; ++index) {
        const LayerEntry* swapchain = swapchains.find(number_of(info->pSwapchains[index]));
        layer_wire.present(WireSource::layer, swapchain != nullptr ? swapchain->surface.load() : 0);
    }
    return dispatchers.find(key_of(queue))->present(queue, info);
}

template <std::size_t builder, class Function = std::tuple_element_t<builder, BuilderTypes>>
struct TimedBuilder;

template <std::size_t builder, class... Arguments>
struct TimedBuilder<builder, VkResult(VKAPI_PTR*)(VkDevice, Arguments...)> {
    static VkResult call(VkDevice device, Arguments... arguments) {
        const auto next =
            reinterpret_cast<decltype(&call)>(dispatchers.find(key_of(device))->builders[builder]);
        const std::int64_t start = WireWriter::now();
        const VkResult result = next(device, arguments...);
        layer_wire.tell(WireEvent::pipeline_build, WireSource::layer, start);
        return result;
    }
};

template <class Function>
PFN_vkVoidFunction if_named(const char* name, const char* wanted, Function function,
                            PFN_vkVoidFunction otherwise) {
    return std::strcmp(name, wanted) == 0 ? reinterpret_cast<PFN_vkVoidFunction>(function)
                                          : otherwise;
}

template <std::size_t... builders>
PFN_vkVoidFunction if_builder(const char* name, PFN_vkVoidFunction otherwise,
                              std::index_sequence<builders...> /*all*/) {
    ((otherwise = if_named(name, kBuilderNames[builders], TimedBuilder<builders>::call, otherwise)),
     ...);
    return otherwise;
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name);

// A function that the layers below lack stays lacking.
PFN_vkVoidFunction hook_for_device(const char* name, PFN_vkVoidFunction next) {
    if (next == nullptr) {
        return next;
    }
    next = if_named(name, "vkGetDeviceProcAddr", device_function, next);
    next = if_named(name, "vkDestroyDevice", destroy_device, next);
    next = if_named(name, "vkCreateSwapchainKHR", create_swapchain, next);
    next = if_named(name, "vkDestroySwapchainKHR", destroy_swapchain, next);
    next = if_builder(name, next, std::make_index_sequence<kBuilderNames.size()>{});
    return if_named(name, "vkQueuePresentKHR", queue_present, next);
}

PFN_vkVoidFunction device_function(VkDevice device, const char* name) {
    const LayerEntry* entry = device == nullptr ? nullptr : dispatchers.find(key_of(device));
    return entry == nullptr ? nullptr : hook_for_device(name, entry->device_function(device, name));
}

PFN_vkVoidFunction instance_function(VkInstance instance, const char* name) {
    PFN_vkVoidFunction own = if_named(name, "vkGetInstanceProcAddr", instance_function, nullptr);
    own = if_named(name, "vkCreateInstance", create_instance, own);
    own = if_named(name, "vkDestroyInstance", destroy_instance, own);
    own = if_named(name, "vkCreateDevice", create_device, own);
    const LayerEntry* entry =
        own != nullptr || instance == nullptr ? nullptr : dispatchers.find(key_of(instance));
    return entry == nullptr ? own : hook_for_device(name, entry->instance_function(instance, name));
}

}  // namespace
}  // namespace ringside

// NOLINTNEXTLINE(readability-identifier-naming,readability-inconsistent-*)
extern "C" [[gnu::visibility("default")]] VkResult vkNegotiateLoaderLayerInterfaceVersion(
    VkNegotiateLayerInterface* version) {
    if (version->loaderLayerInterfaceVersion < 2) {
        return VK_ERROR_INITIALIZATION_FAILED;
    }
    version->loaderLayerInterfaceVersion = 2;
    version->pfnGetInstanceProcAddr = ringside::instance_function;
    version->pfnGetDeviceProcAddr = ringside::device_function;
    version->pfnGetPhysicalDeviceProcAddr = nullptr;
    return VK_SUCCESS;
}
