#include "overlay/renderer.h"

#include <glad/gl.h>

#include <imgui.h>

#if __has_include(<backends/imgui_impl_opengl3.h>)
#include <backends/imgui_impl_opengl3.h>
#else
#include <imgui_impl_opengl3.h>
#endif

#include <cmath>

#include "overlay/fonts.h"

namespace ringside {
namespace {

// The height is known only after the layout, so that happens on a sheet taller than any HUD.
constexpr float kSheetHeight = 16384;

void clear_to(Colour colour, float opacity) {
    // A compositor takes the colours to be multiplied by the opacity already.
    const float unit = opacity / 255;
    glClearColor(static_cast<float>(colour.red) * unit, static_cast<float>(colour.green) * unit,
                 static_cast<float>(colour.blue) * unit, opacity);
    glClear(GL_COLOR_BUFFER_BIT);
}

}  // namespace

Renderer::Renderer(float scale)
    : scale_(scale),
      context_(ImGui::CreateContext()),
      atlas_texture_(glGenTextures, glDeleteTextures) {
    ImGui::SetCurrentContext(context_);
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().LogFilename = nullptr;
    fonts_ = load_fonts(scale);

    glBindTexture(GL_TEXTURE_2D, atlas_texture_.name());
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, LaneAtlas::kWidth, LaneAtlas::kHeight, 0, GL_RGBA,
                 GL_UNSIGNED_BYTE, nullptr);
}

Result<std::unique_ptr<Renderer>> Renderer::create(GlLoader loader, float scale) {
    if (gladLoadGL(loader) == 0 || GLAD_GL_VERSION_3_0 == 0) {
        return fail("the graphics driver has no OpenGL 3.0");
    }
    std::unique_ptr<Renderer> renderer{new Renderer{scale}};
    renderer->has_backend_ = ImGui_ImplOpenGL3_Init("#version 130");
    if (!renderer->has_backend_) {
        return fail("Dear ImGui cannot load libGL.so.1; install your distribution's libgl1");
    }
    return renderer;
}

Renderer::~Renderer() {
    ImGui::SetCurrentContext(context_);
    if (has_backend_) {
        ImGui_ImplOpenGL3_Shutdown();
    }
    ImGui::DestroyContext(context_);
}

Size Renderer::compose(const View& view, const HudState& state) {
    const float width = std::round(theme::kWidth * scale_);
    ImGui::GetIO().DisplaySize = {width, kSheetHeight};
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
    atlas_.clear();
    const CanvasTools tools{ImGui::GetBackgroundDrawList(), fonts_, &atlas_, atlas_texture_.name(),
                            scale_};
    size_ = {static_cast<int>(width), draw_hud(tools, view, state)};
    ImGui::Render();
    ImGui::GetDrawData()->DisplaySize = {width, static_cast<float>(size_.height)};
    return size_;
}

void Renderer::paint(float opacity) {
    if (const auto rows = static_cast<int>(atlas_.pixels().size() / LaneAtlas::kWidth); rows > 0) {
        glBindTexture(GL_TEXTURE_2D, atlas_texture_.name());
        glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, LaneAtlas::kWidth, rows, GL_RGBA, GL_UNSIGNED_BYTE,
                        atlas_.pixels().data());
    }
    glViewport(0, 0, size_.width, size_.height);
    clear_to(theme::kBackground, opacity);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

Result<Image> Renderer::photograph(const View& view, const HudState& state) {
    Image image{compose(view, state), {}};
    const GlObject storage{glGenRenderbuffers, glDeleteRenderbuffers};
    glBindRenderbuffer(GL_RENDERBUFFER, storage.name());
    glRenderbufferStorage(GL_RENDERBUFFER, GL_RGBA8, size_.width, size_.height);
    // Deleting the framebuffer binds the window's own again.
    const GlObject framebuffer{glGenFramebuffers, glDeleteFramebuffers};
    glBindFramebuffer(GL_FRAMEBUFFER, framebuffer.name());
    glFramebufferRenderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                              storage.name());
    if (glCheckFramebufferStatus(GL_FRAMEBUFFER) != GL_FRAMEBUFFER_COMPLETE) {
        return fail("OpenGL cannot draw a picture of {}x{} pixels", size_.width, size_.height);
    }
    paint(1);
    image.rgb.resize(static_cast<std::size_t>(size_.width) *
                     static_cast<std::size_t>(size_.height) * 3);
    glPixelStorei(GL_PACK_ALIGNMENT, 1);
    glReadPixels(0, 0, size_.width, size_.height, GL_RGB, GL_UNSIGNED_BYTE, image.rgb.data());
    return image;
}

}  // namespace ringside
