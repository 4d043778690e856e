#include "overlay/render/gl_functions.h"

#include <string_view>

namespace ringside {

Result<GlFunctions> GlFunctions::load(GlLoader loader) {
    const char* missing = nullptr;
    const auto find = [&]<class Function>(Function& function, const char* name) {
        function = reinterpret_cast<Function>(loader(name));
        if (function == nullptr) {
            missing = name;
        }
    };
    GlFunctions gl;
    find(gl.bind_framebuffer, "glBindFramebuffer");
    find(gl.bind_renderbuffer, "glBindRenderbuffer");
    find(gl.bind_texture, "glBindTexture");
    find(gl.check_framebuffer_status, "glCheckFramebufferStatus");
    find(gl.clear, "glClear");
    find(gl.clear_color, "glClearColor");
    find(gl.delete_framebuffers, "glDeleteFramebuffers");
    find(gl.delete_renderbuffers, "glDeleteRenderbuffers");
    find(gl.delete_textures, "glDeleteTextures");
    find(gl.disable, "glDisable");
    find(gl.enable, "glEnable");
    find(gl.framebuffer_renderbuffer, "glFramebufferRenderbuffer");
    find(gl.gen_framebuffers, "glGenFramebuffers");
    find(gl.gen_renderbuffers, "glGenRenderbuffers");
    find(gl.gen_textures, "glGenTextures");
    find(gl.get_integerv, "glGetIntegerv");
    find(gl.pixel_storei, "glPixelStorei");
    find(gl.read_pixels, "glReadPixels");
    find(gl.renderbuffer_storage, "glRenderbufferStorage");
    find(gl.scissor, "glScissor");
    find(gl.tex_image_2d, "glTexImage2D");
    find(gl.tex_parameteri, "glTexParameteri");
    find(gl.tex_sub_image_2d, "glTexSubImage2D");
    find(gl.viewport, "glViewport");
    if (missing != nullptr) {
        return fail("the graphics driver has no OpenGL 3.0: it lacks {}", missing);
    }
    // A loader may return functions that the context lacks. One before 3.0 leaves this at zero.
    GLint version = 0;
    gl.get_integerv(GL_MAJOR_VERSION, &version);
    if (version < 3) {
        return fail("the graphics driver has no OpenGL 3.0");
    }
    return gl;
}

bool is_software_gl(GlLoader loader) {
    const auto get_string = reinterpret_cast<PFNGLGETSTRINGPROC>(loader("glGetString"));
    if (get_string == nullptr) {
        return false;
    }
    const auto* name = reinterpret_cast<const char*>(get_string(GL_RENDERER));
    return name != nullptr && std::string_view{name}.starts_with("llvmpipe");
}

}  // namespace ringside
