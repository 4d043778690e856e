#include "inject/vulkan_painter.h"

namespace ringside {
namespace {

constexpr std::size_t kMostSemaphores = 32;

constinit EaselReader vulkan_easel;

bool has_blue_first(VkFormat format) {
    return format == VK_FORMAT_B8G8R8A8_UNORM || format == VK_FORMAT_B8G8R8A8_SRGB;
}

PicturePlace::Encoding encoding_of(const VkSwapchainCreateInfoKHR& info) {
    using Encoding = PicturePlace::Encoding;
    switch (info.imageColorSpace) {
        case VK_COLOR_SPACE_HDR10_ST2084_EXT:
            return Encoding::pq;
        case VK_COLOR_SPACE_EXTENDED_SRGB_LINEAR_EXT:
            return Encoding::sc_rgb;
        case VK_COLOR_SPACE_BT709_LINEAR_EXT:
        case VK_COLOR_SPACE_BT2020_LINEAR_EXT:
        case VK_COLOR_SPACE_DISPLAY_P3_LINEAR_EXT:
            return Encoding::linear;
        default:
            break;
    }
    // These formats encode what is written to them.
    const bool encodes = info.imageFormat == VK_FORMAT_B8G8R8A8_SRGB ||
                         info.imageFormat == VK_FORMAT_R8G8B8A8_SRGB ||
                         info.imageFormat == VK_FORMAT_A8B8G8R8_SRGB_PACK32;
    return encodes ? Encoding::linear : Encoding::as_it_is;
}

bool is_usual(const VkSwapchainCreateInfoKHR& info) {
    return (info.imageUsage & VK_IMAGE_USAGE_COLOR_ATTACHMENT_BIT) != 0 &&
           (info.flags & VK_SWAPCHAIN_CREATE_PROTECTED_BIT_KHR) == 0 &&
           info.imageArrayLayers == 1 &&
           info.presentMode != VK_PRESENT_MODE_SHARED_DEMAND_REFRESH_KHR &&
           info.presentMode != VK_PRESENT_MODE_SHARED_CONTINUOUS_REFRESH_KHR;
}

}  // namespace

VulkanPainter::VulkanPainter(const VulkanDevice& device, VkSwapchainKHR swapchain,
                             const VkSwapchainCreateInfoKHR& info)
    : device_(device),
      shared_{info.imageFormat, info.imageExtent},
      encoding_(encoding_of(info)),
      can_be_copied_((info.imageUsage & VK_IMAGE_USAGE_TRANSFER_SRC_BIT) != 0) {
    std::array<VkImage, SwapchainKit::kMostImages> images{};
    std::uint32_t count = 0;
    if (!is_usual(info) ||
        device.images_of(device.handle, swapchain, &count, nullptr) != VK_SUCCESS ||
        count > images.size() ||
        device.images_of(device.handle, swapchain, &count, images.data()) != VK_SUCCESS) {
        fault_ = EaselFault::unusual_swapchain;
    }
    for (std::size_t index = 0; index < images.size(); ++index) {
        images_[index].image = images[index];
    }
}

VulkanPainter::~VulkanPainter() {
    for (ImageKit& image : images_) {
        image.destroy(device_);
    }
    shared_.destroy(device_);
}

// An image may get its memory only when it is first acquired, so each kit is made late.
bool VulkanPainter::prepare(ImageKit& image, std::uint32_t family, const PlacedPicture& picture) {
    const bool is_made = (shared_.pipeline != VkPipeline{} || shared_.make(device_)) &&
                         (image.fence != VkFence{} || image.make(device_, shared_)) &&
                         image.wait(device_) && image.make_commands_for(device_, family) &&
                         image.make_room_for(device_, picture.bytes());
    if (is_made && picture.number != 0 &&
        std::exchange(image.picture_number, picture.number) != picture.number) {
        std::memcpy(image.picture.bytes, picture.pixels, picture.bytes());
    }
    return is_made;
}

bool VulkanPainter::can_give_frame() const {
    const VkFormat format = shared_.format;
    return can_be_copied_ && EaselReader::has_room_for(size()) &&
           (has_blue_first(format) || format == VK_FORMAT_R8G8B8A8_UNORM ||
            format == VK_FORMAT_R8G8B8A8_SRGB);
}

void VulkanPainter::record_copy(const ImageKit& image, const MappedBuffer& frame) const {
    const auto change_layout = [&](VkImageLayout from, VkImageLayout to) {
        const VkMemoryBarrier to_the_host{VK_STRUCTURE_TYPE_MEMORY_BARRIER, nullptr,
                                          VK_ACCESS_TRANSFER_WRITE_BIT, VK_ACCESS_HOST_READ_BIT};
        const VkImageMemoryBarrier change{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          nullptr,
                                          VK_ACCESS_MEMORY_WRITE_BIT,
                                          VK_ACCESS_MEMORY_READ_BIT,
                                          from,
                                          to,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          image.image,
                                          {VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1}};
        device_.barrier(image.commands, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                        VK_PIPELINE_STAGE_ALL_COMMANDS_BIT | VK_PIPELINE_STAGE_HOST_BIT, 0, 1,
                        &to_the_host, 0, nullptr, 1, &change);
    };
    const VkBufferImageCopy whole{0,  0,
                                  0,  {VK_IMAGE_ASPECT_COLOR_BIT, 0, 0, 1},
                                  {}, {shared_.extent.width, shared_.extent.height, 1}};
    change_layout(VK_IMAGE_LAYOUT_PRESENT_SRC_KHR, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL);
    device_.copy_to_buffer(image.commands, image.image, VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL,
                           frame.handle, 1, &whole);
    change_layout(VK_IMAGE_LAYOUT_TRANSFER_SRC_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

void VulkanPainter::record_picture(const ImageKit& image, const PlacedPicture& picture) const {
    const auto area_of = [&picture](int width, int height) {
        return VkRect2D{{picture.left, picture.top},
                        {static_cast<std::uint32_t>(width), static_cast<std::uint32_t>(height)}};
    };
    const PicturePlace place{area_of(picture.width, picture.height), encoding_};
    const VkRect2D seen = area_of(std::min(picture.width, size().width - picture.left),
                                  std::min(picture.height, size().height - picture.top));
    const VkRenderPassBeginInfo pass{VK_STRUCTURE_TYPE_RENDER_PASS_BEGIN_INFO,
                                     nullptr,
                                     shared_.pass,
                                     image.framebuffer,
                                     seen,
                                     0,
                                     nullptr};
    device_.begin_pass(image.commands, &pass, VK_SUBPASS_CONTENTS_INLINE);
    device_.bind_pipeline(image.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, shared_.pipeline);
    device_.bind_sets(image.commands, VK_PIPELINE_BIND_POINT_GRAPHICS, shared_.layout, 0, 1,
                      &image.set, 0, nullptr);
    device_.push_constants(image.commands, shared_.layout, VK_SHADER_STAGE_FRAGMENT_BIT, 0,
                           sizeof place, &place);
    device_.set_scissor(image.commands, 0, 1, &seen);
    device_.draw(image.commands, 3, 1, 0, 0);
    device_.end_pass(image.commands);
}

bool VulkanPainter::submit(ImageKit& image, VkQueue queue,
                           std::span<const VkSemaphore> ready) const {
    std::array<VkPipelineStageFlags, kMostSemaphores> stages{};
    stages.fill(VK_PIPELINE_STAGE_ALL_COMMANDS_BIT);
    const VkSubmitInfo work{VK_STRUCTURE_TYPE_SUBMIT_INFO,
                            nullptr,
                            static_cast<std::uint32_t>(ready.size()),
                            ready.data(),
                            stages.data(),
                            1,
                            &image.commands,
                            1,
                            &image.drawn};
    image.is_in_flight = device_.submit(queue, 1, &work, image.fence) == VK_SUCCESS;
    return image.is_in_flight;
}

bool VulkanPainter::draw(ImageKit& image, VkQueue queue, const PlacedPicture& picture,
                         const MappedBuffer& frame, std::span<const VkSemaphore> ready) const {
    const VkCommandBufferBeginInfo once{VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO, nullptr,
                                        VK_COMMAND_BUFFER_USAGE_ONE_TIME_SUBMIT_BIT, nullptr};
    if (device_.begin_commands(image.commands, &once) != VK_SUCCESS) {
        return false;
    }
    if (frame.bytes != nullptr) {
        record_copy(image, frame);
    }
    if (picture.number != 0) {
        record_picture(image, picture);
    }
    return device_.end_commands(image.commands) == VK_SUCCESS && submit(image, queue, ready);
}

// This one frame waits for the GPU.
void VulkanPainter::give_frame(Easel& easel, ImageKit& image, MappedBuffer& frame) {
    const bool is_copied = frame.bytes != nullptr && image.is_in_flight && image.wait(device_);
    if (is_copied) {
        std::memcpy(easel.frame.pixels.data(), frame.bytes, static_cast<std::size_t>(frame.size));
        easel.frame.has_blue_first = has_blue_first(shared_.format) ? 1 : 0;
        easel.frame.has_top_first = 1;
    }
    EaselReader::give_frame(easel, is_copied ? size() : FrameSize{});
    frame.destroy(device_);
}

VkSemaphore VulkanPainter::paint(Easel& easel, PresentingQueue queue, std::uint32_t index,
                                 std::span<const VkSemaphore> ready) {
    if (fault_ != EaselFault::none || !queue.can_draw) {
        easel.fault = queue.can_draw ? fault_ : EaselFault::queue_cannot_draw;
        return {};
    }
    easel.is_vulkan = 1;
    const PlacedPicture picture = vulkan_easel.picture_for(easel, size());
    const bool gives_frame = EaselReader::is_frame_wanted(easel);
    if ((picture.number == 0 && !gives_frame) || ready.size() > kMostSemaphores) {
        return {};
    }
    MappedBuffer frame;
    if (gives_frame && can_give_frame() &&
        !frame.make(device_, VkDeviceSize{4} * shared_.extent.width * shared_.extent.height,
                    VK_BUFFER_USAGE_TRANSFER_DST_BIT, VK_MEMORY_PROPERTY_HOST_CACHED_BIT)) {
        frame.destroy(device_);
    }
    ImageKit& image = images_[index];
    const bool is_drawn =
        prepare(image, queue.family, picture) && draw(image, queue.handle, picture, frame, ready);
    if (gives_frame) {
        give_frame(easel, image, frame);
    }
    fault_ = is_drawn ? EaselFault::none : EaselFault::vulkan_error;
    return is_drawn ? image.drawn : VkSemaphore{};
}

}  // namespace ringside
