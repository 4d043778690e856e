// Draws the HUD with Dear ImGui into whichever OpenGL context is current.
#pragma once

#include <memory>

#include "overlay/render/fonts.h"
#include "overlay/render/gl_functions.h"
#include "overlay/render/image.h"
#include "overlay/render/settings.h"
#include "widgets/hud.h"

struct ImGuiContext;

namespace ringside {

// The owner of one OpenGL object. Its context must be current when it is destroyed.
class GlObject {
public:
    using Create = void (*)(int count, unsigned* names);
    using Destroy = void (*)(int count, const unsigned* names);

    GlObject(Create create, Destroy destroy) : destroy_(destroy) { create(1, &name_); }
    GlObject(const GlObject&) = delete;
    GlObject& operator=(const GlObject&) = delete;
    ~GlObject() { destroy_(1, &name_); }

    [[nodiscard]] unsigned name() const { return name_; }

private:
    Destroy destroy_;
    unsigned name_ = 0;
};

// A place to draw off screen. Its end binds the window's own framebuffer again.
class GlTarget {
public:
    GlTarget(const GlFunctions& gl, Size size);

    // False if OpenGL cannot draw into it.
    [[nodiscard]] bool bind() const;

private:
    const GlFunctions& gl_;
    GlObject storage_;
    GlObject framebuffer_;
};

// ImGui's current context is global, so only one renderer may be in use at a time.
class Renderer {
public:
    static Result<std::unique_ptr<Renderer>> create(GlLoader loader);

    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;
    ~Renderer();

    void set_sheet(const Sheet& sheet);
    [[nodiscard]] const Layout& layout() const { return layout_; }

    // Lays a picture out, so that the caller can make room for it before paint().
    Size compose(const View& view, const HudState& state, float opacity);

    // The same for the lanes alone, on top of the last picture. False if that would not look right.
    [[nodiscard]] bool compose_lanes(const View& view, const HudState& state);
    void paint();
    // The same on a larger surface, which stays clear around the HUD.
    void paint_within(Size surface, int left, int top);

    // Draws off screen, so it works while the window is hidden or covered.
    [[nodiscard]] Result<Image> photograph(const View& view, const HudState& state);

private:
    explicit Renderer(const GlFunctions& gl);

    void load_fonts(float scale);
    void unload_fonts();
    void fit_to_sheet(const View& view, const HudState& state);
    void upload_lanes();
    void lay_out(const View& view, const HudState& state, bool only_lanes = false);

    GlFunctions gl_;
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
    GlObject atlas_texture_;
    Size size_;
    Layout layout_;
    Rgb background_;
    float opacity_ = 1;
    bool only_lanes_ = false;
};

}  // namespace ringside
