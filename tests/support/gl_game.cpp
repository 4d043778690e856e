// test-gl-game KIND: fills two windows with one colour until the file `stop` exists. It swaps with
// OpenGL in an awkward state, and fails if a swap changes that state or leaves an error.
// It adds a dot to the file `frames` for each frame.
//
//   compat, core   a profile of OpenGL, through GLX on X11
//   es             OpenGL ES 3, through EGL
//   orphan         as core, with a program in use that has been deleted
#define GL_GLEXT_PROTOTYPES
#define GLFW_INCLUDE_GLEXT
#include <GLFW/glfw3.h>
#include <fmt/core.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <thread>
#include <vector>

#include "base/time.h"

namespace ringside {
namespace {

constexpr std::array<GLenum, 6> kSwitchedOn{GL_SCISSOR_TEST,       GL_DEPTH_TEST,
                                            GL_STENCIL_TEST,       GL_CULL_FACE,
                                            GL_RASTERIZER_DISCARD, GL_SAMPLE_COVERAGE};
constexpr auto kWatched = std::to_array<GLenum>(
    {GL_BLEND, GL_BLEND_SRC_RGB, GL_BLEND_DST_ALPHA, GL_BLEND_EQUATION_RGB, GL_COLOR_WRITEMASK,
     GL_VIEWPORT, GL_SCISSOR_BOX, GL_CURRENT_PROGRAM, GL_ACTIVE_TEXTURE, GL_TEXTURE_BINDING_2D,
     GL_VERTEX_ARRAY_BINDING, GL_DRAW_FRAMEBUFFER_BINDING, GL_READ_FRAMEBUFFER_BINDING,
     GL_PIXEL_UNPACK_BUFFER_BINDING, GL_PIXEL_PACK_BUFFER_BINDING, GL_UNPACK_ROW_LENGTH,
     GL_UNPACK_ALIGNMENT, GL_PACK_SKIP_ROWS});

struct GameWindow {
    GLFWwindow* handle;
    GLuint framebuffer = 0;
    GLuint buffer = 0;
    GLuint texture = 0;
    GLuint vertices = 0;
};

void use_and_delete_a_program() {
    const char* source = "#version 140\nvoid main() { gl_Position = vec4(0.0); }";
    const GLuint shader = glCreateShader(GL_VERTEX_SHADER);
    glShaderSource(shader, 1, &source, nullptr);
    glCompileShader(shader);
    const GLuint program = glCreateProgram();
    glAttachShader(program, shader);
    glLinkProgram(program);
    glUseProgram(program);
    glDeleteProgram(program);
}

GameWindow open_window(std::string_view kind, const char* title, int left) {
    const bool is_embedded = kind == "es";
    glfwWindowHint(GLFW_CLIENT_API, is_embedded ? GLFW_OPENGL_ES_API : GLFW_OPENGL_API);
    glfwWindowHint(GLFW_CONTEXT_CREATION_API,
                   is_embedded ? GLFW_EGL_CONTEXT_API : GLFW_NATIVE_CONTEXT_API);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, is_embedded ? 0 : 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE,
                   kind == "compat" ? GLFW_OPENGL_COMPAT_PROFILE : GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DECORATED, GLFW_FALSE);
    GameWindow window{glfwCreateWindow(600, 400, title, nullptr, nullptr)};
    glfwSetWindowPos(window.handle, left, 0);
    glfwMakeContextCurrent(window.handle);
    glGenFramebuffers(1, &window.framebuffer);
    glGenBuffers(1, &window.buffer);
    glGenTextures(1, &window.texture);
    glGenVertexArrays(1, &window.vertices);
    if (kind == "orphan") {
        use_and_delete_a_program();
    }
    return window;
}

void fill_window() {
    glBindFramebuffer(GL_FRAMEBUFFER, 0);
    glColorMask(GL_TRUE, GL_TRUE, GL_TRUE, GL_TRUE);
    for (const GLenum name : kSwitchedOn) {
        glDisable(name);
    }
    glClearColor(0.2F, 0.6F, 0.4F, 1);
    glClear(GL_COLOR_BUFFER_BIT);
}

void make_state_awkward(const GameWindow& window) {
    for (const GLenum name : kSwitchedOn) {
        glEnable(name);
    }
    glScissor(1, 2, 3, 4);
    glViewport(5, 6, 7, 8);
    glCullFace(GL_FRONT_AND_BACK);
    glDepthFunc(GL_NEVER);
    glBlendFuncSeparate(GL_ZERO, GL_DST_COLOR, GL_SRC_ALPHA, GL_ONE);
    glBlendEquation(GL_MIN);
    glColorMask(GL_FALSE, GL_TRUE, GL_FALSE, GL_FALSE);
    glBindFramebuffer(GL_FRAMEBUFFER, window.framebuffer);
    glBindBuffer(GL_PIXEL_UNPACK_BUFFER, window.buffer);
    glBindBuffer(GL_PIXEL_PACK_BUFFER, window.buffer);
    glPixelStorei(GL_UNPACK_ROW_LENGTH, 9);
    glPixelStorei(GL_UNPACK_ALIGNMENT, 8);
    glPixelStorei(GL_PACK_SKIP_ROWS, 3);
    glBindVertexArray(window.vertices);
    glActiveTexture(GL_TEXTURE0);
    glBindTexture(GL_TEXTURE_2D, window.texture);
    glActiveTexture(GL_TEXTURE3);
}

std::vector<std::array<GLint, 4>> read_state() {
    std::vector<std::array<GLint, 4>> state;
    for (const GLenum name : kWatched) {
        glGetIntegerv(name, state.emplace_back().data());
    }
    for (const GLenum name : kSwitchedOn) {
        state.push_back({glIsEnabled(name)});
    }
    glActiveTexture(GL_TEXTURE0);
    glGetIntegerv(GL_TEXTURE_BINDING_2D, state.emplace_back().data());
    glActiveTexture(GL_TEXTURE3);
    state.push_back({static_cast<GLint>(glGetError())});
    return state;
}

bool draw_frame(const GameWindow& window) {
    glfwMakeContextCurrent(window.handle);
    fill_window();
    make_state_awkward(window);
    const auto before = read_state();
    glfwSwapBuffers(window.handle);
    const auto after = read_state();
    if (const auto differs = std::ranges::mismatch(before, after).in1; differs != before.end()) {
        fmt::print(stderr, "a swap has changed item {} of the state\n", differs - before.begin());
        return false;
    }
    return true;
}

bool play(std::string_view kind) {
    glfwInit();
    const std::array windows{open_window(kind, "first", 0), open_window(kind, "second", 640)};
    while (!std::filesystem::exists("stop")) {
        if (!std::ranges::all_of(windows, draw_frame)) {
            return false;
        }
        glfwPollEvents();
        std::ofstream{"frames", std::ios::app} << '.';
        std::this_thread::sleep_for(20ms);
    }
    glfwTerminate();
    return true;
}

}  // namespace
}  // namespace ringside

// NOLINTNEXTLINE(bugprone-exception-escape): a failure ends the test's program.
int main(int count, char** arguments) {
    return count == 2 && ringside::play(arguments[1]) ? 0 : 1;
}
