// The HUD's colours and measures. Colours that can meet in one lane stay apart under protanopia,
// deuteranopia and tritanopia; a test checks that.
#pragma once

#include <array>
#include <cstdint>

#include "timeline/mode.h"
#include "timeline/view.h"

namespace ringside {

struct Colour {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;

    static constexpr Colour from_hex(std::uint32_t rgb) {
        return {static_cast<std::uint8_t>(rgb >> 16U), static_cast<std::uint8_t>(rgb >> 8U),
                static_cast<std::uint8_t>(rgb)};
    }

    // Red in the lowest byte and opaque, as both ImGui and an RGBA texture want it.
    [[nodiscard]] constexpr std::uint32_t packed() const {
        return 0xFF000000U | std::uint32_t{blue} << 16U | std::uint32_t{green} << 8U | red;
    }

    bool operator==(const Colour&) const = default;
};

namespace theme {

inline constexpr Colour kBackground = Colour::from_hex(0x11151C);
inline constexpr Colour kLane = Colour::from_hex(0x1B212C);
inline constexpr Colour kRule = Colour::from_hex(0x2A3140);
inline constexpr Colour kHatch = Colour::from_hex(0x434C5E);
inline constexpr Colour kText = Colour::from_hex(0xE2E7EF);
inline constexpr Colour kMuted = Colour::from_hex(0x97A2B5);
inline constexpr Colour kFaint = Colour::from_hex(0x7A869B);
inline constexpr Colour kAlert = Colour::from_hex(0xFF6B6B);
inline constexpr Colour kNotice = Colour::from_hex(0xF0C674);

// How much of what lies under the window is hidden, where there is a compositor.
inline constexpr float kOpacity = 0.93F;

// Mostly the palette of Okabe and Ito.
inline constexpr EnumArray<Mode, Colour> kModes{{
    Colour::from_hex(0x56B4E9),  // user
    Colour::from_hex(0xE69F00),  // kernel
    Colour::from_hex(0xC23B22),  // irq
    Colour::from_hex(0xF7F3B0),  // softirq
    Colour::from_hex(0x009E73),  // guest_user
    Colour::from_hex(0x00664B),  // guest_kernel
    Colour::from_hex(0xCC79A7),  // hypervisor
    Colour::from_hex(0x66748C),  // unsplit
    Colour::from_hex(0x4F8A7B),  // guest_unsplit
    kLane,                       // idle
    kRule,                       // unknown
}};

inline constexpr std::array<Colour, kColourSlots> kDomains{
    Colour::from_hex(0x56B4E9), Colour::from_hex(0xF0E442), Colour::from_hex(0x7C5CFF),
    Colour::from_hex(0x8FF0D0), Colour::from_hex(0xB86E00), Colour::from_hex(0x0B6FA4),
};
inline constexpr Colour kOtherDomains = Colour::from_hex(0x5A5F69);
inline constexpr Colour kWaiting = kAlert;
inline constexpr Colour kFrame = Colour::from_hex(0x3F8FC4);
inline constexpr Colour kFrameGpu = Colour::from_hex(0x8FF0D0);
inline constexpr Colour kThrottled = Colour::from_hex(0xE2E7EF);
inline constexpr Colour kSensor = Colour::from_hex(0x566A8A);

[[nodiscard]] constexpr Colour domain_colour(ColourSlot slot) {
    return slot ? kDomains.at(*slot) : kOtherDomains;
}

// In pixels at a scale of 1.
inline constexpr float kFontSize = 17;
inline constexpr float kSmallFontSize = 15;
inline constexpr float kTitleFontSize = 22;
inline constexpr float kMargin = 16;
inline constexpr float kLabelWidth = 128;
inline constexpr float kLaneWidth = 480;
inline constexpr float kFigureWidth = 96;
inline constexpr float kWidth = 2 * kMargin + kLabelWidth + kLaneWidth + kFigureWidth;
inline constexpr float kLaneHeight = 24;
inline constexpr float kThinLaneHeight = 15;
inline constexpr float kTallLaneHeight = 30;
inline constexpr float kLaneGap = 2;
inline constexpr float kLineHeight = 20;
inline constexpr float kRowHeight = 17;
inline constexpr float kSectionGap = 10;

}  // namespace theme
}  // namespace ringside
