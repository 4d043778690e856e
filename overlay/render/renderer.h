// Lays the HUD out with Dear ImGui, and draws it into a picture in memory.
#pragma once

#include "overlay/render/fonts.h"
#include "overlay/render/rasteriser.h"
#include "widgets/hud.h"

struct ImGuiContext;

namespace ringside {

// ImGui's current context is global, so only one renderer may be in use at a time.
class Renderer {
public:
    Renderer() = default;
    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;
    ~Renderer();

    void set_sheet(const Sheet& sheet);
    [[nodiscard]] const Layout& layout() const { return layout_; }
    [[nodiscard]] const Picture& picture() const { return picture_; }

    void draw(const View& view, const HudState& state, float opacity);

    // The lanes alone, on top of the last picture. Returns where they are. If that would not look
    // right, it draws nothing and returns nothing.
    [[nodiscard]] std::optional<Geometry> draw_lanes(const View& view, const HudState& state);

private:
    void load_fonts(float scale);
    void unload_fonts();
    void fit_to_sheet(const View& view, const HudState& state);
    void lay_out(const View& view, const HudState& state, bool only_lanes = false);
    void paint(Geometry area);

    Sheet sheet_;
    float scale_ = 0;  // Less than the sheet's once a layout has needed that.
    bool is_compact_ = false;
    float stretch_ = 1;
    PanelSet fitted_panels_{};
    bool fitted_detail_ = false;
    Fonts fonts_;
    ImGuiContext* context_ = nullptr;
    EnumArray<Face, ImFont*> faces_;
    LaneAtlas atlas_;
    Textures textures_{};
    Layout layout_;
    float opacity_ = 1;
    Picture picture_;
};

}  // namespace ringside
