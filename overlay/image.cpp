#include "overlay/image.h"

#include <png.h>

namespace ringside {

Result<ByteBuffer> encode_png(const Image& image) {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    png.width = static_cast<png_uint_32>(image.size.width);
    png.height = static_cast<png_uint_32>(image.size.height);
    png.format = PNG_FORMAT_RGB;
    // Room for pixels that do not shrink at all, a filter byte for each row, and the chunks.
    ByteBuffer bytes(image.rgb.size() + image.rgb.size() / 8 + png.height + 4096);
    png_alloc_size_t size = bytes.size();
    const int upwards = -3 * image.size.width;
    if (png_image_write_to_memory(&png, bytes.data(), &size, 0, image.rgb.data(), upwards,
                                  nullptr) == 0) {
        return fail("cannot encode the PNG: {}", static_cast<const char*>(png.message));
    }
    bytes.resize(size);
    return bytes;
}

}  // namespace ringside
