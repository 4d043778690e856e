// Preloaded into a GLX program that would run for ever, it ends that after exactly 100 frames.
#include <dlfcn.h>
#include <unistd.h>

// NOLINTNEXTLINE(readability-identifier-naming): the name is GLX's.
extern "C" void glXSwapBuffers(void* display, unsigned long window) {
    static int frames = 0;
    reinterpret_cast<decltype(&glXSwapBuffers)>(dlsym(RTLD_NEXT, "glXSwapBuffers"))(display,
                                                                                    window);
    if (++frames == 100) {
        _exit(0);
    }
}
