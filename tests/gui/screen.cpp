#include "tests/gui/screen.h"

#include <X11/Xlib.h>
#include <X11/Xutil.h>
#include <png.h>

#include <algorithm>
#include <stdexcept>

namespace ringside {

std::uint32_t Picture::at(int x, int y) const {
    return pixels.at(static_cast<std::size_t>(y) * static_cast<std::size_t>(width) +
                     static_cast<std::size_t>(x));
}

Picture Picture::crop(int left, int top, int cropped_width, int cropped_height) const {
    Picture part{cropped_width, cropped_height, {}};
    for (int y = top; y < top + cropped_height; ++y) {
        for (int x = left; x < left + cropped_width; ++x) {
            part.pixels.push_back(at(x, y));
        }
    }
    return part;
}

std::ptrdiff_t Picture::count(std::uint32_t colour) const {
    return std::ranges::count(pixels, colour);
}

Picture load_png(const std::string& path) {
    png_image png{};
    png.version = PNG_IMAGE_VERSION;
    if (png_image_begin_read_from_file(&png, path.c_str()) == 0) {
        throw std::runtime_error{"not a PNG: " + path};
    }
    png.format = PNG_FORMAT_BGRA;
    Picture picture{static_cast<int>(png.width), static_cast<int>(png.height),
                    std::vector<std::uint32_t>(std::size_t{png.width} * png.height)};
    if (png_image_finish_read(&png, nullptr, picture.pixels.data(), 0, nullptr) == 0) {
        throw std::runtime_error{"a damaged PNG: " + path};
    }
    for (std::uint32_t& pixel : picture.pixels) {
        pixel &= 0xFFFFFFU;
    }
    return picture;
}

Screen::Screen(const std::string& display) : connection_(XOpenDisplay(display.c_str())) {
    if (connection_ == nullptr) {
        throw std::runtime_error{"cannot open the display " + display};
    }
}

Screen::~Screen() {
    XCloseDisplay(connection_);
}

Picture Screen::look() const {
    Picture picture{XDisplayWidth(connection_, 0), XDisplayHeight(connection_, 0), {}};
    XImage* image = XGetImage(connection_, XDefaultRootWindow(connection_), 0, 0,
                              static_cast<unsigned>(picture.width),
                              static_cast<unsigned>(picture.height), AllPlanes, ZPixmap);
    for (int y = 0; y < picture.height; ++y) {
        for (int x = 0; x < picture.width; ++x) {
            picture.pixels.push_back(XGetPixel(image, x, y) & 0xFFFFFFU);
        }
    }
    XDestroyImage(image);
    return picture;
}

void Screen::grab_keyboard() const {
    if (XGrabKeyboard(connection_, XDefaultRootWindow(connection_), False, GrabModeAsync,
                      GrabModeAsync, CurrentTime) != GrabSuccess) {
        throw std::runtime_error{"cannot grab the keyboard"};
    }
}

void Screen::cover_everything() const {
    const Window cover = XCreateSimpleWindow(connection_, XDefaultRootWindow(connection_), 0, 0,
                                             4000, 4000, 0, 0, 0);
    XSetWindowAttributes attributes{};
    attributes.override_redirect = True;
    XChangeWindowAttributes(connection_, cover, CWOverrideRedirect, &attributes);
    XMapRaised(connection_, cover);
    XSync(connection_, False);
}

}  // namespace ringside
