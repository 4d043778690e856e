// test-vulkan-game unorm|srgb: fills two windows with one colour until the file `stop` exists. Its
// images are only for transfers, one present has both windows, and a resize makes a new swapchain.
// It adds a dot to the file `frames` for each frame.
#define GLFW_INCLUDE_VULKAN
#include <GLFW/glfw3.h>

#include <array>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "base/time.h"

namespace ringside {
namespace {

template <class Info>
Info info_of(VkStructureType type) {
    Info info{};
    info.sType = type;
    return info;
}

class VulkanGame {
public:
    explicit VulkanGame(bool is_srgb);
    VulkanGame(const VulkanGame&) = delete;
    VulkanGame& operator=(const VulkanGame&) = delete;
    ~VulkanGame();

    void draw_frame();

private:
    struct Window {
        GLFWwindow* handle = nullptr;
        VkSurfaceKHR surface{};
        VkSwapchainKHR swapchain{};
        VkExtent2D extent{};
        std::vector<VkImage> images{};
    };

    void make_device();
    void follow_size(Window& window);
    std::uint32_t acquire(Window& window);
    void record_fill(VkImage image) const;

    bool is_srgb_;
    VkInstance instance_ = nullptr;
    VkPhysicalDevice gpu_ = nullptr;
    VkDevice device_ = nullptr;
    VkQueue queue_ = nullptr;
    VkCommandPool pool_{};
    VkCommandBuffer commands_ = nullptr;
    VkFence acquired_{};
    VkSemaphore filled_{};
    std::array<Window, 2> windows_;
};

VulkanGame::VulkanGame(bool is_srgb) : is_srgb_(is_srgb) {
    glfwInit();
    auto info = info_of<VkInstanceCreateInfo>(VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO);
    info.ppEnabledExtensionNames = glfwGetRequiredInstanceExtensions(&info.enabledExtensionCount);
    vkCreateInstance(&info, nullptr, &instance_);
    make_device();
    glfwWindowHint(GLFW_CLIENT_API, GLFW_NO_API);
    glfwWindowHint(GLFW_DECORATED, GLFW_FALSE);
    for (Window& window : windows_) {
        const bool is_first = &window == windows_.data();
        window.handle = glfwCreateWindow(600, 400, is_first ? "first" : "second", nullptr, nullptr);
        glfwSetWindowPos(window.handle, is_first ? 0 : 640, 0);
        glfwCreateWindowSurface(instance_, window.handle, nullptr, &window.surface);
    }
}

VulkanGame::~VulkanGame() {
    for (const Window& window : windows_) {
        vkDestroySwapchainKHR(device_, window.swapchain, nullptr);
        vkDestroySurfaceKHR(instance_, window.surface, nullptr);
    }
    vkDestroySemaphore(device_, filled_, nullptr);
    vkDestroyFence(device_, acquired_, nullptr);
    vkDestroyCommandPool(device_, pool_, nullptr);
    vkDestroyDevice(device_, nullptr);
    vkDestroyInstance(instance_, nullptr);
    glfwTerminate();
}

void VulkanGame::make_device() {
    std::uint32_t count = 0;
    vkEnumeratePhysicalDevices(instance_, &count, nullptr);
    std::vector<VkPhysicalDevice> gpus(count);
    vkEnumeratePhysicalDevices(instance_, &count, gpus.data());
    gpu_ = gpus.at(0);
    const float priority = 1;
    const VkDeviceQueueCreateInfo queue{
        VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO, nullptr, 0, 0, 1, &priority};
    const char* extension = VK_KHR_SWAPCHAIN_EXTENSION_NAME;
    const VkDeviceCreateInfo device{VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                    nullptr,
                                    0,
                                    1,
                                    &queue,
                                    0,
                                    nullptr,
                                    1,
                                    &extension,
                                    nullptr};
    vkCreateDevice(gpu_, &device, nullptr, &device_);
    vkGetDeviceQueue(device_, 0, 0, &queue_);
    const VkCommandPoolCreateInfo pool{VK_STRUCTURE_TYPE_COMMAND_POOL_CREATE_INFO, nullptr,
                                       VK_COMMAND_POOL_CREATE_RESET_COMMAND_BUFFER_BIT, 0};
    vkCreateCommandPool(device_, &pool, nullptr, &pool_);
    const VkCommandBufferAllocateInfo one{VK_STRUCTURE_TYPE_COMMAND_BUFFER_ALLOCATE_INFO, nullptr,
                                          pool_, VK_COMMAND_BUFFER_LEVEL_PRIMARY, 1};
    vkAllocateCommandBuffers(device_, &one, &commands_);
    const VkFenceCreateInfo fence{VK_STRUCTURE_TYPE_FENCE_CREATE_INFO, nullptr, 0};
    vkCreateFence(device_, &fence, nullptr, &acquired_);
    const VkSemaphoreCreateInfo semaphore{VK_STRUCTURE_TYPE_SEMAPHORE_CREATE_INFO, nullptr, 0};
    vkCreateSemaphore(device_, &semaphore, nullptr, &filled_);
}

void VulkanGame::follow_size(Window& window) {
    VkSurfaceCapabilitiesKHR offered{};
    vkGetPhysicalDeviceSurfaceCapabilitiesKHR(gpu_, window.surface, &offered);
    const VkExtent2D extent = offered.currentExtent;
    if (extent.width == window.extent.width && extent.height == window.extent.height) {
        return;
    }
    auto info = info_of<VkSwapchainCreateInfoKHR>(VK_STRUCTURE_TYPE_SWAPCHAIN_CREATE_INFO_KHR);
    info.surface = window.surface;
    info.minImageCount = offered.minImageCount;
    info.imageFormat = is_srgb_ ? VK_FORMAT_B8G8R8A8_SRGB : VK_FORMAT_B8G8R8A8_UNORM;
    info.imageExtent = window.extent = extent;
    info.imageArrayLayers = 1;
    info.imageUsage = VK_IMAGE_USAGE_TRANSFER_DST_BIT;
    info.preTransform = offered.currentTransform;
    info.compositeAlpha = VK_COMPOSITE_ALPHA_OPAQUE_BIT_KHR;
    info.presentMode = VK_PRESENT_MODE_FIFO_KHR;
    info.oldSwapchain = window.swapchain;
    vkCreateSwapchainKHR(device_, &info, nullptr, &window.swapchain);
    vkDestroySwapchainKHR(device_, info.oldSwapchain, nullptr);
    std::uint32_t count = 0;
    vkGetSwapchainImagesKHR(device_, window.swapchain, &count, nullptr);
    window.images.resize(count);
    vkGetSwapchainImagesKHR(device_, window.swapchain, &count, window.images.data());
}

std::uint32_t VulkanGame::acquire(Window& window) {
    std::uint32_t index = 0;
    follow_size(window);
    while (vkAcquireNextImageKHR(device_, window.swapchain, UINT64_MAX, {}, acquired_, &index) <
           0) {
        window.extent = {};
        follow_size(window);
    }
    vkWaitForFences(device_, 1, &acquired_, VK_TRUE, UINT64_MAX);
    vkResetFences(device_, 1, &acquired_);
    return index;
}

void VulkanGame::record_fill(VkImage image) const {
    const VkImageSubresourceRange whole{VK_IMAGE_ASPECT_COLOR_BIT, 0, 1, 0, 1};
    const auto change_layout = [&](VkImageLayout from, VkImageLayout to) {
        const VkImageMemoryBarrier change{VK_STRUCTURE_TYPE_IMAGE_MEMORY_BARRIER,
                                          nullptr,
                                          VK_ACCESS_MEMORY_WRITE_BIT,
                                          VK_ACCESS_MEMORY_WRITE_BIT,
                                          from,
                                          to,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          VK_QUEUE_FAMILY_IGNORED,
                                          image,
                                          whole};
        vkCmdPipelineBarrier(commands_, VK_PIPELINE_STAGE_ALL_COMMANDS_BIT,
                             VK_PIPELINE_STAGE_ALL_COMMANDS_BIT, 0, 0, nullptr, 0, nullptr, 1,
                             &change);
    };
    const auto value = [this](float encoded) {
        return is_srgb_ ? std::pow((encoded + 0.055F) / 1.055F, 2.4F) : encoded;
    };
    const VkClearColorValue colour{{value(0.2F), value(0.6F), value(0.4F), 1}};
    change_layout(VK_IMAGE_LAYOUT_UNDEFINED, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL);
    vkCmdClearColorImage(commands_, image, VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, &colour, 1,
                         &whole);
    change_layout(VK_IMAGE_LAYOUT_TRANSFER_DST_OPTIMAL, VK_IMAGE_LAYOUT_PRESENT_SRC_KHR);
}

void VulkanGame::draw_frame() {
    const std::array indices{acquire(windows_[0]), acquire(windows_[1])};
    const auto begin =
        info_of<VkCommandBufferBeginInfo>(VK_STRUCTURE_TYPE_COMMAND_BUFFER_BEGIN_INFO);
    vkBeginCommandBuffer(commands_, &begin);
    record_fill(windows_[0].images[indices[0]]);
    record_fill(windows_[1].images[indices[1]]);
    vkEndCommandBuffer(commands_);
    const VkSubmitInfo work{
        VK_STRUCTURE_TYPE_SUBMIT_INFO, nullptr, 0, nullptr, nullptr, 1, &commands_, 1, &filled_};
    vkQueueSubmit(queue_, 1, &work, {});
    const std::array swapchains{windows_[0].swapchain, windows_[1].swapchain};
    const VkPresentInfoKHR both{VK_STRUCTURE_TYPE_PRESENT_INFO_KHR,
                                nullptr,
                                1,
                                &filled_,
                                2,
                                swapchains.data(),
                                indices.data(),
                                nullptr};
    vkQueuePresentKHR(queue_, &both);
    vkQueueWaitIdle(queue_);
}

void play(bool is_srgb) {
    VulkanGame game{is_srgb};
    while (!std::filesystem::exists("stop")) {
        game.draw_frame();
        glfwPollEvents();
        std::ofstream{"frames", std::ios::app} << '.';
        std::this_thread::sleep_for(20ms);
    }
}

}  // namespace
}  // namespace ringside

// NOLINTNEXTLINE(bugprone-exception-escape): a failure ends the test's program.
int main(int count, char** arguments) {
    ringside::play(count == 2 && std::string_view{arguments[1]} == "srgb");
    return 0;
}
