#include "overlay/render/renderer.h"

#include <imgui.h>

#include "base/system/shared_library.h"

#if __has_include(<backends/imgui_impl_opengl3.h>)
#include <backends/imgui_impl_opengl3.h>
#else
#include <imgui_impl_opengl3.h>
#endif

#include <cmath>

namespace ringside {
namespace {

// The height is known only after the layout, so that happens on a sheet taller than any HUD.
constexpr float kSheetHeight = 16384;

constexpr float kSmallestScale = 0.5F;
constexpr float kLargestStretch = 6;

// Below this the user wants to see through the lanes too.
constexpr float kNearlyOpaque = 0.9F;

void clear_to(const GlFunctions& gl, Rgb colour, float opacity) {
    // A compositor takes the colours to be multiplied by the opacity already.
    const float unit = opacity / 255;
    gl.clear_color(static_cast<float>(colour.red) * unit, static_cast<float>(colour.green) * unit,
                   static_cast<float>(colour.blue) * unit, opacity);
    gl.clear(GL_COLOR_BUFFER_BIT);
}

}  // namespace

GlTarget::GlTarget(const GlFunctions& gl, Size size)
    : gl_(gl),
      storage_(gl.gen_renderbuffers, gl.delete_renderbuffers),
      framebuffer_(gl.gen_framebuffers, gl.delete_framebuffers) {
    gl.bind_renderbuffer(GL_RENDERBUFFER, storage_.name());
    gl.renderbuffer_storage(GL_RENDERBUFFER, GL_RGBA8, size.width, size.height);
    gl.bind_framebuffer(GL_FRAMEBUFFER, framebuffer_.name());
    gl.framebuffer_renderbuffer(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER,
                                storage_.name());
}

bool GlTarget::bind() const {
    gl_.bind_framebuffer(GL_FRAMEBUFFER, framebuffer_.name());
    return gl_.check_framebuffer_status(GL_FRAMEBUFFER) == GL_FRAMEBUFFER_COMPLETE;
}

Renderer::Renderer(const GlFunctions& gl)
    : gl_(gl), atlas_texture_(gl_.gen_textures, gl_.delete_textures) {
    gl_.bind_texture(GL_TEXTURE_2D, atlas_texture_.name());
    gl_.tex_parameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl_.tex_parameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl_.tex_image_2d(GL_TEXTURE_2D, 0, GL_RGBA8, LaneAtlas::kWidth, LaneAtlas::kHeight, 0, GL_RGBA,
                     GL_UNSIGNED_BYTE, nullptr);
}

Result<std::unique_ptr<Renderer>> Renderer::create(GlLoader loader) {
    const GlFunctions gl = TRY(GlFunctions::load(loader));
    // Dear ImGui's back end loads it by this name, and asserts if it cannot.
    if (!SharedLibrary::load("libGL.so.1")) {
        return fail("libGL.so.1 is missing; install your distribution's libgl1");
    }
    return std::unique_ptr<Renderer>{new Renderer{gl}};
}

Renderer::~Renderer() {
    unload_fonts();
}

void Renderer::unload_fonts() {
    if (context_ != nullptr) {
        ImGui::SetCurrentContext(context_);
        ImGui_ImplOpenGL3_Shutdown();
        ImGui::DestroyContext(std::exchange(context_, nullptr));
    }
}

// A new context is the one way to change fonts that every version of Dear ImGui has.
void Renderer::load_fonts(float scale) {
    unload_fonts();
    scale_ = scale;
    context_ = ImGui::CreateContext();
    ImGui::SetCurrentContext(context_);
    ImGui::GetIO().IniFilename = nullptr;
    ImGui::GetIO().LogFilename = nullptr;
    faces_ = fonts_.load(scale);
    ImGui_ImplOpenGL3_Init("#version 130");
}

void Renderer::set_sheet(const Sheet& sheet) {
    sheet_ = sheet;
    is_compact_ = false;
    if (scale_ != sheet.scale) {
        load_fonts(sheet.scale);
    }
}

void Renderer::lay_out(const View& view, const HudState& state, bool only_lanes) {
    only_lanes_ = only_lanes;
    const auto width = static_cast<float>(sheet_.width);
    ImGui::GetIO().DisplaySize = {width, kSheetHeight};
    ImGui_ImplOpenGL3_NewFrame();
    ImGui::NewFrame();
    atlas_.start(state.theme, opacity_ < kNearlyOpaque ? opacity_ / 2 : 1);
    layout_ = draw_hud({ImGui::GetBackgroundDrawList(), faces_, &atlas_, atlas_texture_.name(),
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

Size Renderer::compose(const View& view, const HudState& state, float opacity) {
    opacity_ = opacity;
    background_ = theme::kBackground.in(state.theme);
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
    size_ = {sheet_.width,
             sheet_.is_filled ? sheet_.most_height : std::min(height, sheet_.most_height)};
    ImGui::GetDrawData()->DisplaySize = {static_cast<float>(size_.width),
                                         static_cast<float>(size_.height)};
    return size_;
}

bool Renderer::compose_lanes(const View& view, const HudState& state) {
    if (opacity_ < kNearlyOpaque || !view.marks.empty() || state.inspection ||
        state.shape() == HudShape::card) {
        return false;
    }
    const Layout before = layout_;
    lay_out(view, state, true);
    ImGui::GetDrawData()->DisplaySize = {static_cast<float>(size_.width),
                                         static_cast<float>(size_.height)};
    return layout_.rows == before.rows && layout_.height == before.height;
}

void Renderer::upload_lanes() {
    if (const auto rows = static_cast<int>(atlas_.pixels().size() / LaneAtlas::kWidth); rows > 0) {
        gl_.bind_texture(GL_TEXTURE_2D, atlas_texture_.name());
        gl_.tex_sub_image_2d(GL_TEXTURE_2D, 0, 0, 0, LaneAtlas::kWidth, rows, GL_RGBA,
                             GL_UNSIGNED_BYTE, atlas_.pixels().data());
    }
}

void Renderer::paint() {
    upload_lanes();
    gl_.viewport(0, 0, size_.width, size_.height);
    if (!only_lanes_) {
        clear_to(gl_, background_, opacity_);
    }
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Renderer::paint_within(Size surface, int left, int top) {
    upload_lanes();
    clear_to(gl_, {}, 0);
    gl_.enable(GL_SCISSOR_TEST);
    gl_.scissor(left, surface.height - top - size_.height, size_.width, size_.height);
    clear_to(gl_, background_, opacity_);
    gl_.disable(GL_SCISSOR_TEST);
    ImDrawData& data = *ImGui::GetDrawData();
    data.DisplayPos = {static_cast<float>(-left), static_cast<float>(-top)};
    data.DisplaySize = {static_cast<float>(surface.width), static_cast<float>(surface.height)};
    ImGui_ImplOpenGL3_RenderDrawData(&data);
}

Result<Image> Renderer::photograph(const View& view, const HudState& state) {
    Image image{compose(view, state, 1), {}};
    const GlTarget target{gl_, size_};
    if (!target.bind()) {
        return fail("OpenGL cannot draw a picture of {}x{} pixels", size_.width, size_.height);
    }
    paint();
    image.rgb.resize(static_cast<std::size_t>(size_.width) *
                     static_cast<std::size_t>(size_.height) * 3);
    gl_.pixel_storei(GL_PACK_ALIGNMENT, 1);
    gl_.read_pixels(0, 0, size_.width, size_.height, GL_RGB, GL_UNSIGNED_BYTE, image.rgb.data());
    return image;
}

}  // namespace ringside
