// A program's side of the easel. It needs nothing but the C library.
#pragma once

#include <pthread.h>

#include <algorithm>

#include "inject/easel.h"
#include "inject/wire_writer.h"

namespace ringside {

struct FrameSize {
    int width = 0;
    int height = 0;
};

// A picture, and where it goes in a frame. It can reach beyond the right and the bottom.
struct PlacedPicture {
    std::uint32_t number = 0;  // Zero if there is nothing to draw.
    const std::uint32_t* pixels = nullptr;
    int width = 0;
    int height = 0;
    int left = 0;
    int top = 0;

    [[nodiscard]] std::size_t bytes() const { return 4 * static_cast<std::size_t>(width * height); }
};

class EaselReader {
public:
    // Each present calls it. A ringside that has died or is stopped has nothing to draw.
    PlacedPicture picture_for(Easel& easel, FrameSize frame) {
        tell_size(easel, frame);
        const std::uint32_t number = easel.shown;
        const EaselPicture& picture = easel.pictures[number & 1U];
        const EaselPicture::Shape shape = picture.shape;
        const bool is_sound = shape.width > 0 && shape.height > 0 &&
                              shape.width <= EaselPicture::kMostPixels / shape.height;
        if (!is_alive(easel) || number == 0 || !is_sound) {
            return {};
        }
        const int left = offset_on_screen(shape.across, frame.width - shape.width, shape.from_side);
        const int top = offset_on_screen(shape.down, frame.height - shape.height, shape.from_end);
        if (left >= frame.width || top >= frame.height) {
            return {};
        }
        return {number, picture.pixels.data(), shape.width, shape.height, left, top};
    }

    [[nodiscard]] static bool is_frame_wanted(const Easel& easel) {
        return easel.frames_asked != easel.frames_given;
    }

    [[nodiscard]] static bool has_room_for(FrameSize frame) {
        return frame.height > 0 && frame.width <= EaselFrame::kMostPixels / frame.height;
    }

    // Call it once the pixels are there. An empty size says that they cannot be had.
    static void give_frame(Easel& easel, FrameSize frame) {
        easel.frame.width = frame.width;
        easel.frame.height = frame.height;
        easel.frames_given = easel.frames_asked.load();
    }

private:
    static void tell_size(Easel& easel, FrameSize frame) {
        const auto half = [](int length) {
            return static_cast<std::uint32_t>(std::clamp(length, 0, 0xFFFF));
        };
        const std::uint32_t size = half(frame.width) << 16U | half(frame.height);
        if (size > easel.size) {
            easel.size = size;
        }
    }

    // By this process's own clock, which a time namespace may have shifted.
    bool is_alive(const Easel& easel) {
        constexpr std::int64_t kPatienceNs = 1'000'000'000;
        const std::int64_t now = WireWriter::now();
        if (const std::uint32_t heartbeat = easel.heartbeat;
            heartbeat_.exchange(heartbeat) != heartbeat) {
            last_heard_ = now;
        }
        return now - last_heard_ < kPatienceNs;
    }

    std::atomic<std::uint32_t> heartbeat_ = 0;
    std::atomic<std::int64_t> last_heard_ = 0;
};

// Threads that present take turns at drawing.
class DrawingTurn {
public:
    explicit DrawingTurn(pthread_mutex_t& mutex) : mutex_(mutex) { pthread_mutex_lock(&mutex_); }
    DrawingTurn(const DrawingTurn&) = delete;
    DrawingTurn& operator=(const DrawingTurn&) = delete;
    ~DrawingTurn() { pthread_mutex_unlock(&mutex_); }

private:
    pthread_mutex_t& mutex_;
};

}  // namespace ringside
