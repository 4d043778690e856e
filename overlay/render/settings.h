// How the user wants the HUD's window: where, how large, and through which window system.
#pragma once

#include <optional>
#include <string>

#include "base/time.h"
#include "overlay/render/image.h"
#include "widgets/canvas/presets.h"

namespace ringside {

enum class WindowSystem : std::uint8_t { automatic, wayland, x11 };
enum class DrawPlace : std::uint8_t { automatic, window, in_game };

// In each direction: 0 at the start, 1 in the middle, 2 at the end.
struct Anchor {
    int across = 2;
    int down = 0;
    bool operator==(const Anchor&) const = default;
};

struct Geometry {
    Size size;
    int left = 0;
    int top = 0;
    bool operator==(const Geometry&) const = default;
};

// Pixels, or else shares of the HUD's own size.
struct WantedSize {
    std::optional<Size> pixels{};
    float across = 1;
    float down = 1;
    bool operator==(const WantedSize&) const = default;
};

// The distances are from the edges that the anchor touches.
struct Spot {
    Anchor anchor{};
    int from_side = 0;
    int from_end = 0;
    bool operator==(const Spot&) const = default;
};

struct Monitor {
    Size size;
    float scale = 1;
    int grain = 1;  // A window's sides must be multiples of this.

    bool operator==(const Monitor&) const = default;
};

// What the HUD is laid out on, in pixels. A layout that is too tall is thinned, and then shrunk.
struct Sheet {
    int width = 0;
    int most_height = 0;
    bool is_filled = false;  // The picture is that high, whatever it holds.
    float scale = 1;
    int grain = 1;
    bool stretches_lanes = false;  // To fill it.
};

struct WindowSettings {
    std::optional<Anchor> position;
    std::optional<Geometry> geometry;  // It overrides the position and the size.
    WantedSize size;
    std::string monitor;  // A name, or a number from 1. Empty is the system's choice.
    std::optional<float> scale;
    float opacity = 0.93F;  // Where there is a compositor.
    WindowSystem system = WindowSystem::automatic;
    DrawPlace place = DrawPlace::automatic;
    bool with_backdrop = false;

    [[nodiscard]] Spot spot() const;
    [[nodiscard]] std::optional<Size> fixed_size() const {
        return geometry ? geometry->size : size.pixels;
    }
    bool operator==(const WindowSettings&) const = default;
};

[[nodiscard]] Sheet sheet_for(const WindowSettings& settings, const Monitor& monitor,
                              HudShape shape = HudShape::lanes);

[[nodiscard]] Result<Anchor> parse_anchor(std::string_view text);
[[nodiscard]] Result<Geometry> parse_geometry(std::string_view text);
[[nodiscard]] Result<WantedSize> parse_wanted_size(std::string_view text);

// "0.8" or "80%".
[[nodiscard]] Result<float> parse_share(std::string_view text, float least, float most);

}  // namespace ringside
