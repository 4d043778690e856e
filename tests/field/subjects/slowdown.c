// Preloaded into a game that draws with SDL, this makes each frame a tenth longer.
#include <dlfcn.h>
#include <stdint.h>
#include <time.h>

static int64_t now_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (int64_t)now.tv_sec * 1000000000 + now.tv_nsec;
}

// It seldom looks at the clock, so that the time is its own.
__attribute__((noinline)) void planted_slowdown(int64_t until) {
    while (now_ns() < until) {
        for (volatile int turn = 0; turn < 5000; ++turn) {
        }
    }
}

// NOLINTNEXTLINE(readability-identifier-naming): it is SDL's name.
void SDL_GL_SwapWindow(void* window) {
    static void (*swap)(void*);
    static int64_t frame_began;
    const int64_t longest_frame = 100000000;  // A longer one is loading.
    if (!swap) {
        // The renderer is a plug-in, so its libraries do not come next in the search.
        swap = (void (*)(void*))dlsym(dlopen("libSDL2-2.0.so.0", RTLD_LAZY), "SDL_GL_SwapWindow");
    }
    swap(window);
    const int64_t now = now_ns();
    if (now - frame_began < longest_frame) {
        planted_slowdown(now + (now - frame_began) / 10);
    }
    frame_began = now_ns();
}
