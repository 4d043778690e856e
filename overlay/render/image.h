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
    std::vector<std::uint8_t> rgb;  // The bottom row first.
};

[[nodiscard]] Result<ByteBuffer> encode_png(const Image& image);

// `left` and `top` are where the top left corner of `part` goes. What falls outside is cut.
void paste(Image& whole, const Image& part, int left, int top);

}  // namespace ringside
