// The Vulkan objects with which the HUD's picture is drawn into one swapchain's images.
// Each is made by `make`, which can fail halfway, and is ended by `destroy` in any case.
#pragma once

#include <array>
#include <cstdint>

#include "inject/vulkan_calls.h"

namespace ringside {

// As picture.frag has it.
struct PicturePlace {
    enum class Encoding : std::int32_t { as_it_is, linear, sc_rgb, pq };

    VkRect2D area;
    Encoding encoding;
};

// One that the CPU can read and write.
struct MappedBuffer {
    VkBuffer handle{};
    VkDeviceMemory memory{};
    void* bytes = nullptr;
    VkDeviceSize size = 0;

    // Memory with the `preferred` properties is tried first.
    [[nodiscard]] bool make(const VulkanDevice& device, VkDeviceSize wanted,
                            VkBufferUsageFlags usage, VkMemoryPropertyFlags preferred);
    void destroy(const VulkanDevice& device);
};

// What all of a swapchain's images share.
struct SwapchainKit {
    static constexpr std::uint32_t kMostImages = 16;

    VkFormat format{};
    VkExtent2D extent{};
    VkRenderPass pass{};
    VkDescriptorSetLayout set_layout{};
    VkDescriptorPool sets{};
    VkPipelineLayout layout{};
    VkPipeline pipeline{};

    [[nodiscard]] bool make(const VulkanDevice& device);
    void destroy(const VulkanDevice& device) const;
};

// Each image has a copy of the picture, so that none is changed while the GPU reads it.
struct ImageKit {
    VkImage image{};
    VkImageView view{};
    VkFramebuffer framebuffer{};
    VkDescriptorSet set{};
    VkSemaphore drawn{};
    VkFence fence{};
    bool is_in_flight = false;
    VkCommandPool pool{};
    std::uint32_t family = 0;  // Of the queues that the pool is for.
    VkCommandBuffer commands = nullptr;
    MappedBuffer picture{};
    std::uint32_t picture_number = 0;

    [[nodiscard]] bool make(const VulkanDevice& device, const SwapchainKit& shared);
    [[nodiscard]] bool make_commands_for(const VulkanDevice& device, std::uint32_t queue_family);
    [[nodiscard]] bool make_room_for(const VulkanDevice& device, VkDeviceSize bytes);
    // Until the GPU has finished with it.
    [[nodiscard]] bool wait(const VulkanDevice& device);
    void destroy(const VulkanDevice& device);
};

}  // namespace ringside
