// bench-game: presents a window of 640x480 sixty times a second, until it is ended.
// bench-game idle: prints the nanoseconds of a call of eglSwapBuffers that has nothing to present.
#include <EGL/egl.h>
#include <GLFW/glfw3.h>

#include <thread>

#include "base/time.h"

namespace ringside {
namespace {

void time_idle_presents() {
    constexpr int kCalls = 200000;
    const Duration before = thread_cpu_time();
    for (int call = 0; call < kCalls; ++call) {
        eglSwapBuffers(EGL_NO_DISPLAY, EGL_NO_SURFACE);
    }
    fmt::print("{}\n", (thread_cpu_time() - before).count() / kCalls);
}

bool play() {
    glfwInit();
    GLFWwindow* window = glfwCreateWindow(640, 480, "game", nullptr, nullptr);
    if (window == nullptr) {
        return false;
    }
    glfwMakeContextCurrent(window);
    const auto clear = reinterpret_cast<decltype(&glClear)>(glfwGetProcAddress("glClear"));
    for (Timestamp due = monotonic_now(); glfwWindowShouldClose(window) == GLFW_FALSE;) {
        clear(GL_COLOR_BUFFER_BIT);
        glfwSwapBuffers(window);
        glfwPollEvents();
        due = std::max(due + Duration{1s} / 60, monotonic_now());
        std::this_thread::sleep_until(due);
    }
    return true;
}

}  // namespace
}  // namespace ringside

int main(int count, char** /*arguments*/) {
    if (count > 1) {
        ringside::time_idle_presents();
        return 0;
    }
    return ringside::play() ? 0 : 1;
}
