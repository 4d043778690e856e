// The HUD's colours and measures. Colours that can meet in one lane stay apart under protanopia,
// deuteranopia and tritanopia; a test checks that.
#pragma once

#include <array>
#include <cstdint>

#include "query/view/view.h"
#include "timeline/events/mode.h"

namespace ringside {

struct Rgb {
    std::uint8_t red = 0;
    std::uint8_t green = 0;
    std::uint8_t blue = 0;

    // 0xAARRGGBB, with the colours multiplied by the opacity, as window systems want it.
    [[nodiscard]] constexpr std::uint32_t pixel(float opacity = 1) const {
        const auto part = [opacity](float channel) {
            return static_cast<std::uint32_t>(channel * opacity);
        };
        return part(0xFF) << 24U | part(red) << 16U | part(green) << 8U | part(blue);
    }

    // Red in the lowest byte, as ImGui wants it.
    [[nodiscard]] constexpr std::uint32_t packed(std::uint8_t alpha = 0xFF) const {
        return std::uint32_t{alpha} << 24U | std::uint32_t{blue} << 16U |
               std::uint32_t{green} << 8U | red;
    }
};

enum class Theme : std::uint8_t { dark, light };

// As 0xRRGGBB in each theme.
struct Colour {
    std::uint32_t dark = 0;
    std::uint32_t light = 0;

    [[nodiscard]] constexpr Rgb in(Theme theme) const {
        const std::uint32_t rgb = theme == Theme::dark ? dark : light;
        return {static_cast<std::uint8_t>(rgb >> 16U), static_cast<std::uint8_t>(rgb >> 8U),
                static_cast<std::uint8_t>(rgb)};
    }
};

namespace theme {

inline constexpr Colour kBackground{0x11151C, 0xFAFBFC};
inline constexpr Colour kLane{0x1B212C, 0xE9EDF2};
inline constexpr Colour kRule{0x2A3140, 0xCED5DF};
inline constexpr Colour kHatch{0x434C5E, 0xA5AFBE};
inline constexpr Colour kText{0xE2E7EF, 0x161B24};
inline constexpr Colour kMuted{0x97A2B5, 0x4A5568};
inline constexpr Colour kFaint{0x7A869B, 0x667286};
inline constexpr Colour kAlert{0xFF6B6B, 0xE0262E};
inline constexpr Colour kNotice{0xF0C674, 0x8F5A00};

// Mostly the palette of Okabe and Ito.
inline constexpr auto kModes = table_of<Mode, Colour>({
    Colour{0x56B4E9, 0x3FA0E0},  // user
    Colour{0xE69F00, 0xE69F00},  // kernel
    Colour{0xC23B22, 0xA82810},  // irq
    Colour{0xF7F3B0, 0x2B1B4F},  // softirq
    Colour{0x009E73, 0x009E73},  // guest_user
    Colour{0x00664B, 0x00563F},  // guest_kernel
    Colour{0xCC79A7, 0xCC79A7},  // hypervisor
    Colour{0x66748C, 0x6F7580},  // unsplit
    Colour{0x4F8A7B, 0x6FA596},  // guest_unsplit
    kLane,                       // idle
    kRule,                       // unknown
});

inline constexpr std::array<Colour, kColourSlots> kDomains{{{0x56B4E9, 0x3FA0E0},
                                                            {0xF0E442, 0xE3C000},
                                                            {0x7C5CFF, 0x5A2FE0},
                                                            {0x8FF0D0, 0x7FD48A},
                                                            {0xB86E00, 0x4A2800},
                                                            {0x0B6FA4, 0x0A3A60}}};
inline constexpr Colour kOtherDomains{0x5A5F69, 0x6F7078};
inline constexpr Colour kWaiting = kAlert;
inline constexpr Colour kFrame{0x3F8FC4, 0x5B9FD0};
inline constexpr Colour kFrameGpu{0x8FF0D0, 0x00664B};
inline constexpr Colour kThrottled = kText;
inline constexpr Colour kSensor{0x566A8A, 0x8798B3};
inline constexpr Colour kHeat{0xFFB347, 0xB04A00};

inline constexpr auto kCauses = table_of<Cause, Colour>({
    kModes[Mode::user],        // cpu_bound
    kAlert,                    // preempted
    kThrottled,                // throttled
    kDomains[2],               // blocked
    kModes[Mode::kernel],      // io
    kModes[Mode::unsplit],     // sleep
    kModes[Mode::guest_user],  // gpu_bound
    kFrameGpu,                 // gpu_contended
    kDomains[5],               // display
    kModes[Mode::irq],         // stopped
    kModes[Mode::hypervisor],  // memory
    kHatch,                    // unknown
});
inline constexpr Colour kCall{0x33506E, 0xC5D6EA};
inline constexpr Colour kBlamedCall{0x8A6215, 0xF3CF7A};

[[nodiscard]] constexpr Colour domain_colour(ColourSlot slot) {
    return slot ? kDomains.at(*slot) : kOtherDomains;
}

// In pixels at a scale of 1.
inline constexpr float kFontSize = 17;
inline constexpr float kSmallFontSize = 15;
inline constexpr float kTitleFontSize = 22;
inline constexpr float kLargeFontSize = 34;
inline constexpr float kMargin = 16;
inline constexpr float kLabelWidth = 128;
inline constexpr float kLaneWidth = 480;
inline constexpr float kFigureWidth = 96;
inline constexpr float kWidth = 2 * kMargin + kLabelWidth + kLaneWidth + kFigureWidth;
inline constexpr float kNarrowestWidth = 560;
inline constexpr float kCardWidth = 392;
inline constexpr float kLaneHeight = 24;
inline constexpr float kThinLaneHeight = 15;
inline constexpr float kTallLaneHeight = 30;
inline constexpr float kLaneGap = 2;
inline constexpr float kLineHeight = 20;
inline constexpr float kRowHeight = 17;
inline constexpr float kSectionGap = 10;

}  // namespace theme
}  // namespace ringside
