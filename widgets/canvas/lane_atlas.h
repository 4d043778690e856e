// Paints the lanes of one picture into one image, a pixel wide for each column. Drawing a lane is
// then a single textured rectangle, where a rectangle for each column would cost six times as much.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "widgets/canvas/theme.h"

namespace ringside {

// One part of a stacked chart. The first part lies at the bottom.
struct Layer {
    const Series* values;
    Colour colour;
    bool striped = false;  // Told apart by pattern as well as by colour.
    std::string name{};    // For the pointer's tip.
};

class LaneAtlas {
public:
    static constexpr std::size_t kWidth = 256;
    static constexpr std::size_t kHeight = 4096;

    struct Rows {
        std::size_t first;
        std::size_t end;
    };

    // `opacity` is that of a lane where it is empty.
    void start(Theme theme, float opacity);

    // `full` is the value that fills the lane. Returns the lane's first row, if there was room.
    std::optional<std::size_t> paint(std::span<const Layer> layers, std::size_t height, float full);

    // One row of pixels for each, as strong as it is busy.
    std::optional<std::size_t> paint(std::span<const HeatRow> rows);

    // From the first to the last of `rows` that differ from the picture before.
    [[nodiscard]] Rows changed_among(Rows rows) const;

    // Rows of kWidth pixels, as many as are in use. See Rgb::pixel().
    [[nodiscard]] std::span<const std::uint32_t> pixels() const { return pixels_; }

private:
    std::optional<std::size_t> add_rows(std::size_t height);
    [[nodiscard]] std::uint32_t tint(std::uint32_t pixel, std::uint32_t target, float share) const;
    void fill(std::uint32_t* bottom, float from, float to, const Layer& layer) const;

    Theme theme_ = Theme::dark;
    std::uint32_t empty_ = 0;
    std::vector<std::uint32_t> pixels_;
    std::vector<std::uint32_t> pixels_before_;
};

}  // namespace ringside
