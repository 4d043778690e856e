// The HUD's pixels, as window systems take them.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "overlay/render/settings.h"

namespace ringside {

// The top row comes first. A pixel is 0xAARRGGBB, and its colours are multiplied by its opacity.
struct Picture {
    Size size;
    std::vector<std::uint32_t> pixels;

    [[nodiscard]] Geometry whole() const { return {size}; }
};

// Without its opacity.
[[nodiscard]] Image to_image(const Picture& picture);

}  // namespace ringside
