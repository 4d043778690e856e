#include "inject/vulkan_kit.h"

#include <span>

namespace ringside {
namespace {

// The build compiles these two from GLSL.
#include <picture.frag.h>
#include <picture.vert.h>

constexpr VkMemoryPropertyFlags kMappable =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

// A structure that is empty but for its type.
template <class Info>
Info described_as(VkStructureType type) {
    Info info{};
    info.sType = type;
    return info;
}

bool allocate_for(const VulkanDevice& device, MappedBuffer& buffer, VkMemoryPropertyFlags wanted) {
    VkMemoryRequirements needs{};
    device.needs_of(device.handle, buffer.handle, &needs);
    auto info = described_as<VkMemoryAllocateInfo>(VK_STRUCTURE_TYPE_MEMORY_ALLOCATE_INFO);
    info.allocationSize = needs.size;
    for (std::uint32_t type = 0; type < device.memory.memoryTypeCount; ++type) {
        if ((needs.memoryTypeBits >> type & 1U) != 0 &&
            (device.memory.memoryTypes[type].propertyFlags & wanted) == wanted) {
            info.memoryTypeIndex = type;
            return device.allocate_memory(device.handle, &info, nullptr, &buffer.memory) ==
                   VK_SUCCESS;
        }
    }
    return false;
}

// It keeps what the program has drawn, and leaves the image ready to be presented.
bool make_pass(const VulkanDevice& device, SwapchainKit& kit) {
    const VkAttachmentDescription attachment{0,
                                             kit.format,
                                             VK_SAMPLE_COUNT_1_BIT,
                                             VK_ATTACHMENT_LOAD_OP_LOAD,
                                             VK_ATTACHMENT_STORE_OP_STORE,
                                             VK_ATTACHMENT_LOAD_OP_DONT_CARE,
                                             VK_ATTACHMENT_STORE_OP_DONT_CARE,
                                             VK_IMAGE_LAYOUT_PRESENT_SRC_KHR,
                                             VK_IMAGE_LAYOUT_PRESENT_SRC_KHR};
    const VkAttachmentReference colour{0, VK_IMAGE_LAYOUT_COLOR_ATTACHMENT_OPTIMAL};
    VkSubpassDescription subpass{};
    subpass.colorAttachmentCount = 1;
    subpass.pColorAttachments = &colour;
    // A present need have no semaphore, where the same queue has drawn the frame.
    const VkSubpassDependency after_the_program{
        VK_SUBPASS_EXTERNAL,
        0,
        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
        VK_PIPELINE_STAGE_COLOR_ATTACHMENT_OUTPUT_BIT,
        VK_ACCESS_MEMORY_WRITE_BIT,
        VK_ACCESS_COLOR_ATTACHMENT_READ_BIT | VK_ACCESS_COLOR_ATTACHMENT_WRITE_BIT,
        0};
    const VkRenderPassCreateInfo info{VK_STRUCTURE_TYPE_RENDER_PASS_CREATE_INFO,
                                      nullptr,
                                      0,
                                      1,
                                      &attachment,
                                      1,
                                      &subpass,
                                      1,
                                      &after_the_program};
    return device.create_pass(device.handle, &info, nullptr, &kit.pass) == VK_SUCCESS;
}

bool make_layouts(const VulkanDevice& device, SwapchainKit& kit) {
    const VkDescriptorSetLayoutBinding binding{0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1,
                                               VK_SHADER_STAGE_FRAGMENT_BIT, nullptr};
    const VkDescriptorSetLayoutCreateInfo set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                                              nullptr, 0, 1, &binding};
    const VkDescriptorPoolSize size{VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, SwapchainKit::kMostImages};
    const VkDescriptorPoolCreateInfo pool{VK_STRUCTURE_TYPE_DESCRIPTOR_POOL_CREATE_INFO,
                                          nullptr,
                                          0,
                                          SwapchainKit::kMostImages,
                                          1,
                                          &size};
    const VkPushConstantRange place{VK_SHADER_STAGE_FRAGMENT_BIT, 0, sizeof(PicturePlace)};
    const VkPipelineLayoutCreateInfo layout{
        VK_STRUCTURE_TYPE_PIPELINE_LAYOUT_CREATE_INFO, nullptr, 0, 1, &kit.set_layout, 1, &place};
    return device.create_set_layout(device.handle, &set, nullptr, &kit.set_layout) == VK_SUCCESS &&
           device.create_set_pool(device.handle, &pool, nullptr, &kit.sets) == VK_SUCCESS &&
           device.create_layout(device.handle, &layout, nullptr, &kit.layout) == VK_SUCCESS;
}

// Its module is null if that could not be made.
VkPipelineShaderStageCreateInfo stage_of(const VulkanDevice& device, VkShaderStageFlagBits kind,
                                         std::span<const std::uint32_t> code) {
    const VkShaderModuleCreateInfo info{VK_STRUCTURE_TYPE_SHADER_MODULE_CREATE_INFO, nullptr, 0,
                                        code.size_bytes(), code.data()};
    VkPipelineShaderStageCreateInfo stage{
        VK_STRUCTURE_TYPE_PIPELINE_SHADER_STAGE_CREATE_INFO, nullptr, 0, kind, {}, "main", nullptr};
    if (device.create_shader(device.handle, &info, nullptr, &stage.module) != VK_SUCCESS) {
        stage.module = {};
    }
    return stage;
}

// The scissor says where the picture goes.
bool make_pipeline(const VulkanDevice& device, SwapchainKit& kit,
                   std::span<const VkPipelineShaderStageCreateInfo> stages) {
    const auto no_vertices = described_as<VkPipelineVertexInputStateCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_VERTEX_INPUT_STATE_CREATE_INFO);
    const VkPipelineInputAssemblyStateCreateInfo triangles{
        VK_STRUCTURE_TYPE_PIPELINE_INPUT_ASSEMBLY_STATE_CREATE_INFO, nullptr, 0,
        VK_PRIMITIVE_TOPOLOGY_TRIANGLE_LIST, VK_FALSE};
    const VkViewport whole{
        0, 0, static_cast<float>(kit.extent.width), static_cast<float>(kit.extent.height), 0, 1};
    const VkPipelineViewportStateCreateInfo viewport{
        VK_STRUCTURE_TYPE_PIPELINE_VIEWPORT_STATE_CREATE_INFO, nullptr, 0, 1, &whole, 1, nullptr};
    auto filling = described_as<VkPipelineRasterizationStateCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_RASTERIZATION_STATE_CREATE_INFO);
    filling.lineWidth = 1;
    const VkPipelineMultisampleStateCreateInfo one_sample{
        VK_STRUCTURE_TYPE_PIPELINE_MULTISAMPLE_STATE_CREATE_INFO,
        nullptr,
        0,
        VK_SAMPLE_COUNT_1_BIT,
        VK_FALSE,
        0,
        nullptr,
        VK_FALSE,
        VK_FALSE};
    constexpr VkColorComponentFlags kAllComponents = 0xF;
    const VkPipelineColorBlendAttachmentState over{
        VK_TRUE,         VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        VK_BLEND_OP_ADD, VK_BLEND_FACTOR_ONE, VK_BLEND_FACTOR_ONE_MINUS_SRC_ALPHA,
        VK_BLEND_OP_ADD, kAllComponents};
    auto blending = described_as<VkPipelineColorBlendStateCreateInfo>(
        VK_STRUCTURE_TYPE_PIPELINE_COLOR_BLEND_STATE_CREATE_INFO);
    blending.attachmentCount = 1;
    blending.pAttachments = &over;
    const VkDynamicState scissor = VK_DYNAMIC_STATE_SCISSOR;
    const VkPipelineDynamicStateCreateInfo changing{
        VK_STRUCTURE_TYPE_PIPELINE_DYNAMIC_STATE_CREATE_INFO, nullptr, 0, 1, &scissor};

    auto info =
        described_as<VkGraphicsPipelineCreateInfo>(VK_STRUCTURE_TYPE_GRAPHICS_PIPELINE_CREATE_INFO);
    info.stageCount = 2;
    info.pStages = stages.data();
    info.pVertexInputState = &no_vertices;
    info.pInputAssemblyState = &triangles;
    info.pViewportState = &viewport;
    info.pRasterizationState = &filling;
    info.pMultisampleState = &one_sample;
    info.pColorBlendState = &blending;
    info.pDynamicState = &changing;
    info.layout = kit.layout;
    info.renderPass = kit.pass;
    return device.create_pipelines(device.handle, {}, 1, &info, nullptr, &kit.pipeline) ==
           VK_SUCCESS;
}

}  // namespace

bool MappedBuffer::make(const VulkanDevice& device, VkDeviceSize wanted, VkBufferUsageFlags usage,
                        VkMemoryPropertyFlags preferred) {
    auto info = described_as<VkBufferCreateInfo>(VK_STRUCTURE_TYPE_BUFFER_CREATE_INFO);
    info.size = size = wanted;
    info.usage = usage;
    return device.create_buffer(device.handle, &info, nullptr, &handle) == VK_SUCCESS &&
           (allocate_for(device, *this, kMappable | preferred) ||
            allocate_for(device, *this, kMappable)) &&
           device.bind_memory(device.handle, handle, memory, 0) == VK_SUCCESS &&
           device.map_memory(device.handle, memory, 0, VK_WHOLE_SIZE, 0, &bytes) == VK_SUCCESS;
}

void MappedBuffer::destroy(const VulkanDevice& device) {
    device.destroy_buffer(device.handle, handle, nullptr);
    device.free_memory(device.handle, memory, nullptr);
    *this = {};
}

bool SwapchainKit::make(const VulkanDevice& device) {
    const std::array stages{stage_of(device, VK_SHADER_STAGE_VERTEX_BIT, picture_vert),
                            stage_of(device, VK_SHADER_STAGE_FRAGMENT_BIT, picture_frag)};
    const bool is_made = stages[0].module != VkShaderModule{} &&
                         stages[1].module != VkShaderModule{} && make_pass(device, *this) &&
                         make_layouts(device, *this) && make_pipeline(device, *this, stages);
    for (const VkPipelineShaderStageCreateInfo& stage : stages) {
        device.destroy_shader(device.handle, stage.module, nullptr);
    }
    return is_made;
}

void SwapchainKit::destroy(const VulkanDevice& device) const {
    device.destroy_pipeline(device.handle, pipeline, nullptr);
    device.destroy_layout(device.handle, layout, nullptr);
    device.destroy_set_pool(device.handle, sets, nullptr);
    device.destroy_set_layout(device.handle, set_layout, nullptr);
    device.destroy_pass(device.handle, pass, nullptr);
}

bool ImageKit::make(const VulkanDevice& device, const SwapchainKit& shared) {
    const VkImageViewCreateInfo of_view{VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
                                        nullptr,
                                        0,
                                        image,
                                        VK_IMAGE_VIEW_TYPE_2D,
                                        shared.format,
                                        {},
                                        {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
    const VkFramebufferCreateInfo of_framebuffer{VK_STRUCTURE_TYPE_FRAMEBUFFER_CREATE_INFO,
                                                 nullptr,
                                                 0,
                                                 shared.pass,
                                                 1,
                                                 &view,
                                                 shared.extent.width,
                                                 shared.extent.height,
                                                 1};
    const VkDescriptorSetAllocateInfo of_set{VK_STRUCTURE_TYPE_DESCRIPTOR_SET_ALLOCATE_INFO,
                                             nullptr, shared.sets, 1, &shared.set_layout};
    const VkSemaphoreCreateInfo of_semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, nullptr, 0};
    const VkFenceCreateInfo of_fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr, 0};
    VkDevice owner = device.handle;
    return device.create_view(owner, &of_view, nullptr, &view) == VK_SUCCESS &&
           device.create_framebuffer(owner, &of_framebuffer, nullptr, &framebuffer) == VK_SUCCESS &&
           device.allocate_sets(owner, &of_set, &set) == VK_SUCCESS &&
           device.create_semaphore(owner, &of_semaphore, nullptr, &drawn) == VK_SUCCESS &&
           device.create_fence(owner, &of_fence, nullptr, &fence) == VK_SUCCESS;
}

bool ImageKit::make_commands_for(const VulkanDevice& device, std::uint32_t queue_family) {
    if (commands != nullptr && family == queue_family) {
        return true;
    }
    device.destroy_command_pool(device.handle, pool, nullptr);
    pool = {};
    family = queue_family;
    const VkCommandPoolCreateInfo of_pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                          VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, family};
    if (device.create_command_pool(device.handle, &of_pool, nullptr, &pool) != VK_SUCCESS) {
        return false;
    }
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                          pool, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    // The loader does that only for what a program allocates.
    return device.allocate_commands(device.handle, &one, &commands) == VK_SUCCESS &&
           device.set_loader_data(device.handle, commands) == VK_SUCCESS;
}

bool ImageKit::make_room_for(const VulkanDevice& device, VkDeviceSize bytes) {
    if (picture.size >= bytes) {
        return true;
    }
    picture.destroy(device);
    if (!picture.make(device, bytes, VK_BUFFER_USAGE_STORAGE_BUFFER_BIT,
                      VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT)) {
        return false;
    }
    const VkDescriptorBufferInfo whole{picture.handle, 0, VK_WHOLE_SIZE};
    auto write = described_as<VkWriteDescriptorSet>(VK_STRUCTURE_TYPE_WRITE_DESCRIPTOR_SET);
    write.dstSet = set;
    write.descriptorCount = 1;
    write.descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    write.pBufferInfo = &whole;
    device.update_sets(device.handle, 1, &write, 0, nullptr);
    return true;
}

bool ImageKit::wait(const VulkanDevice& device) {
    constexpr std::uint64_t kPatienceNs = 5'000'000'000;
    if (is_in_flight) {
        is_in_flight =
            device.wait_for_fences(device.handle, 1, &fence, VK_TRUE, kPatienceNs) != VK_SUCCESS ||
            device.reset_fences(device.handle, 1, &fence) != VK_SUCCESS;
    }
    return !is_in_flight;
}

void ImageKit::destroy(const VulkanDevice& device) {
    static_cast<void>(wait(device));  // If the device is lost, nothing is in use.
    picture.destroy(device);
    device.destroy_command_pool(device.handle, pool, nullptr);
    device.destroy_fence(device.handle, fence, nullptr);
    device.destroy_semaphore(device.handle, drawn, nullptr);
    device.destroy_framebuffer(device.handle, framebuffer, nullptr);
    device.destroy_view(device.handle, view, nullptr);
}

}  // namespace ringside
