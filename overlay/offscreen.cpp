#include "overlay/offscreen.h"

#define EGL_NO_X11
#include <EGL/egl.h>
#include <EGL/eglext.h>

#include <array>
#include <vector>

#include "overlay/renderer.h"

namespace ringside {
namespace {

// There is no screen whose scale could be asked for, and a picture is looked at closely.
constexpr float kScale = 1.5F;

// Mesa draws with no surface, in software if need be. NVIDIA's driver needs a device named.
std::vector<EGLDisplay> candidate_displays() {
    std::vector displays{
        eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, nullptr)};
    const auto query_devices =
        reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    std::array<EGLDeviceEXT, 16> devices{};
    EGLint count = 0;
    if (query_devices != nullptr &&
        query_devices(devices.size(), devices.data(), &count) == EGL_TRUE) {
        for (EGLDeviceEXT device : std::span{devices}.first(static_cast<std::size_t>(count))) {
            displays.push_back(eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, device, nullptr));
        }
    }
    return displays;
}

// An OpenGL context that is current on this thread for as long as it lives, if the display has one.
class Context {
public:
    explicit Context(EGLDisplay display) : display_(display) {
        constexpr std::array<EGLint, 5> kWanted{EGL_SURFACE_TYPE, EGL_PBUFFER_BIT,
                                                EGL_RENDERABLE_TYPE, EGL_OPENGL_BIT, EGL_NONE};
        EGLConfig config = nullptr;
        EGLint count = 0;
        if (eglInitialize(display_, nullptr, nullptr) == EGL_TRUE &&
            eglBindAPI(EGL_OPENGL_API) == EGL_TRUE &&
            eglChooseConfig(display_, kWanted.data(), &config, 1, &count) == EGL_TRUE &&
            count > 0) {
            EGLContext context = eglCreateContext(display_, config, EGL_NO_CONTEXT, nullptr);
            is_current_ =
                context != EGL_NO_CONTEXT &&
                eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, context) == EGL_TRUE;
        }
    }
    Context(const Context&) = delete;
    Context& operator=(const Context&) = delete;
    ~Context() {
        eglMakeCurrent(display_, EGL_NO_SURFACE, EGL_NO_SURFACE, EGL_NO_CONTEXT);
        eglTerminate(display_);  // This frees the context too.
        eglReleaseThread();
    }

    [[nodiscard]] bool is_current() const { return is_current_; }

private:
    EGLDisplay display_;
    bool is_current_ = false;
};

}  // namespace

Result<Image> photograph_offscreen(const View& view, const HudState& state) {
    for (EGLDisplay display : candidate_displays()) {
        if (const Context context{display}; context.is_current()) {
            return TRY(Renderer::create(eglGetProcAddress, kScale))->photograph(view, state);
        }
    }
    return fail("EGL cannot draw here; install Mesa (on Debian, libegl-mesa0 and libgl1-mesa-dri)");
}

}  // namespace ringside
