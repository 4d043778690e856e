#include "overlay/render/offscreen.h"

#include <array>
#include <vector>

#include "overlay/render/egl_context.h"
#include "overlay/render/renderer.h"

namespace ringside {
namespace {

// There is no screen whose scale could be asked for, and a picture is looked at closely.
constexpr float kScale = 1.5F;
constexpr int kLargestPicture = 8192;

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

}  // namespace

Result<std::unique_ptr<EglContext>> open_offscreen_context() {
    for (EGLDisplay display : candidate_displays()) {
        if (auto context = std::make_unique<EglContext>(display, EGL_PBUFFER_BIT);
            context->is_current()) {
            return context;
        }
    }
    return fail("EGL cannot draw here; install Mesa (on Debian, libegl-mesa0 and libgl1-mesa-dri)");
}

Result<Image> photograph_offscreen(const View& view, const HudState& state,
                                   const WindowSettings& settings) {
    const auto context = TRY(open_offscreen_context());
    const auto renderer = TRY(Renderer::create(eglGetProcAddress));
    renderer->set_sheet(
        sheet_for(settings, {{kLargestPicture, kLargestPicture}, kScale}, state.shape()));
    return renderer->photograph(view, state);
}

}  // namespace ringside
