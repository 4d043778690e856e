// The functions of OpenGL, GLX and EGL that the shim calls itself. It links none of those
// libraries.
#pragma once

#include <GL/glcorearb.h>

#include <cstdint>

namespace ringside {

using GlHandle = std::uintptr_t;
using GlLookup = void* (*)(const char* name);

// Each row is a member's name, its type, and the function's name.
#define RINGSIDE_GL_CALLS(ROW)                                                        \
    ROW(active_texture, PFNGLACTIVETEXTUREPROC, glActiveTexture)                      \
    ROW(attach_shader, PFNGLATTACHSHADERPROC, glAttachShader)                         \
    ROW(attachment_parameter, PFNGLGETFRAMEBUFFERATTACHMENTPARAMETERIVPROC,           \
        glGetFramebufferAttachmentParameteriv)                                        \
    ROW(bind_buffer, PFNGLBINDBUFFERPROC, glBindBuffer)                               \
    ROW(bind_framebuffer, PFNGLBINDFRAMEBUFFERPROC, glBindFramebuffer)                \
    ROW(bind_texture, PFNGLBINDTEXTUREPROC, glBindTexture)                            \
    ROW(bind_vertex_array, PFNGLBINDVERTEXARRAYPROC, glBindVertexArray)               \
    ROW(blend_equation, PFNGLBLENDEQUATIONSEPARATEPROC, glBlendEquationSeparate)      \
    ROW(blend_equation_of, PFNGLBLENDEQUATIONSEPARATEIPROC, glBlendEquationSeparatei) \
    ROW(blend_function, PFNGLBLENDFUNCSEPARATEPROC, glBlendFuncSeparate)              \
    ROW(blend_function_of, PFNGLBLENDFUNCSEPARATEIPROC, glBlendFuncSeparatei)         \
    ROW(blit_framebuffer, PFNGLBLITFRAMEBUFFERPROC, glBlitFramebuffer)                \
    ROW(colour_mask, PFNGLCOLORMASKPROC, glColorMask)                                 \
    ROW(colour_mask_of, PFNGLCOLORMASKIPROC, glColorMaski)                            \
    ROW(compile_shader, PFNGLCOMPILESHADERPROC, glCompileShader)                      \
    ROW(create_program, PFNGLCREATEPROGRAMPROC, glCreateProgram)                      \
    ROW(create_shader, PFNGLCREATESHADERPROC, glCreateShader)                         \
    ROW(delete_shader, PFNGLDELETESHADERPROC, glDeleteShader)                         \
    ROW(disable, PFNGLDISABLEPROC, glDisable)                                         \
    ROW(disable_of, PFNGLDISABLEIPROC, glDisablei)                                    \
    ROW(draw_arrays, PFNGLDRAWARRAYSPROC, glDrawArrays)                               \
    ROW(enable, PFNGLENABLEPROC, glEnable)                                            \
    ROW(enable_of, PFNGLENABLEIPROC, glEnablei)                                       \
    ROW(framebuffer_texture, PFNGLFRAMEBUFFERTEXTURE2DPROC, glFramebufferTexture2D)   \
    ROW(gen_framebuffers, PFNGLGENFRAMEBUFFERSPROC, glGenFramebuffers)                \
    ROW(gen_textures, PFNGLGENTEXTURESPROC, glGenTextures)                            \
    ROW(gen_vertex_arrays, PFNGLGENVERTEXARRAYSPROC, glGenVertexArrays)               \
    ROW(get_booleans, PFNGLGETBOOLEANVPROC, glGetBooleanv)                            \
    ROW(get_floats, PFNGLGETFLOATVPROC, glGetFloatv)                                  \
    ROW(get_integers, PFNGLGETINTEGERVPROC, glGetIntegerv)                            \
    ROW(get_program, PFNGLGETPROGRAMIVPROC, glGetProgramiv)                           \
    ROW(get_string, PFNGLGETSTRINGPROC, glGetString)                                  \
    ROW(is_enabled, PFNGLISENABLEDPROC, glIsEnabled)                                  \
    ROW(link_program, PFNGLLINKPROGRAMPROC, glLinkProgram)                            \
    ROW(pixel_store, PFNGLPIXELSTOREIPROC, glPixelStorei)                             \
    ROW(polygon_mode, PFNGLPOLYGONMODEPROC, glPolygonMode)                            \
    ROW(read_pixels, PFNGLREADPIXELSPROC, glReadPixels)                               \
    ROW(shader_source, PFNGLSHADERSOURCEPROC, glShaderSource)                         \
    ROW(texture_image, PFNGLTEXIMAGE2DPROC, glTexImage2D)                             \
    ROW(texture_parameter, PFNGLTEXPARAMETERIPROC, glTexParameteri)                   \
    ROW(texture_part, PFNGLTEXSUBIMAGE2DPROC, glTexSubImage2D)                        \
    ROW(uniform, PFNGLUNIFORM3IPROC, glUniform3i)                                     \
    ROW(uniform_location, PFNGLGETUNIFORMLOCATIONPROC, glGetUniformLocation)          \
    ROW(use_program, PFNGLUSEPROGRAMPROC, glUseProgram)                               \
    ROW(viewport, PFNGLVIEWPORTPROC, glViewport)                                      \
    ROW(viewport_of, PFNGLVIEWPORTINDEXEDFPROC, glViewportIndexedf)

// Those that the context's version lacks must not be called, whether or not they were found.
struct GlCalls {
#define RINGSIDE_DECLARE(member, Type, name) Type member = nullptr;
    RINGSIDE_GL_CALLS(RINGSIDE_DECLARE)
#undef RINGSIDE_DECLARE

    void load(GlLookup look_up) {
#define RINGSIDE_LOAD(member, Type, name) member = reinterpret_cast<Type>(look_up(#name));
        RINGSIDE_GL_CALLS(RINGSIDE_LOAD)
#undef RINGSIDE_LOAD
    }

    [[nodiscard]] GLint integer(GLenum name) const {
        GLint value = 0;
        get_integers(name, &value);
        return value;
    }
    [[nodiscard]] GLuint name_of(GLenum binding) const {
        return static_cast<GLuint>(integer(binding));
    }
};

// What kind of OpenGL a context has. Asking it about anything else would leave an error behind.
struct GlDialect {
    bool is_embedded = false;
    int version = 0;  // 33 for 3.3.
    bool has_fixed_functions = false;
    bool lacks_gpu = false;

    // Blending and the viewport then differ from one output to the next.
    [[nodiscard]] bool is_indexed() const { return !is_embedded && version >= 41; }
};

}  // namespace ringside
