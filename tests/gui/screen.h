// An X server's screen as a user would see it, and PNG files as the same kind of picture.
#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "overlay/window/x_connection.h"

namespace ringside {

struct Picture {
    int width = 0;
    int height = 0;
    std::vector<std::uint32_t> pixels;  // 0xRRGGBB, from the top left.

    [[nodiscard]] std::uint32_t at(int x, int y) const;
    [[nodiscard]] Picture crop(int left, int top, int cropped_width, int cropped_height) const;
    [[nodiscard]] std::ptrdiff_t count(std::uint32_t colour) const;
    bool operator==(const Picture&) const = default;
};

[[nodiscard]] Picture load_png(const std::string& path);

class Screen {
public:
    explicit Screen(const std::string& display);
    Screen(const Screen&) = delete;
    Screen& operator=(const Screen&) = delete;
    ~Screen();

    [[nodiscard]] Picture look() const;

    // As a game does that takes the keyboard, or one that bypasses the window manager.
    void grab_keyboard() const;
    void cover_everything() const;

private:
    XConnection* connection_;
};

}  // namespace ringside
