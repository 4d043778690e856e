// Memory for a picture, which the window system maps too.
#pragma once

#include "base/system/mapping.h"
#include "base/unique_fd.h"
#include "overlay/render/picture.h"

namespace ringside {

class SharedPixels {
public:
    // All clear.
    static Result<SharedPixels> create(Size size);

    [[nodiscard]] int fd() const { return fd_.get(); }
    [[nodiscard]] Size size() const { return size_; }

    // `left` and `top` are where the whole picture's corner goes. What falls outside is cut.
    void copy(const Picture& picture, Geometry part, int left = 0, int top = 0);

private:
    SharedPixels(UniqueFd fd, Mapping mapping, Size size)
        : fd_(std::move(fd)), mapping_(std::move(mapping)), size_(size) {}

    UniqueFd fd_;
    Mapping mapping_;
    Size size_;
};

}  // namespace ringside
