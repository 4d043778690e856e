// How OpenGL's functions are found in the current context.
#pragma once

namespace ringside {

using GlFunction = void (*)();
using GlLoader = GlFunction (*)(const char* name);

}  // namespace ringside
