#include "widgets/canvas/lane_atlas.h"

#include <algorithm>

namespace ringside {
namespace {

// Any use at all shows, as at least this share of a pixel.
constexpr float kFaintest = 0.45F;
constexpr float kNothing = 0.0005F;

}  // namespace

void LaneAtlas::start(Theme theme, float opacity) {
    pixels_.swap(pixels_before_);
    pixels_.clear();
    theme_ = theme;
    empty_ = theme::kLane.in(theme).pixel(opacity);
}

// Adds `share` of the way from the lane's own colour to `target`.
std::uint32_t LaneAtlas::tint(std::uint32_t pixel, std::uint32_t target, float share) const {
    std::uint32_t result = 0;
#pragma GCC unroll 4
    for (const unsigned shift : {0U, 8U, 16U, 24U}) {
        const auto channel = [shift](std::uint32_t packed) {
            return static_cast<float>(packed >> shift & 0xFFU);
        };
        const float value = channel(pixel) + share * (channel(target) - channel(empty_));
        result |= static_cast<std::uint32_t>(std::clamp(value + 0.5F, 0.0F, 255.0F)) << shift;
    }
    return result;
}

// `bottom` is the column's lowest pixel; `from` and `to` are heights above its lower edge.
void LaneAtlas::fill(std::uint32_t* bottom, float from, float to, const Layer& layer) const {
    const std::uint32_t solid = layer.colour.in(theme_).pixel();
    for (auto row = static_cast<std::size_t>(from); static_cast<float>(row) < to; ++row) {
        const auto edge = static_cast<float>(row);
        const float stripe = layer.striped && row % 3 == 2 ? 0.55F : 1.0F;
        const float share = (std::min(to, edge + 1) - std::max(from, edge)) * stripe;
        std::uint32_t& pixel = *(bottom - row * LaneAtlas::kWidth);
        pixel = share >= 1 ? solid : tint(pixel, solid, share);
    }
}

LaneAtlas::Rows LaneAtlas::changed_among(Rows rows) const {
    const auto is_the_same = [this](std::size_t row) {
        return (row + 1) * kWidth <= pixels_before_.size() &&
               std::equal(&pixels_[row * kWidth], &pixels_[row * kWidth] + kWidth,
                          &pixels_before_[row * kWidth]);
    };
    while (rows.first < rows.end && is_the_same(rows.first)) {
        ++rows.first;
    }
    while (rows.first < rows.end && is_the_same(rows.end - 1)) {
        --rows.end;
    }
    return rows;
}

std::optional<std::size_t> LaneAtlas::add_rows(std::size_t height) {
    const std::size_t first_row = pixels_.size() / kWidth;
    if (height == 0 || first_row + height > kHeight) {
        return std::nullopt;
    }
    pixels_.resize(pixels_.size() + height * kWidth, empty_);
    return first_row;
}

std::optional<std::size_t> LaneAtlas::paint(std::span<const HeatRow> rows) {
    const auto first_row = add_rows(rows.size());
    const std::uint32_t heat = theme::kHeat.in(theme_).pixel();
    for (std::size_t row = 0; first_row && row < rows.size(); ++row) {
        std::ranges::transform(
            rows[row].busy, &pixels_[(*first_row + row) * kWidth],
            [&](float busy) { return tint(empty_, heat, std::min(busy, 1.0F)); });
    }
    return first_row;
}

std::optional<std::size_t> LaneAtlas::paint(std::span<const Layer> layers, std::size_t height,
                                            float full) {
    const auto first_row = add_rows(height);
    const auto top = static_cast<float>(height);
    for (std::size_t column = 0; first_row && column < kWidth; ++column) {
        float level = 0;
        for (const Layer& layer : layers) {
            const float value = column < layer.values->size() ? (*layer.values)[column] : 0;
            if (value > kNothing) {
                const float next = std::clamp(level + value / full * top, kFaintest, top);
                fill(&pixels_[pixels_.size() - kWidth + column], level, next, layer);
                level = next;
            }
        }
    }
    return first_row;
}

}  // namespace ringside
