#include "overlay/window/shared_pixels.h"

#include <algorithm>

#include "base/system/files.h"

namespace ringside {

Result<SharedPixels> SharedPixels::create(Size size) {
    const off_t bytes = off_t{4} * size.width * size.height;
    UniqueFd fd = TRY(create_memory_file({}));
    if (ftruncate(fd.get(), bytes) != 0) {
        return fail_system(errno, "cannot make room for a picture");
    }
    Mapping mapping =
        TRY(Mapping::create(fd.get(), static_cast<std::size_t>(bytes), PROT_READ | PROT_WRITE));
    return SharedPixels{std::move(fd), std::move(mapping), size};
}

void SharedPixels::copy(const Picture& picture, Geometry part, int left, int top) {
    auto* pixels = reinterpret_cast<std::uint32_t*>(mapping_.memory().data());
    const int right =
        std::min({part.left + part.size.width, picture.size.width, size_.width - left});
    const int bottom =
        std::min({part.top + part.size.height, picture.size.height, size_.height - top});
    for (std::ptrdiff_t row = part.top; row < bottom && part.left < right; ++row) {
        std::copy_n(picture.pixels.begin() + row * picture.size.width + part.left,
                    right - part.left, pixels + (top + row) * size_.width + left + part.left);
    }
}

}  // namespace ringside
