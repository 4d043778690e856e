// The few OpenGL functions that ringside calls itself. They are looked up at run time, so that the
// commands that draw nothing work on a machine with no OpenGL.
#pragma once

#include <GL/glcorearb.h>

#include "base/error.h"
#include "overlay/render/gl_loader.h"

namespace ringside {

struct GlFunctions {
    // Fails unless the current context has OpenGL 3.0.
    static Result<GlFunctions> load(GlLoader loader);

    PFNGLBINDFRAMEBUFFERPROC bind_framebuffer = nullptr;
    PFNGLBINDRENDERBUFFERPROC bind_renderbuffer = nullptr;
    PFNGLBINDTEXTUREPROC bind_texture = nullptr;
    PFNGLCHECKFRAMEBUFFERSTATUSPROC check_framebuffer_status = nullptr;
    PFNGLCLEARPROC clear = nullptr;
    PFNGLCLEARCOLORPROC clear_color = nullptr;
    PFNGLDELETEFRAMEBUFFERSPROC delete_framebuffers = nullptr;
    PFNGLDELETERENDERBUFFERSPROC delete_renderbuffers = nullptr;
    PFNGLDELETETEXTURESPROC delete_textures = nullptr;
    PFNGLDISABLEPROC disable = nullptr;
    PFNGLENABLEPROC enable = nullptr;
    PFNGLFRAMEBUFFERRENDERBUFFERPROC framebuffer_renderbuffer = nullptr;
    PFNGLGENFRAMEBUFFERSPROC gen_framebuffers = nullptr;
    PFNGLGENRENDERBUFFERSPROC gen_renderbuffers = nullptr;
    PFNGLGENTEXTURESPROC gen_textures = nullptr;
    PFNGLGETINTEGERVPROC get_integerv = nullptr;
    PFNGLPIXELSTOREIPROC pixel_storei = nullptr;
    PFNGLREADPIXELSPROC read_pixels = nullptr;
    PFNGLRENDERBUFFERSTORAGEPROC renderbuffer_storage = nullptr;
    PFNGLSCISSORPROC scissor = nullptr;
    PFNGLTEXIMAGE2DPROC tex_image_2d = nullptr;
    PFNGLTEXPARAMETERIPROC tex_parameteri = nullptr;
    PFNGLTEXSUBIMAGE2DPROC tex_sub_image_2d = nullptr;
    PFNGLVIEWPORTPROC viewport = nullptr;
};

// Whether the current context draws on the CPU.
[[nodiscard]] bool is_software_gl(GlLoader loader);

}  // namespace ringside
