// Blends the HUD's picture into one swapchain's images, just before each is presented.
#pragma once

#include <span>

#include "inject/easel_reader.h"
#include "inject/vulkan_kit.h"

namespace ringside {

struct PresentingQueue {
    VkQueue handle;
    std::uint32_t family;
    bool can_draw;
};

// The program may present to a swapchain from only one thread at a time, so this needs no lock.
class VulkanPainter {
public:
    // `info` is what the swapchain was made with. `device` must outlive this.
    VulkanPainter(const VulkanDevice& device, VkSwapchainKHR swapchain,
                  const VkSwapchainCreateInfoKHR& info);
    VulkanPainter(const VulkanPainter&) = delete;
    VulkanPainter& operator=(const VulkanPainter&) = delete;
    ~VulkanPainter();

    // If it has submitted work that waits for `ready`, it returns the semaphore to wait for in
    // their place. After a fault it does nothing more.
    [[nodiscard]] VkSemaphore paint(Easel& easel, PresentingQueue queue, std::uint32_t index,
                                    std::span<const VkSemaphore> ready);

private:
    [[nodiscard]] bool prepare(ImageKit& image, std::uint32_t family, const PlacedPicture& picture);
    [[nodiscard]] bool can_give_frame() const;
    void record_copy(const ImageKit& image, const MappedBuffer& frame) const;
    void record_picture(const ImageKit& image, const PlacedPicture& picture) const;
    [[nodiscard]] bool submit(ImageKit& image, VkQueue queue,
                              std::span<const VkSemaphore> ready) const;
    [[nodiscard]] bool draw(ImageKit& image, VkQueue queue, const PlacedPicture& picture,
                            const MappedBuffer& frame, std::span<const VkSemaphore> ready) const;
    void give_frame(Easel& easel, ImageKit& image, MappedBuffer& frame);

    [[nodiscard]] FrameSize size() const {
        return {static_cast<int>(shared_.extent.width), static_cast<int>(shared_.extent.height)};
    }

    const VulkanDevice& device_;
    SwapchainKit shared_;
    std::array<ImageKit, SwapchainKit::kMostImages> images_{};
    PicturePlace::Encoding encoding_;
    bool can_be_copied_;
    EaselFault fault_ = EaselFault::none;
};

}  // namespace ringside
