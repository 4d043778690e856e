#include "inject/gl_painter.h"

#include "inject/easel_reader.h"
#include "inject/gl_state.h"

namespace ringside {
namespace {

// One triangle that covers the viewport.
constexpr const char* kVertexShader = R"(
void main() {
    gl_Position = vec4(gl_VertexID == 1 ? 3.0 : -1.0, gl_VertexID == 2 ? 3.0 : -1.0, 0.0, 1.0);
})";

// `place` is the picture's top left pixel, and whether the window encodes what is written.
constexpr const char* kFragmentShader = R"(
precision highp float;
precision highp int;
uniform sampler2D picture;
uniform ivec3 place;
out vec4 colour;
void main() {
    colour = texelFetch(picture, (ivec2(gl_FragCoord.xy) - place.xy) * ivec2(1, -1), 0);
    if (place.z != 0 && colour.a > 0.0) {
        vec3 plain = colour.rgb / colour.a;
        colour.rgb = colour.a * mix(pow((plain + 0.055) / 1.055, vec3(2.4)), plain / 12.92,
                                    lessThan(plain, vec3(0.04045)));
    }
})";

// GLX or EGL.
struct GlSystem {
    bool is_egl;
    void* sought_for = nullptr;  // The swap among whose libraries it was last looked for.
    GlHandle (*current_context)() = nullptr;
    void* current_window = nullptr;
    void* query = nullptr;
    GlCalls gl{};

    void find(WindowSystemLookup look_up, void* swap);
    [[nodiscard]] bool draws_into(GlHandle window) const;
    [[nodiscard]] FrameSize size_of(GlHandle display, GlHandle window) const;
};

void GlSystem::find(WindowSystemLookup look_up, void* swap) {
    if (current_context != nullptr || std::exchange(sought_for, swap) == swap) {
        return;
    }
    void* loader = look_up(is_egl ? "eglGetProcAddress" : "glXGetProcAddressARB", swap);
    current_window = look_up(is_egl ? "eglGetCurrentSurface" : "glXGetCurrentDrawable", swap);
    query = look_up(is_egl ? "eglQuerySurface" : "glXQueryDrawable", swap);
    if (loader != nullptr && current_window != nullptr && query != nullptr) {
        gl.load(reinterpret_cast<GlLookup>(loader));
        current_context = reinterpret_cast<GlHandle (*)()>(
            look_up(is_egl ? "eglGetCurrentContext" : "glXGetCurrentContext", swap));
    }
}

bool GlSystem::draws_into(GlHandle window) const {
    constexpr int kEglDraw = 0x3059;
    if (current_context == nullptr || window == 0) {
        return false;
    }
    return window == (is_egl ? reinterpret_cast<GlHandle (*)(int)>(current_window)(kEglDraw)
                             : reinterpret_cast<GlHandle (*)()>(current_window)());
}

FrameSize GlSystem::size_of(GlHandle display, GlHandle window) const {
    constexpr std::array kEglSides{0x3057, 0x3056};
    constexpr std::array kGlxSides{0x801D, 0x801E};
    const auto ask = reinterpret_cast<void (*)(GlHandle, GlHandle, int, int*)>(query);
    FrameSize size;
    ask(display, window, (is_egl ? kEglSides : kGlxSides)[0], &size.width);
    ask(display, window, (is_egl ? kEglSides : kGlxSides)[1], &size.height);
    return size;
}

// The HUD's objects in one context.
struct GlContextKit {
    GlHandle display = 0;
    GlHandle context = 0;
    GlDialect dialect{};
    GLuint program = 0;
    GLint place = 0;
    GLuint vertices = 0;
    GLuint texture = 0;
    GLuint framebuffer = 0;
    PlacedPicture uploaded{};
};

// Asking X11 for a window's size is a round trip, so it is done only now and then, and when the
// program's viewport has changed.
struct GlWindowSize {
    GlHandle window = 0;
    FrameSize size{};
    std::int64_t asked = 0;
    std::array<GLint, 4> viewport{};
};

constinit pthread_mutex_t gl_turn = PTHREAD_MUTEX_INITIALIZER;
constinit std::array gl_systems{GlSystem{true}, GlSystem{false}};
constinit std::array<GlContextKit, 32> gl_kits{};
constinit std::array<GlWindowSize, 16> gl_windows{};
constinit EaselReader gl_easel;

FrameSize recent_size_of(const GlSystem& system, GlHandle display, GlHandle window) {
    constexpr std::int64_t kLongestAgeNs = 1'000'000'000;
    constexpr std::int64_t kShortestAgeNs = 100'000'000;
    std::array<GLint, 4> viewport{};
    system.gl.get_integers(GL_VIEWPORT, viewport.data());
    auto* known = std::ranges::find(gl_windows, window, &GlWindowSize::window);
    if (known == gl_windows.end()) {
        known = std::ranges::min_element(gl_windows, {}, &GlWindowSize::asked);
    }
    if (const std::int64_t now = WireWriter::now();
        known->window != window ||
        now - known->asked > (known->viewport == viewport ? kLongestAgeNs : kShortestAgeNs)) {
        *known = {window, system.size_of(display, window), now, viewport};
    }
    return known->size;
}

// From "4.6 (Core Profile) Mesa" or "OpenGL ES 3.2 NVIDIA".
GlDialect dialect_of(const GlCalls& gl) {
    const auto* text = reinterpret_cast<const char*>(gl.get_string(GL_VERSION));
    const char* digits = text == nullptr ? nullptr : std::strpbrk(text, "123456789");
    if (digits == nullptr || digits[1] != '.') {
        return {};
    }
    GlDialect dialect{digits != text, 10 * (digits[0] - '0') + (digits[2] - '0')};
    if (!dialect.is_embedded && dialect.version >= 30) {
        const bool is_core =
            dialect.version >= 32
                ? (gl.integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) != 0
                : dialect.version == 31;
        dialect.has_fixed_functions = !is_core && (gl.integer(GL_CONTEXT_FLAGS) &
                                                   GL_CONTEXT_FLAG_FORWARD_COMPATIBLE_BIT) == 0;
    }
    const auto* renderer = reinterpret_cast<const char*>(gl.get_string(GL_RENDERER));
    dialect.lacks_gpu = renderer != nullptr && std::strstr(renderer, "llvmpipe") != nullptr;
    return dialect;
}

// Null if there are too many contexts.
GlContextKit* kit_for(const GlSystem& system, GlHandle display) {
    const GlHandle context = system.current_context();
    auto* kit = std::ranges::find(gl_kits, context, &GlContextKit::context);
    if (kit != gl_kits.end()) {
        return kit;
    }
    kit = std::ranges::find(gl_kits, GlHandle{0}, &GlContextKit::context);
    return kit == gl_kits.end() ? nullptr : &(*kit = {display, context, dialect_of(system.gl)});
}

bool build_program(const GlCalls& gl, GlContextKit& kit) {
    const char* desktop = kit.dialect.version >= 31 ? "#version 140" : "#version 130";
    kit.program = gl.create_program();
    for (const auto& [stage, body] : {std::pair{GLenum{GL_VERTEX_SHADER}, kVertexShader},
                                      std::pair{GLenum{GL_FRAGMENT_SHADER}, kFragmentShader}}) {
        const std::array parts{kit.dialect.is_embedded ? "#version 300 es" : desktop, body};
        const GLuint shader = gl.create_shader(stage);
        gl.shader_source(shader, parts.size(), parts.data(), nullptr);
        gl.compile_shader(shader);
        gl.attach_shader(kit.program, shader);
        gl.delete_shader(shader);
    }
    gl.link_program(kit.program);
    GLint is_linked = GL_FALSE;
    gl.get_program(kit.program, GL_LINK_STATUS, &is_linked);
    if (is_linked == GL_FALSE) {
        return false;
    }
    kit.place = gl.uniform_location(kit.program, "place");
    gl.gen_vertex_arrays(1, &kit.vertices);
    return true;
}

void make_texture(const GlCalls& gl, GlContextKit& kit) {
    gl.gen_framebuffers(1, &kit.framebuffer);
    gl.gen_textures(1, &kit.texture);
    gl.bind_texture(GL_TEXTURE_2D, kit.texture);
    // With one level it is complete, whichever sampler the program has bound.
    gl.texture_parameter(GL_TEXTURE_2D, GL_TEXTURE_MAX_LEVEL, 0);
    gl.texture_parameter(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
    gl.texture_parameter(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
    gl.bind_framebuffer(GL_READ_FRAMEBUFFER, kit.framebuffer);
    gl.framebuffer_texture(GL_READ_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, kit.texture,
                           0);
}

void upload(const GlCalls& gl, GlContextKit& kit, const PlacedPicture& picture) {
    const PlacedPicture before = std::exchange(kit.uploaded, picture);
    gl.bind_texture(GL_TEXTURE_2D, kit.texture);
    if (before.number == picture.number) {
        return;
    }
    const GlTransfer transfer{gl, GlTransfer::kUpload};
    if (before.width != picture.width || before.height != picture.height) {
        // Mesa lays the texture out as the format says. A window has blue first.
        const GLenum format = kit.dialect.is_embedded ? GL_RGBA : GL_BGRA;
        gl.texture_image(GL_TEXTURE_2D, 0, kit.dialect.is_embedded ? GL_RGBA8 : GL_RGBA,
                         picture.width, picture.height, 0, format, GL_UNSIGNED_BYTE, nullptr);
    }
    gl.texture_part(GL_TEXTURE_2D, 0, 0, 0, picture.width, picture.height, GL_RGBA,
                    GL_UNSIGNED_BYTE, picture.pixels);
}

// OpenGL ES has no switch for that.
bool always_encodes(const GlCalls& gl, GlDialect dialect) {
    GLint encoding = GL_LINEAR;
    if (dialect.is_embedded) {
        gl.attachment_parameter(GL_DRAW_FRAMEBUFFER, GL_BACK,
                                GL_FRAMEBUFFER_ATTACHMENT_COLOR_ENCODING, &encoding);
    }
    return encoding == GL_SRGB;
}

// A program that has been deleted lives only for as long as it is in use, and one that is feeding
// a transform back cannot be changed.
bool can_set_aside(const GlCalls& gl, GlDialect dialect, GLuint program) {
    GLint is_deleted = GL_FALSE;
    if (program != 0) {
        gl.get_program(program, GL_DELETE_STATUS, &is_deleted);
    }
    const bool may_feed_back = dialect.is_embedded || dialect.version >= 40;
    return is_deleted == GL_FALSE &&
           (!may_feed_back || gl.integer(GL_TRANSFORM_FEEDBACK_ACTIVE) == GL_FALSE);
}

// It needs no program, and is opaque. In memory a window's top row comes first, like the picture's,
// so software OpenGL can copy the rows as they are.
void copy_picture(const GlCalls& gl, const GlContextKit& kit, int bottom) {
    const PlacedPicture& picture = kit.uploaded;
    gl.bind_framebuffer(GL_READ_FRAMEBUFFER, kit.framebuffer);
    gl.blit_framebuffer(0, picture.height, picture.width, 0, picture.left, bottom,
                        picture.left + picture.width, bottom + picture.height, GL_COLOR_BUFFER_BIT,
                        GL_NEAREST);
}

void blend_picture(const GlCalls& gl, const GlContextKit& kit, int bottom) {
    const PlacedPicture& picture = kit.uploaded;
    const GLuint theirs = gl.name_of(GL_CURRENT_PROGRAM);
    const GlOutput output{gl,
                          kit.dialect,
                          {static_cast<float>(picture.left), static_cast<float>(bottom),
                           static_cast<float>(picture.width), static_cast<float>(picture.height)}};
    gl.use_program(kit.program);
    gl.uniform(kit.place, picture.left, bottom + picture.height - 1,
               always_encodes(gl, kit.dialect) ? 1 : 0);
    gl.bind_vertex_array(kit.vertices);
    gl.draw_arrays(GL_TRIANGLES, 0, 3);
    gl.use_program(theirs);
}

// Its first pixel is of the background, which lets the most through.
EaselFault draw_picture(const GlCalls& gl, GlContextKit& kit, FrameSize frame) {
    const PlacedPicture& picture = kit.uploaded;
    const int bottom = frame.height - picture.top - picture.height;
    const bool is_multisampled = gl.integer(GL_SAMPLE_BUFFERS) != 0;
    const bool is_copy_exact =
        *picture.pixels >> 24U == 0xFF && !is_multisampled && !always_encodes(gl, kit.dialect);
    const GlSwitches switches{gl, kit.dialect};
    if (!is_copy_exact && can_set_aside(gl, kit.dialect, gl.name_of(GL_CURRENT_PROGRAM))) {
        if (kit.vertices == 0 && (kit.program != 0 || !build_program(gl, kit))) {
            return EaselFault::gl_shader;
        }
        blend_picture(gl, kit, bottom);
    } else if (!is_multisampled || !kit.dialect.is_embedded) {
        copy_picture(gl, kit, bottom);
    }
    return EaselFault::none;
}

void give_gl_frame(const GlCalls& gl, Easel& easel, FrameSize frame) {
    const bool fits = EaselReader::has_room_for(frame);
    if (fits) {
        const GlTransfer transfer{gl, GlTransfer::kDownload};
        gl.read_pixels(0, 0, frame.width, frame.height, GL_RGBA, GL_UNSIGNED_BYTE,
                       easel.frame.pixels.data());
    }
    EaselReader::give_frame(easel, fits ? frame : FrameSize{});
}

EaselFault paint_with(const GlCalls& gl, GlContextKit& kit, Easel& easel, FrameSize frame) {
    if (kit.dialect.version < 30) {
        return EaselFault::old_gl;
    }
    easel.lacks_gpu = kit.dialect.lacks_gpu ? 1 : 0;
    const PlacedPicture picture = gl_easel.picture_for(easel, frame);
    if (picture.number == 0 && !EaselReader::is_frame_wanted(easel)) {
        return EaselFault::none;
    }
    const GlBindings bindings{gl, kit.dialect};
    if (EaselReader::is_frame_wanted(easel)) {
        give_gl_frame(gl, easel, frame);
    }
    if (picture.number == 0) {
        return EaselFault::none;
    }
    if (kit.texture == 0) {
        make_texture(gl, kit);
    }
    upload(gl, kit, picture);
    return draw_picture(gl, kit, frame);
}

}  // namespace

void paint_before_swap(Easel& easel, GlHandle display, GlHandle window, WindowSystemLookup look_up,
                       void* swap) {
    const int error = errno;
    const DrawingTurn turn{gl_turn};
    for (GlSystem& system : gl_systems) {
        system.find(look_up, swap);
        GlContextKit* kit = system.draws_into(window) ? kit_for(system, display) : nullptr;
        if (kit == nullptr) {
            continue;
        }
        const EaselFault fault =
            paint_with(system.gl, *kit, easel, recent_size_of(system, display, window));
        if (fault != EaselFault::none) {
            easel.fault = fault;
        }
        break;
    }
    errno = error;
}

void forget_gl_context(GlHandle context) {
    const DrawingTurn turn{gl_turn};
    for (GlContextKit& kit : gl_kits) {
        kit.context = kit.context == context ? 0 : kit.context;
    }
}

void forget_gl_contexts_of(GlHandle display) {
    const DrawingTurn turn{gl_turn};
    for (GlContextKit& kit : gl_kits) {
        kit.context = kit.display == display ? 0 : kit.context;
    }
}

}  // namespace ringside
