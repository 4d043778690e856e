#include "overlay/render/renderer.h"

#include <imgui.h>

#include <bit>
#include <cmath>

namespace ringside {
namespace {

// The height is known only after the layout, so that happens on a sheet taller than any HUD.
constexpr float kSheetHeight = 16384;

constexpr float kSmallestScale = 0.5F;
constexpr float kLargestStretch = 6;

// Below this the user wants to see through the lanes too.
constexpr float kNearlyOpaque = 0.9F;

Geometry area_of_lanes(const Layout& layout, Size picture) {
    if (layout.rows.empty()) {
        return {};
    }
    const auto left = static_cast<int>(layout.lanes_left);
    const int right = std::min(static_cast<int>(layout.lanes_right), picture.width);
    const auto top = static_cast<int>(layout.rows.front().top);
    const int bottom = std::min(static_cast<int>(layout.rows.back().bottom), picture.height);
    return {{std::max(right - left, 0), std::max(bottom - top, 0)}, left, top};
}

}  // namespace

Renderer::~Renderer() {
    unload_fonts();
}

void Renderer::unload_fonts() {
    if (context_ != nullptr) {
        ImGui::DestroyContext(std::exchange(context_, nullptr));
    }
}

// A new context is the one way to change fonts that every version of Dear ImGui has.
void Renderer::load_fonts(float scale) {
    unload_fonts();
    scale_ = scale;
    context_ = ImGui::CreateContext();
    ImGui::SetCurrentContext(context_);
    ImGuiIO& io = ImGui::GetIO();
    io.IniFilename = nullptr;
    io.LogFilename = nullptr;
    io.BackendFlags |= ImGuiBackendFlags_RendererHasVtxOffset;
    ImGui::GetStyle().AntiAliasedLines = false;
    ImGui::GetStyle().AntiAliasedFill = false;
    faces_ = fonts_.load(scale);
    unsigned char* glyphs = nullptr;
    io.Fonts->GetTexDataAsAlpha8(&glyphs, &textures_.glyphs_size.width,
                                 &textures_.glyphs_size.height);
    io.Fonts->SetTexID(std::bit_cast<ImTextureID>(std::uintptr_t{number(Texture::glyphs)}));
    textures_.glyphs = glyphs;
}

void Renderer::set_sheet(const Sheet& sheet) {
    sheet_ = sheet;
    is_compact_ = false;
    if (scale_ != sheet.scale) {
        load_fonts(sheet.scale);
    }
}

void Renderer::lay_out(const View& view, const HudState& state, bool only_lanes) {
    const auto width = static_cast<float>(sheet_.width);
    ImGui::GetIO().DisplaySize = {width, kSheetHeight};
    ImGui::NewFrame();
    atlas_.start(state.theme, opacity_ < kNearlyOpaque ? opacity_ / 2 : 1);
    layout_ = draw_hud({ImGui::GetBackgroundDrawList(), faces_, &atlas_, number(Texture::lanes),
                        scale_, width / scale_, is_compact_, stretch_, only_lanes,
                        [this](const std::string& text) { return fonts_.shape(text); }},
                       view, state);
    ImGui::Render();
}

void Renderer::fit_to_sheet(const View& view, const HudState& state) {
    while (layout_.height > sheet_.most_height && (!is_compact_ || scale_ > kSmallestScale)) {
        if (std::exchange(is_compact_, true)) {
            load_fonts(std::max(0.97F * scale_ * static_cast<float>(sheet_.most_height) /
                                    static_cast<float>(layout_.height),
                                kSmallestScale));
        }
        lay_out(view, state);
    }
    float lanes = 0;
    for (const Layout::Row& row : layout_.rows) {
        lanes += row.bottom - row.top;
    }
    if (sheet_.stretches_lanes && lanes > 0 && layout_.height < sheet_.most_height) {
        stretch_ = std::min(1 + static_cast<float>(sheet_.most_height - layout_.height) / lanes,
                            kLargestStretch);
        lay_out(view, state);
    }
}

void Renderer::paint(Geometry area) {
    textures_.lanes = atlas_.pixels();
    rasterise(*ImGui::GetDrawData(), textures_, picture_, area);
}

void Renderer::draw(const View& view, const HudState& state, float opacity) {
    opacity_ = opacity;
    // It grows again only when the user changes something, so that it does not pump.
    const bool has_detail = state.inspection && state.inspection->detail;
    const bool has_other_panels =
        std::exchange(fitted_panels_, state.panels).values != state.panels.values;
    if (std::exchange(fitted_detail_, has_detail) != has_detail || has_other_panels) {
        set_sheet(sheet_);
    }
    stretch_ = 1;
    lay_out(view, state);
    if (fonts_.lacks_glyphs()) {
        load_fonts(scale_);
        lay_out(view, state);
    }
    fit_to_sheet(view, state);
    const int height = (layout_.height + sheet_.grain - 1) / sheet_.grain * sheet_.grain;
    picture_.size = {sheet_.width,
                     sheet_.is_filled ? sheet_.most_height : std::min(height, sheet_.most_height)};
    picture_.pixels.assign(static_cast<std::size_t>(picture_.size.width) *
                               static_cast<std::size_t>(picture_.size.height),
                           theme::kBackground.in(state.theme).pixel(opacity));
    paint(picture_.whole());
}

std::optional<Geometry> Renderer::draw_lanes(const View& view, const HudState& state) {
    if (opacity_ < kNearlyOpaque || !view.marks.empty() || state.inspection ||
        state.shape() == HudShape::card) {
        return std::nullopt;
    }
    const Layout before = layout_;
    lay_out(view, state, true);
    if (layout_.rows != before.rows || layout_.height != before.height) {
        return std::nullopt;
    }
    const Geometry area = area_of_lanes(layout_, picture_.size);
    paint(area);
    return area;
}

}  // namespace ringside
