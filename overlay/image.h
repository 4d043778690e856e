// A picture in memory, and its PNG.
#pragma once

#include <cstdint>
#include <vector>

#include "base/bytes.h"
#include "base/error.h"

namespace ringside {

struct Size {
    int width = 0;
    int height = 0;
    bool operator==(const Size&) const = default;
};

struct Image {
    Size size;
    std::vector<std::uint8_t> rgb;  // The bottom row first, as OpenGL gives it.
};

[[nodiscard]] Result<ByteBuffer> encode_png(const Image& image);

}  // namespace ringside
