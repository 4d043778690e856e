// Blends the HUD's picture into the back buffer of a program that draws with OpenGL.
#pragma once

#include "inject/easel.h"
#include "inject/gl_calls.h"

namespace ringside {

// Finds a function of GLX or EGL among the libraries of the one that `swap` is in.
using WindowSystemLookup = void* (*)(const char* name, void* swap);

// Call it just before `swap`. It leaves OpenGL's state as it was.
void paint_before_swap(Easel& easel, GlHandle display, GlHandle window, WindowSystemLookup look_up,
                       void* swap);

// A context's handle can come again, for one that has none of its objects.
void forget_gl_context(GlHandle context);
void forget_gl_contexts_of(GlHandle display);

}  // namespace ringside
