// The Vulkan layer. It notes the moment of each present and the time that pipelines take to build,
// and draws the HUD if that is asked for. Otherwise it passes every call on unchanged.
#include <vulkan/vk_layer.h>

#include <bit>
#include <cstdio>
#include <tuple>
#include <utility>

#include "inject/layer_table.h"

namespace ringside {
namespace {

// Headers before 1.3.246 lack this function's type.
using CreateShaders = VkResult(VKAPI_PTR*)(VkDevice, std::uint32_t, const void*,
                                           const VkAllocationCallbacks*, void*);

// In the order of kBuilderNames.
using BuilderTypes = std::tuple<PFN_vkCreateGraphicsPipelines, PFN_vkCreateComputePipelines,
                                PFN_vkCreateRayTracingPipelinesKHR,
                                PFN_vkCreateRayTracingPipelinesNV, CreateShaders>;

constinit WireWriter layer_wire;
constinit LayerTable dispatchers;
constinit LayerTable swapchains;
constinit LayerTable queues;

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
Link* find_link(const void* chain, VkStructureType type,
                VkLayerFunction part = VK_LAYER_LINK_INFO) {
    const auto* link = static_cast<const Link*>(chain);
    while (link != nullptr && (link->sType != type || link->function != part)) {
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
    keep(entry->properties_of, next(*instance, "vkGetPhysicalDeviceProperties"));
    keep(entry->memory_of, next(*instance, "vkGetPhysicalDeviceMemoryProperties"));
    keep(entry->families_of, next(*instance, "vkGetPhysicalDeviceQueueFamilyProperties"));
    keep(entry->capabilities_of, next(*instance, "vkGetPhysicalDeviceSurfaceCapabilitiesKHR"));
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

void prepare_to_draw(LayerEntry& entry, const LayerEntry& instance,
                     const VkDeviceCreateInfo& info) {
    const auto* loader = find_link<VkLayerDeviceCreateInfo>(
        info.pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO, VK_LOADER_DATA_CALLBACK);
    if (loader == nullptr || layer_wire.easel() == nullptr) {
        return;
    }
    entry.device.set_loader_data = loader->u.pfnSetDeviceLoaderData;
    entry.device.load(entry.device_function);
    instance.memory_of(entry.gpu, &entry.device.memory);

    std::array<VkQueueFamilyProperties, 32> families{};
    std::uint32_t count = 0;
    instance.families_of(entry.gpu, &count, nullptr);
    count = std::min<std::uint32_t>(count, families.size());
    instance.families_of(entry.gpu, &count, families.data());
    entry.drawing_families = 0;
    for (std::uint32_t family = 0; family < count; ++family) {
        const bool can_draw = (families[family].queueFlags & VK_QUEUE_GRAPHICS_BIT) != 0;
        entry.drawing_families |= can_draw ? 1U << family : 0;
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
    keep(entry->get_queue, next(*device, "vkGetDeviceQueue"));
    keep(entry->get_queue_2, next(*device, "vkGetDeviceQueue2"));
    entry->gpu = gpu;
    entry->device = {*device};
    prepare_to_draw(*entry, *owner, *info);
    return result;
}

void destroy_device(VkDevice device, const VkAllocationCallbacks* allocator) {
    if (device != nullptr) {
        const PFN_vkDestroyDevice next = dispatchers.find(key_of(device))->destroy_device;
        dispatchers.remove(key_of(device));
        next(device, allocator);
    }
}

// A later device's queue can have the same address, and is then noted over it.
void note_queue(VkQueue queue, std::uint32_t family) {
    if (queue == nullptr || layer_wire.easel() == nullptr) {
        return;
    }
    const auto key = reinterpret_cast<std::uintptr_t>(queue);
    LayerEntry* entry = queues.find(key);
    if (entry = entry != nullptr ? entry : queues.add(key); entry != nullptr) {
        entry->family = family;
    }
}

void get_queue(VkDevice device, std::uint32_t family, std::uint32_t index, VkQueue* queue) {
    dispatchers.find(key_of(device))->get_queue(device, family, index, queue);
    note_queue(*queue, family);
}

void get_queue_2(VkDevice device, const VkDeviceQueueInfo2* info, VkQueue* queue) {
    dispatchers.find(key_of(device))->get_queue_2(device, info, queue);
    note_queue(*queue, info->queueFamilyIndex);
}

// Drawing into the images needs the one use, and a screenshot the other.
VkImageUsageFlags usage_for_drawing(const LayerEntry& device,
                                    const VkSwapchainCreateInfoKHR& info) {
    const LayerEntry* instance = dispatchers.find(key_of(device.gpu));
    VkSurfaceCapabilitiesKHR offered{};
    if (instance == nullptr || instance->capabilities_of == nullptr ||
        instance->capabilities_of(device.gpu, info.surface, &offered) != VK_SUCCESS) {
        return 0;
    }
    return offered.supportedUsageFlags &
           (VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT | VK_IMAGE_USAGE_TRANSFER_SRC_BIT);
}

const char* name_of_present_mode(VkPresentModeKHR mode) {
    constexpr std::array kNames{"immediate", "mailbox", "fifo", "fifo_relaxed"};
    const auto position = static_cast<std::size_t>(mode);
    return position < kNames.size() ? kNames[position] : "other";
}

void describe_swapchain(const LayerEntry& device, const VkSwapchainCreateInfoKHR& info) {
    layer_wire.describe(WireSource::layer, WireTrait::present_mode,
                        name_of_present_mode(info.presentMode));
    const LayerEntry* instance = dispatchers.find(key_of(device.gpu));
    if (instance == nullptr || instance->properties_of == nullptr) {
        return;
    }
    VkPhysicalDeviceProperties gpu{};
    instance->properties_of(device.gpu, &gpu);
    layer_wire.describe(WireSource::layer, WireTrait::renderer, gpu.deviceName);
    if (Easel* easel = layer_wire.easel()) {
        easel->lacks_gpu = gpu.deviceType == VK_PHYSICAL_DEVICE_TYPE_CPU ? 1 : 0;
    }

    // NVIDIA divides the bits of its version otherwise than Vulkan does.
    const bool is_nvidia = gpu.vendorID == 0x10de;
    const std::uint32_t version = gpu.driverVersion;
    std::array<char, kLongestWireName> driver{};
    std::snprintf(driver.data(), driver.size(), "Vulkan driver %u.%u.%u", version >> 22U,
                  is_nvidia ? version >> 14U & 0xffU : version >> 12U & 0x3ffU,
                  is_nvidia ? version >> 6U & 0xffU : version & 0xfffU);
    layer_wire.describe(WireSource::layer, WireTrait::driver, driver.data());
}

VkResult create_swapchain(VkDevice device, const VkSwapchainCreateInfoKHR* info,
                          const VkAllocationCallbacks* allocator, VkSwapchainKHR* swapchain) {
    const LayerEntry& owner = *dispatchers.find(key_of(device));
    const bool draws = owner.device.set_loader_data != nullptr;
    VkSwapchainCreateInfoKHR wanted = *info;
    wanted.imageUsage |= draws ? usage_for_drawing(owner, *info) : 0;
    const VkResult result = owner.create_swapchain(device, &wanted, allocator, swapchain);
    if (LayerEntry* entry =
            result == VK_SUCCESS ? swapchains.add(number_of(*swapchain)) : nullptr) {
        entry->surface = number_of(info->surface);
        void* memory = draws ? std::malloc(sizeof(VulkanPainter)) : nullptr;
        entry->painter = memory == nullptr ? nullptr
                                           : new (memory)
                                                 VulkanPainter{owner.device, *swapchain, wanted};
        layer_wire.tell(WireEvent::surface_created, WireSource::layer);
        describe_swapchain(owner, *info);
    }
    return result;
}

void destroy_swapchain(VkDevice device, VkSwapchainKHR swapchain,
                       const VkAllocationCallbacks* allocator) {
    if (const LayerEntry* entry =
            number_of(swapchain) == 0 ? nullptr : swapchains.find(number_of(swapchain))) {
        if (entry->painter != nullptr) {
            entry->painter->~VulkanPainter();
            std::free(entry->painter);
        }
        const std::uint64_t surface = entry->surface;
        swapchains.remove(number_of(swapchain));
        if (!swapchains.has_surface(surface)) {
            layer_wire.tell(WireEvent::surface_destroyed, WireSource::layer);
        }
    }
    dispatchers.find(key_of(device))->destroy_swapchain(device, swapchain, allocator);
}

PresentingQueue describe_queue(const LayerEntry& device, VkQueue queue) {
    const LayerEntry* entry = queues.find(reinterpret_cast<std::uintptr_t>(queue));
    const std::uint32_t family = entry != nullptr ? entry->family : VK_QUEUE_FAMILY_IGNORED;
    return {queue, family, family < 32 && (device.drawing_families >> family & 1U) != 0};
}

// Each drawing waits for the one before, the first for the program, and the present for the last.
VkResult queue_present(VkQueue queue, const VkPresentInfoKHR* info) {
    const LayerEntry& device = *dispatchers.find(key_of(queue));
    VkPresentInfoKHR present = *info;
    VkSemaphore last_drawn{};
    for (std::uint32_t index = 0; index < info->swapchainCount; ++index) {
        const LayerEntry* swapchain = swapchains.find(number_of(info->pSwapchains[index]));
        layer_wire.present(WireSource::layer, swapchain != nullptr ? swapchain->surface.load() : 0);
        Easel* easel = layer_wire.easel();
        if (easel == nullptr || swapchain == nullptr || swapchain->painter == nullptr) {
            continue;
        }
        VkSemaphore drawn = swapchain->painter->paint(
            *easel, describe_queue(device, queue), info->pImageIndices[index],
            {present.pWaitSemaphores, present.waitSemaphoreCount});
        if (drawn != VkSemaphore{}) {
            last_drawn = drawn;
            present.waitSemaphoreCount = 1;
            present.pWaitSemaphores = &last_drawn;
        }
    }
    return device.present(queue, &present);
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
    next = if_named(name, "vkGetDeviceQueue", get_queue, next);
    next = if_named(name, "vkGetDeviceQueue2", get_queue_2, next);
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
