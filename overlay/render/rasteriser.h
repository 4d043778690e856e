// Turns Dear ImGui's triangles into pixels, on the CPU.
//
// Nearly all of the HUD is upright rectangles, which need no graphics pipeline. So ringside loads
// no GPU driver, and takes nothing from the GPU that it measures.
#pragma once

#include "overlay/render/picture.h"

struct ImDrawData;

namespace ringside {

// The number by which Dear ImGui refers to each.
enum class Texture : std::uint8_t { glyphs = 1, lanes };

struct Textures {
    Size glyphs_size;
    const std::uint8_t* glyphs;            // How much of each pixel is covered.
    std::span<const std::uint32_t> lanes;  // As LaneAtlas has them.
};

// It draws over what is there, and only inside `area`. Dear ImGui's own smoothing must be off.
void rasterise(const ImDrawData& data, const Textures& textures, Picture& picture, Geometry area);

}  // namespace ringside
