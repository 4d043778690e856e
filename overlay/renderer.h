// Draws the HUD with Dear ImGui into whichever OpenGL context is current.
#pragma once

#include <memory>

#include "overlay/image.h"
#include "widgets/hud.h"

struct ImGuiContext;

namespace ringside {

using GlFunction = void (*)();
using GlLoader = GlFunction (*)(const char* name);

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

// ImGui's current context is global, so only one renderer may be in use at a time.
class Renderer {
public:
    static Result<std::unique_ptr<Renderer>> create(GlLoader loader, float scale);

    Renderer(const Renderer&) = delete;
    Renderer& operator=(const Renderer&) = delete;
    ~Renderer();

    // Lays a picture out, so that the caller can make room for it before paint().
    Size compose(const View& view, const HudState& state);
    void paint(float opacity);

    // Draws off screen, so it works while the window is hidden or covered.
    [[nodiscard]] Result<Image> photograph(const View& view, const HudState& state);

private:
    explicit Renderer(float scale);

    float scale_;
    ImGuiContext* context_;
    bool has_backend_ = false;
    EnumArray<Face, ImFont*> fonts_;
    LaneAtlas atlas_;
    GlObject atlas_texture_;
    Size size_;
};

}  // namespace ringside
