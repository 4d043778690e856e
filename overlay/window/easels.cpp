#include "overlay/window/easels.h"

#include <algorithm>
#include <bit>
#include <cerrno>
#include <csignal>
#include <thread>

#include "base/enum_array.h"
#include "base/system/messages.h"
#include "base/text.h"
#include "inject/easel.h"

namespace ringside {
namespace {

constexpr std::size_t kMostEasels = 256;
// A game that is loading presents seldom, and should have a fresh picture when it does.
constexpr Duration kLongestPause = 10s;
constexpr Duration kLongestWaitForFrame = 1500ms;

constexpr auto kFaultWords = names_of<EaselFault>(
    {"", "it has neither OpenGL 3.0 nor OpenGL ES 3.0", "its driver refused the HUD's shader",
     "it presents from a queue that cannot draw",
     "its swapchain is protected, in stereo, shared with the display or very long",
     "Vulkan gave an error, as it does when memory runs out"});

Easel& easel_in(const Mapping& memory) {
    return *reinterpret_cast<Easel*>(memory.memory().data());
}

Result<Image> image_of(const EaselFrame& frame) {
    Image image{{frame.width, frame.height}, {}};
    const auto [width, height] = image.size;
    if (width <= 0 || height <= 0 || width > EaselFrame::kMostPixels / height) {
        return fail("the game's frame is HDR, larger than 3840x2400, or cannot be copied");
    }
    const unsigned red = frame.has_blue_first != 0 ? 16 : 0;
    for (int row = 0; row < height; ++row) {
        const int first = (frame.has_top_first != 0 ? height - 1 - row : row) * width;
        for (const std::uint32_t pixel : std::span{frame.pixels}.subspan(
                 static_cast<std::size_t>(first), static_cast<std::size_t>(width))) {
            for (const unsigned shift : {red, 8U, 16 - red}) {
                image.rgb.push_back(static_cast<std::uint8_t>(pixel >> shift));
            }
        }
    }
    return image;
}

void copy_with_red_first(const Picture& from, EaselPicture& to) {
    std::ranges::transform(from.pixels, to.pixels.begin(), [](std::uint32_t pixel) {
        return (pixel & 0xFF00FF00U) | std::rotl(pixel & 0x00FF00FFU, 16);
    });
}

}  // namespace

std::pair<std::string, std::string> Easels::request() {
    return {kDrawVariable, "1"};
}

void Easels::add(Pid pid, std::string name, Mapping memory) {
    const std::scoped_lock lock{arrivals_mutex_};
    if (arrivals_.size() == kMostEasels) {
        arrivals_.pop_front();
    }
    arrivals_.push_back({pid, std::move(name), std::move(memory)});
}

void Easels::tell_of_fault(Stand& stand) {
    const EaselFault fault = easel_in(stand.memory).fault;
    if (fault != EaselFault::none && fault < EaselFault::count &&
        !std::exchange(stand.has_told_fault, true)) {
        say("the HUD cannot be drawn inside {}: {}; use --draw window", printable(stand.name),
            kFaultWords[fault]);
    }
}

// Where OpenGL is built on Vulkan, both the shim and the layer see each frame.
bool Easels::is_under_opengl(const Stand& stand, Timestamp now) const {
    return easel_in(stand.memory).is_vulkan != 0 &&
           std::ranges::any_of(stands_, [&](const Stand& other) {
               return other.pid == stand.pid && easel_in(other.memory).is_vulkan == 0 &&
                      now - other.presented < 1s;
           });
}

bool Easels::beat() {
    {
        const std::scoped_lock lock{arrivals_mutex_};
        stands_.splice(stands_.end(), arrivals_);
    }
    const Timestamp now = monotonic_now();
    const std::optional<Size> size_before = window_size();
    for (Stand& stand : stands_) {
        tell_of_fault(stand);
        Easel& easel = easel_in(stand.memory);
        ++easel.heartbeat;
        if (const std::uint32_t size = easel.size.exchange(0); size != 0) {
            stand.size = {static_cast<int>(size >> 16U), static_cast<int>(size & 0xFFFFU)};
            stand.presented = now;
            has_ever_presented_ = true;
        }
    }
    stands_.remove_if([now](const Stand& stand) {
        return stand.presented != now && kill(number(stand.pid), 0) != 0 && errno == ESRCH;
    });
    bool has_newcomer = false;
    for (Stand& stand : stands_) {
        const bool is_wanted = stand.presented != kTimeZero &&
                               now - stand.presented < kLongestPause &&
                               !is_under_opengl(stand, now);
        has_newcomer |= is_wanted && !stand.is_drawn_on;
        if (std::exchange(stand.is_drawn_on, is_wanted) && !is_wanted) {
            easel_in(stand.memory).shown = 0;
        }
    }
    return has_newcomer || window_size() != size_before;
}

const Easels::Stand* Easels::largest() const {
    const auto found = std::ranges::max_element(stands_, {}, [](const Stand& stand) {
        return std::pair{stand.is_drawn_on, stand.size.width};
    });
    return found != stands_.end() && found->is_drawn_on ? &*found : nullptr;
}

std::optional<Size> Easels::window_size() const {
    const Stand* stand = largest();
    return stand != nullptr ? std::optional{stand->size} : std::nullopt;
}

bool Easels::lacks_gpu() const {
    const Stand* stand = largest();
    return stand != nullptr && easel_in(stand->memory).lacks_gpu != 0;
}

bool Easels::has_room_for(Size size) {
    return size.width * size.height <= EaselPicture::kMostPixels;
}

void Easels::show(const Picture& picture, Spot spot) {
    const std::uint32_t picture_number = ++picture_number_;
    for (const Stand& stand : stands_) {
        if (stand.is_drawn_on) {
            Easel& easel = easel_in(stand.memory);
            EaselPicture& copy = easel.pictures.at(picture_number & 1U);
            copy.shape = {picture.size.width, picture.size.height, spot.anchor.across,
                          spot.anchor.down,   spot.from_side,      spot.from_end};
            copy_with_red_first(picture, copy);
            easel.shown = picture_number;
        }
    }
}

void Easels::hide() {
    for (const Stand& stand : stands_) {
        easel_in(stand.memory).shown = 0;
    }
}

Result<Image> Easels::take_frame() {
    const Stand* stand = largest();
    if (stand == nullptr) {
        return fail("no program of the command is presenting");
    }
    Easel& easel = easel_in(stand->memory);
    const std::uint32_t asked = ++easel.frames_asked;
    for (const Timestamp began = monotonic_now(); easel.frames_given != asked;) {
        if (monotonic_now() - began > kLongestWaitForFrame) {
            return fail("{} has presented no frame since", printable(stand->name));
        }
        std::this_thread::sleep_for(5ms);
    }
    return image_of(easel.frame);
}

}  // namespace ringside
