#include "overlay/render/rasteriser.h"

#include <imgui.h>
#include <pixman.h>

#include <algorithm>
#include <bit>
#include <cmath>

#include "base/owned.h"
#include "widgets/canvas/lane_atlas.h"

namespace ringside {
namespace {

using PixmanImage = Owned<pixman_image_t, pixman_image_unref>;
using Indices = std::span<const ImDrawIdx>;

// The indices of the two triangles that Dear ImGui makes of a rectangle.
constexpr std::size_t kIndicesOfARectangle = 6;

PixmanImage wrap_pixels(pixman_format_code_t format, Size size, const void* pixels) {
    auto* bits = static_cast<std::uint32_t*>(const_cast<void*>(pixels));
    const int row_bytes = size.width * (format == PIXMAN_a8 ? 1 : 4);
    return PixmanImage{pixman_image_create_bits(format, size.width, size.height, bits, row_bytes)};
}

pixman_color_t premultiplied(ImU32 colour) {
    const unsigned opacity = (colour >> IM_COL32_A_SHIFT) * 0x101;
    const auto channel = [&](unsigned shift) {
        return static_cast<std::uint16_t>((colour >> shift & 0xFFU) * opacity / 0xFF);
    };
    return {channel(IM_COL32_R_SHIFT), channel(IM_COL32_G_SHIFT), channel(IM_COL32_B_SHIFT),
            static_cast<std::uint16_t>(opacity)};
}

pixman_fixed_t to_fixed(float value) {
    return static_cast<pixman_fixed_t>(std::lround(std::clamp(value, -32000.0F, 32000.0F) * 65536));
}

// The pixels whose centres lie between the two corners.
pixman_box32_t pixels_between(ImVec2 one, ImVec2 other) {
    const auto edge = [](float place) { return static_cast<int>(std::ceil(place - 0.5F)); };
    return {edge(std::min(one.x, other.x)), edge(std::min(one.y, other.y)),
            edge(std::max(one.x, other.x)), edge(std::max(one.y, other.y))};
}

// Makes the texture's origin that of `box`, and its scale that of the rectangle.
void fit_texture(pixman_image_t* texture, Size size, const ImDrawVert& first,
                 const ImDrawVert& last, const pixman_box32_t& box) {
    const auto width = static_cast<float>(size.width);
    const auto height = static_cast<float>(size.height);
    const float across = (last.uv.x - first.uv.x) * width / (last.pos.x - first.pos.x);
    const float down = (last.uv.y - first.uv.y) * height / (last.pos.y - first.pos.y);
    const float left = first.uv.x * width + (static_cast<float>(box.x1) - first.pos.x) * across;
    const float top = first.uv.y * height + (static_cast<float>(box.y1) - first.pos.y) * down;
    const pixman_transform_t transform{{{to_fixed(across), 0, to_fixed(left)},
                                        {0, to_fixed(down), to_fixed(top)},
                                        {0, 0, pixman_fixed_1}}};
    pixman_image_set_transform(texture, &transform);
}

bool starts_with_rectangle(const ImDrawVert* vertices, Indices indices) {
    if (indices.size() < kIndicesOfARectangle || indices[3] != indices[0] ||
        indices[4] != indices[2]) {
        return false;
    }
    const ImVec2 first = vertices[indices[0]].pos;
    const ImVec2 second = vertices[indices[1]].pos;
    const ImVec2 third = vertices[indices[2]].pos;
    const ImVec2 fourth = vertices[indices[5]].pos;
    return first.y == second.y && second.x == third.x && third.y == fourth.y && fourth.x == first.x;
}

class Rasteriser {
public:
    Rasteriser(const Textures& textures, Picture& picture, Geometry area)
        : area_(area),
          glyphs_size_(textures.glyphs_size),
          target_(wrap_pixels(PIXMAN_a8r8g8b8, picture.size, picture.pixels.data())),
          glyphs_(wrap_pixels(PIXMAN_a8, textures.glyphs_size, textures.glyphs)),
          lanes_(wrap_pixels(
              PIXMAN_a8r8g8b8,
              {LaneAtlas::kWidth, static_cast<int>(textures.lanes.size() / LaneAtlas::kWidth)},
              textures.lanes.data())) {
        // Glyphs are kept twice as wide as they are drawn, so that they can lie between pixels.
        pixman_image_set_filter(glyphs_.get(), PIXMAN_FILTER_BILINEAR, nullptr, 0);
    }

    void draw(const ImDrawList& list, const ImDrawCmd& command);

private:
    void clip_to(ImVec4 rectangle);
    pixman_image_t* ink(ImU32 colour);
    void draw_rectangle(Texture texture, const ImDrawVert& first, const ImDrawVert& last);
    Indices draw_triangles(const ImDrawVert* vertices, Indices indices);

    Geometry area_;
    Size glyphs_size_;
    PixmanImage target_;
    PixmanImage glyphs_;
    PixmanImage lanes_;
    PixmanImage ink_;
    ImU32 ink_colour_ = 0;
};

void Rasteriser::clip_to(ImVec4 rectangle) {
    const pixman_box32_t box =
        pixels_between({rectangle.x, rectangle.y}, {rectangle.z, rectangle.w});
    pixman_region32_t region;
    pixman_region32_init_rects(&region, &box, 1);
    pixman_region32_intersect_rect(&region, &region, area_.left, area_.top,
                                   static_cast<unsigned>(area_.size.width),
                                   static_cast<unsigned>(area_.size.height));
    pixman_image_set_clip_region32(target_.get(), &region);
    pixman_region32_fini(&region);
}

pixman_image_t* Rasteriser::ink(ImU32 colour) {
    if (!ink_ || ink_colour_ != colour) {
        const pixman_color_t solid = premultiplied(colour);
        ink_.reset(pixman_image_create_solid_fill(&solid));
        ink_colour_ = colour;
    }
    return ink_.get();
}

void Rasteriser::draw_rectangle(Texture texture, const ImDrawVert& first, const ImDrawVert& last) {
    const pixman_box32_t box = pixels_between(first.pos, last.pos);
    if (box.x1 == box.x2 || box.y1 == box.y2) {
        return;
    }
    pixman_image_t* source = ink(first.col);
    pixman_image_t* mask = nullptr;
    if (texture == Texture::lanes) {
        source = lanes_.get();
        fit_texture(source, {LaneAtlas::kWidth, LaneAtlas::kHeight}, first, last, box);
    } else if (first.uv.x != last.uv.x) {
        mask = glyphs_.get();
        fit_texture(mask, glyphs_size_, first, last, box);
    }
    pixman_image_composite32(PIXMAN_OP_OVER, source, mask, target_.get(), 0, 0, 0, 0, box.x1,
                             box.y1, box.x2 - box.x1, box.y2 - box.y1);
}

// Those in a row that have one colour are drawn together, so that no seams show between them.
// Returns the indices that follow.
Indices Rasteriser::draw_triangles(const ImDrawVert* vertices, Indices indices) {
    const auto corner = [&](std::size_t which) {
        const ImVec2 place = vertices[indices[which]].pos;
        return pixman_point_fixed_t{to_fixed(place.x), to_fixed(place.y)};
    };
    const ImU32 colour = vertices[indices[0]].col;
    std::vector<pixman_triangle_t> triangles;
    while (!indices.empty() && vertices[indices[0]].col == colour &&
           !starts_with_rectangle(vertices, indices)) {
        triangles.push_back({corner(0), corner(1), corner(2)});
        indices = indices.subspan(3);
    }
    pixman_composite_triangles(PIXMAN_OP_OVER, ink(colour), target_.get(), PIXMAN_a8, 0, 0, 0, 0,
                               static_cast<int>(triangles.size()), triangles.data());
    return indices;
}

void Rasteriser::draw(const ImDrawList& list, const ImDrawCmd& command) {
    clip_to(command.ClipRect);
    const auto texture = static_cast<Texture>(std::bit_cast<std::uintptr_t>(command.GetTexID()));
    const ImDrawVert* vertices = list.VtxBuffer.Data + command.VtxOffset;
    Indices indices{list.IdxBuffer.Data + command.IdxOffset, command.ElemCount};
    while (!indices.empty()) {
        if (starts_with_rectangle(vertices, indices)) {
            draw_rectangle(texture, vertices[indices[0]], vertices[indices[2]]);
            indices = indices.subspan(kIndicesOfARectangle);
        } else {
            indices = draw_triangles(vertices, indices);
        }
    }
}

}  // namespace

void rasterise(const ImDrawData& data, const Textures& textures, Picture& picture, Geometry area) {
    Rasteriser rasteriser{textures, picture, area};
    for (int list = 0; list < data.CmdListsCount; ++list) {
        for (const ImDrawCmd& command : data.CmdLists[list]->CmdBuffer) {
            rasteriser.draw(*data.CmdLists[list], command);
        }
    }
}

}  // namespace ringside
