// test-scene SECONDS: a landscape at 60 Hz that stutters now and then, for docs/card.png. That is a
// screenshot under `ringside --draw in-game --preset game --backdrop`.
#include <GLFW/glfw3.h>

#include <cmath>
#include <numbers>
#include <thread>

#include "base/text.h"
#include "base/time.h"

namespace {

// It is outside the project's namespace, so that the HUD has a short name for it.
[[gnu::noinline]] void collect_garbage(ringside::Duration time) {
    for (const auto end = ringside::monotonic_now() + time; ringside::monotonic_now() < end;) {
        for (int turn = 0; turn < 50000; ++turn) {
            asm volatile("");
        }
    }
}

}  // namespace

namespace ringside {
namespace {

constexpr int kPoints = 240;

void draw_sky() {
    glBegin(GL_QUADS);
    glColor3f(0.99F, 0.62F, 0.36F);
    glVertex2f(-1, -0.5F);
    glVertex2f(1, -0.5F);
    glColor3f(0.16F, 0.2F, 0.42F);
    glVertex2f(1, 1);
    glVertex2f(-1, 1);
    glEnd();
    glColor3f(1, 0.9F, 0.66F);
    glBegin(GL_POLYGON);
    for (int point = 0; point < kPoints; ++point) {
        const double angle = 2 * std::numbers::pi * point / kPoints;
        glVertex2d(-0.45 + 0.1 * std::cos(angle), 0.12 + 0.2 * std::sin(angle));
    }
    glEnd();
}

// `nearness` is from 0 to 1.
void draw_hills(double nearness, double time) {
    glColor3d(0.56 - 0.5 * nearness, 0.35 - 0.27 * nearness, 0.45 - 0.29 * nearness);
    glBegin(GL_QUAD_STRIP);
    for (int point = 0; point <= kPoints; ++point) {
        const double x = 2.0 * point / kPoints - 1;
        const double along = x + 9 * nearness + time * (0.02 + 0.1 * nearness);
        glVertex2d(x, -0.1 - 0.65 * nearness + 0.1 * std::sin(3.1 * along) +
                          0.05 * std::sin(7.7 * along) + 0.015 * std::sin(23 * along));
        glVertex2d(x, std::max(-0.55 - 0.65 * nearness, -1.0));
    }
    glEnd();
}

void play(Duration length) {
    glfwInit();
    GLFWwindow* window = glfwCreateWindow(960, 480, "scene", nullptr, nullptr);
    glfwMakeContextCurrent(window);
    const Timestamp start = monotonic_now();
    Timestamp due = start;
    for (int frame = 1; due < start + length; ++frame) {
        draw_sky();
        for (const double nearness : {0.0, 0.35, 0.7, 1.0}) {
            draw_hills(nearness, seconds_of(due - start));
        }
        if (frame % 250 == 0) {
            collect_garbage(frame % 500 == 0 ? 70ms : 30ms);
        }
        glfwSwapBuffers(window);
        glfwPollEvents();
        due = std::max(due + Duration{1s} / 60, monotonic_now());
        std::this_thread::sleep_until(due);
    }
}

}  // namespace
}  // namespace ringside

int main(int count, char** arguments) {
    const int seconds = count == 2 ? ringside::parse_number<int>(arguments[1]).value_or(0) : 0;
    ringside::play(std::chrono::seconds{seconds});
    return 0;
}
