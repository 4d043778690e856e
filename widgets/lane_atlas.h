// Paints the lanes of one picture into one image, a pixel wide for each column. Drawing a lane is
// then a single textured rectangle, where a rectangle for each column would cost six times as much.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "widgets/theme.h"

namespace ringside {

// One part of a stacked chart. The first part lies at the bottom.
struct Layer {
    const Series* values;
    Colour colour;
    bool striped = false;  // Told apart by pattern as well as by colour.
};

class LaneAtlas {
public:
    static constexpr std::size_t kWidth = 256;
    static constexpr std::size_t kHeight = 4096;

    void clear() { pixels_.clear(); }

    // `full` is the value that fills the lane. Returns the lane's first row, if there was room.
    std::optional<std::size_t> paint(std::span<const Layer> layers, std::size_t height, float full);

    // Rows of kWidth RGBA pixels, as many as are in use.
    [[nodiscard]] std::span<const std::uint32_t> pixels() const { return pixels_; }

private:
    std::vector<std::uint32_t> pixels_;
};

}  // namespace ringside
