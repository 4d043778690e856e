// Each of these sets a part of OpenGL's state as the HUD needs it, and puts the program's back.
#pragma once

#include <array>
#include <span>

#include "inject/gl_calls.h"

namespace ringside {

class GlKeeper {
public:
    GlKeeper(const GlKeeper&) = delete;
    GlKeeper& operator=(const GlKeeper&) = delete;

protected:
    GlKeeper(const GlCalls& gl, GlDialect dialect) : gl_(gl), dialect_(dialect) {}
    ~GlKeeper() = default;

    const GlCalls& gl_;
    GlDialect dialect_;
};

// Turns off all that would reject or change a pixel, and turns blending on.
class GlSwitches : GlKeeper {
public:
    GlSwitches(const GlCalls& gl, GlDialect dialect) : GlKeeper(gl, dialect) {
        constexpr GLenum kAlphaTest = 0x0BC0;
        constexpr GLenum kPolygonStipple = 0x0B42;
        constexpr GLenum kFewestClipDistances = 8;
        change(GL_BLEND, true);
        turn_off({GL_SCISSOR_TEST, GL_DEPTH_TEST, GL_STENCIL_TEST, GL_CULL_FACE,
                  GL_RASTERIZER_DISCARD, GL_SAMPLE_ALPHA_TO_COVERAGE, GL_SAMPLE_COVERAGE});
        if (dialect.has_fixed_functions) {
            turn_off({kAlphaTest, kPolygonStipple});
        }
        if (dialect.is_embedded) {
            return;
        }
        turn_off({GL_FRAMEBUFFER_SRGB, GL_COLOR_LOGIC_OP, GL_POLYGON_SMOOTH});
        for (GLenum distance = 0; distance < kFewestClipDistances; ++distance) {
            change(GL_CLIP_DISTANCE0 + distance, false);
        }
    }
    ~GlSwitches() {
        for (const GLenum name : std::span{changed_}.first(count_)) {
            set(name, name != GL_BLEND);
        }
    }

private:
    void turn_off(std::initializer_list<GLenum> names) {
        for (const GLenum name : names) {
            change(name, false);
        }
    }

    void change(GLenum name, bool is_on) {
        if ((gl_.is_enabled(name) == GL_TRUE) != is_on) {
            set(name, is_on);
            changed_[count_++] = name;
        }
    }

    void set(GLenum name, bool is_on) const {
        if (dialect_.is_indexed() && (name == GL_BLEND || name == GL_SCISSOR_TEST)) {
            (is_on ? gl_.enable_of : gl_.disable_of)(name, 0);
        } else {
            (is_on ? gl_.enable : gl_.disable)(name);
        }
    }

    std::array<GLenum, 24> changed_{};
    std::size_t count_ = 0;
};

// How a triangle's pixels are combined with the frame's, and where.
class GlOutput : GlKeeper {
public:
    using Viewport = std::array<GLfloat, 4>;

    GlOutput(const GlCalls& gl, GlDialect dialect, Viewport viewport) : GlKeeper(gl, dialect) {
        theirs_.factors = {gl.name_of(GL_BLEND_SRC_RGB), gl.name_of(GL_BLEND_DST_RGB),
                           gl.name_of(GL_BLEND_SRC_ALPHA), gl.name_of(GL_BLEND_DST_ALPHA)};
        theirs_.equations = {gl.name_of(GL_BLEND_EQUATION_RGB),
                             gl.name_of(GL_BLEND_EQUATION_ALPHA)};
        gl.get_booleans(GL_COLOR_WRITEMASK, theirs_.mask.data());
        gl.get_floats(GL_VIEWPORT, theirs_.viewport.data());
        if (!dialect.is_embedded) {
            gl.get_integers(GL_POLYGON_MODE, theirs_.modes.data());
        }
        set({.viewport = viewport});
    }
    ~GlOutput() { set(theirs_); }

private:
    struct Settings {
        std::array<GLenum, 4> factors{GL_ONE, GL_ONE_MINUS_SRC_ALPHA, GL_ONE,
                                      GL_ONE_MINUS_SRC_ALPHA};
        std::array<GLenum, 2> equations{GL_FUNC_ADD, GL_FUNC_ADD};
        std::array<GLboolean, 4> mask{GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE};
        std::array<GLint, 2> modes{GL_FILL, GL_FILL};  // Of the front and the back.
        Viewport viewport{};
    };

    void set(const Settings& settings) const {
        const auto& [factors, equations, mask, modes, area] = settings;
        if (dialect_.is_indexed()) {
            gl_.blend_function_of(0, factors[0], factors[1], factors[2], factors[3]);
            gl_.blend_equation_of(0, equations[0], equations[1]);
            gl_.colour_mask_of(0, mask[0], mask[1], mask[2], mask[3]);
            gl_.viewport_of(0, area[0], area[1], area[2], area[3]);
        } else {
            gl_.blend_function(factors[0], factors[1], factors[2], factors[3]);
            gl_.blend_equation(equations[0], equations[1]);
            gl_.colour_mask(mask[0], mask[1], mask[2], mask[3]);
            gl_.viewport(static_cast<GLint>(area[0]), static_cast<GLint>(area[1]),
                         static_cast<GLint>(area[2]), static_cast<GLint>(area[3]));
        }
        if (theirs_.modes == Settings{}.modes) {
            return;
        }
        gl_.polygon_mode(GL_FRONT_AND_BACK, static_cast<GLenum>(modes[0]));
        if (dialect_.has_fixed_functions) {
            gl_.polygon_mode(GL_BACK, static_cast<GLenum>(modes[1]));
        }
    }

    Settings theirs_;
};

// Pixels go to or come from plain memory, with their rows packed.
class GlTransfer : GlKeeper {
public:
    struct Direction {
        GLenum target;
        GLenum binding;
        std::array<GLenum, 4> stores;  // The alignment comes first.
    };
    static constexpr Direction kUpload{
        GL_PIXEL_UNPACK_BUFFER,
        GL_PIXEL_UNPACK_BUFFER_BINDING,
        {GL_UNPACK_ALIGNMENT, GL_UNPACK_ROW_LENGTH, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SKIP_PIXELS}};
    static constexpr Direction kDownload{
        GL_PIXEL_PACK_BUFFER,
        GL_PIXEL_PACK_BUFFER_BINDING,
        {GL_PACK_ALIGNMENT, GL_PACK_ROW_LENGTH, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_PIXELS}};

    GlTransfer(const GlCalls& gl, const Direction& direction)
        : GlKeeper(gl, {}), direction_(direction), buffer_(gl.name_of(direction.binding)) {
        for (std::size_t store = 0; store < stores_.size(); ++store) {
            stores_[store] = gl.integer(direction.stores[store]);
        }
        set(0, {4, 0, 0, 0});
    }
    ~GlTransfer() { set(buffer_, stores_); }

private:
    void set(GLuint buffer, const std::array<GLint, 4>& stores) const {
        gl_.bind_buffer(direction_.target, buffer);
        for (std::size_t store = 0; store < stores.size(); ++store) {
            gl_.pixel_store(direction_.stores[store], stores[store]);
        }
    }

    const Direction& direction_;
    GLuint buffer_;
    std::array<GLint, 4> stores_{};
};

// Drawing and reading go to the window, and the first texture unit is the active one.
class GlBindings : GlKeeper {
public:
    GlBindings(const GlCalls& gl, GlDialect dialect)
        : GlKeeper(gl, dialect),
          drawn_(gl.name_of(GL_DRAW_FRAMEBUFFER_BINDING)),
          read_(gl.name_of(GL_READ_FRAMEBUFFER_BINDING)),
          unit_(gl.name_of(GL_ACTIVE_TEXTURE)),
          vertices_(gl.name_of(GL_VERTEX_ARRAY_BINDING)) {
        gl.bind_framebuffer(GL_FRAMEBUFFER, 0);
        gl.active_texture(GL_TEXTURE0);
        texture_ = gl.name_of(GL_TEXTURE_BINDING_2D);
    }
    ~GlBindings() {
        gl_.bind_vertex_array(vertices_);
        gl_.bind_texture(GL_TEXTURE_2D, texture_);
        gl_.active_texture(unit_);
        gl_.bind_framebuffer(GL_DRAW_FRAMEBUFFER, drawn_);
        gl_.bind_framebuffer(GL_READ_FRAMEBUFFER, read_);
    }

private:
    GLuint drawn_;
    GLuint read_;
    GLuint unit_;
    GLuint vertices_;
    GLuint texture_ = 0;
};

}  // namespace ringside
