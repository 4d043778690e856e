#include "overlay/render/picture.h"

namespace ringside {

Image to_image(const Picture& picture) {
    Image image{picture.size, std::vector<std::uint8_t>(3 * picture.pixels.size())};
    const auto width = static_cast<std::size_t>(picture.size.width);
    auto out = image.rgb.begin();
    for (std::size_t end = picture.pixels.size(); end > 0; end -= width) {
        for (const std::uint32_t pixel : std::span{picture.pixels}.subspan(end - width, width)) {
            *out++ = static_cast<std::uint8_t>(pixel >> 16U);
            *out++ = static_cast<std::uint8_t>(pixel >> 8U);
            *out++ = static_cast<std::uint8_t>(pixel);
        }
    }
    return image;
}

}  // namespace ringside
