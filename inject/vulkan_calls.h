// The functions of a Vulkan device that the layer calls itself, as the layers below it have them.
#pragma once

#include <vulkan/vk_layer.h>

namespace ringside {

#define RINGSIDE_VULKAN_CALLS(ROW)                        \
    ROW(allocate_commands, vkAllocateCommandBuffers)      \
    ROW(allocate_memory, vkAllocateMemory)                \
    ROW(allocate_sets, vkAllocateDescriptorSets)          \
    ROW(barrier, vkCmdPipelineBarrier)                    \
    ROW(begin_commands, vkBeginCommandBuffer)             \
    ROW(begin_pass, vkCmdBeginRenderPass)                 \
    ROW(bind_memory, vkBindBufferMemory)                  \
    ROW(bind_pipeline, vkCmdBindPipeline)                 \
    ROW(bind_sets, vkCmdBindDescriptorSets)               \
    ROW(copy_to_buffer, vkCmdCopyImageToBuffer)           \
    ROW(create_buffer, vkCreateBuffer)                    \
    ROW(create_command_pool, vkCreateCommandPool)         \
    ROW(create_fence, vkCreateFence)                      \
    ROW(create_framebuffer, vkCreateFramebuffer)          \
    ROW(create_layout, vkCreatePipelineLayout)            \
    ROW(create_pass, vkCreateRenderPass)                  \
    ROW(create_pipelines, vkCreateGraphicsPipelines)      \
    ROW(create_semaphore, vkCreateSemaphore)              \
    ROW(create_set_layout, vkCreateDescriptorSetLayout)   \
    ROW(create_set_pool, vkCreateDescriptorPool)          \
    ROW(create_shader, vkCreateShaderModule)              \
    ROW(create_view, vkCreateImageView)                   \
    ROW(destroy_buffer, vkDestroyBuffer)                  \
    ROW(destroy_command_pool, vkDestroyCommandPool)       \
    ROW(destroy_fence, vkDestroyFence)                    \
    ROW(destroy_framebuffer, vkDestroyFramebuffer)        \
    ROW(destroy_layout, vkDestroyPipelineLayout)          \
    ROW(destroy_pass, vkDestroyRenderPass)                \
    ROW(destroy_pipeline, vkDestroyPipeline)              \
    ROW(destroy_semaphore, vkDestroySemaphore)            \
    ROW(destroy_set_layout, vkDestroyDescriptorSetLayout) \
    ROW(destroy_set_pool, vkDestroyDescriptorPool)        \
    ROW(destroy_shader, vkDestroyShaderModule)            \
    ROW(destroy_view, vkDestroyImageView)                 \
    ROW(draw, vkCmdDraw)                                  \
    ROW(end_commands, vkEndCommandBuffer)                 \
    ROW(end_pass, vkCmdEndRenderPass)                     \
    ROW(free_memory, vkFreeMemory)                        \
    ROW(images_of, vkGetSwapchainImagesKHR)               \
    ROW(map_memory, vkMapMemory)                          \
    ROW(needs_of, vkGetBufferMemoryRequirements)          \
    ROW(push_constants, vkCmdPushConstants)               \
    ROW(reset_fences, vkResetFences)                      \
    ROW(set_scissor, vkCmdSetScissor)                     \
    ROW(submit, vkQueueSubmit)                            \
    ROW(update_sets, vkUpdateDescriptorSets)              \
    ROW(wait_for_fences, vkWaitForFences)

struct VulkanDevice {
    VkDevice handle = nullptr;
    PFN_vkSetDeviceLoaderData set_loader_data = nullptr;
    VkPhysicalDeviceMemoryProperties memory{};

#define RINGSIDE_DECLARE(member, name) PFN_##name member = nullptr;
    RINGSIDE_VULKAN_CALLS(RINGSIDE_DECLARE)
#undef RINGSIDE_DECLARE

    void load(PFN_vkGetDeviceProcAddr look_up) {
#define RINGSIDE_LOAD(member, name) member = reinterpret_cast<PFN_##name>(look_up(handle, #name));
        RINGSIDE_VULKAN_CALLS(RINGSIDE_LOAD)
#undef RINGSIDE_LOAD
    }
};

}  // namespace ringside
