// The shared memory through which ringside hands a program the HUD's picture, to be blended into
// its frames. A program that is asked to draw puts it behind its wire, in the same file.
//
// Neither side waits for the other, and neither trusts what the other has written. ringside paints
// two pictures in turn, so the one that is shown stays whole while the next is made.
#pragma once

#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>

namespace ringside {

// The program makes an easel only if this is set.
inline constexpr const char* kDrawVariable = "RINGSIDE_DRAW";

// Why the program has stopped drawing.
enum class EaselFault : std::uint32_t {
    none,
    old_gl,
    gl_shader,
    queue_cannot_draw,
    unusual_swapchain,
    vulkan_error,
    count
};

// In one direction. The distance is from the edge that the anchor touches.
[[nodiscard]] constexpr int offset_on_screen(int anchor, int room, int distance) {
    const int offset = anchor == 0 ? distance : (room - distance) * anchor / 2;
    return offset > 0 ? offset : 0;
}

// Red comes first, colours are multiplied by the opacity, and the top row comes first.
struct EaselPicture {
    static constexpr int kMostPixels = 1 << 21;

    struct Shape {
        std::int32_t width;
        std::int32_t height;
        // Each is 0 at the start, 1 in the middle, and 2 at the end.
        std::int32_t across;
        std::int32_t down;
        std::int32_t from_side;
        std::int32_t from_end;
    };

    Shape shape;
    std::array<std::uint32_t, kMostPixels> pixels;
};

// One of the program's own frames, for a screenshot.
struct EaselFrame {
    static constexpr int kMostPixels = 3840 * 2400;

    std::int32_t width;  // Zero if it could not be read.
    std::int32_t height;
    std::int32_t has_blue_first;
    std::int32_t has_top_first;
    std::array<std::uint32_t, kMostPixels> pixels;
};

struct Easel {
    static constexpr std::size_t kOffset = 1 << 20;  // In the file.

    // ringside writes these.
    std::atomic<std::uint32_t> heartbeat;
    std::atomic<std::uint32_t> shown;  // Zero, or a number whose lowest bit chooses a picture.
    std::atomic<std::uint32_t> frames_asked;

    // The program writes these. ringside takes the size, which is that of the largest window that
    // has presented since, and leaves zero.
    std::atomic<std::uint32_t> size;  // The width is in the upper half.
    std::atomic<std::uint32_t> is_vulkan;
    std::atomic<std::uint32_t> lacks_gpu;  // Its driver draws on the CPU.
    std::atomic<EaselFault> fault;
    std::atomic<std::uint32_t> frames_given;

    std::array<EaselPicture, 2> pictures;
    EaselFrame frame;
};

// 32-bit programs read what a 64-bit ringside writes.
static_assert(alignof(Easel) == 4 && offsetof(Easel, pictures) == 32);

}  // namespace ringside
