// The library that is preloaded into a command. It notes the moment of each swap of GLX or EGL,
// however the program has come by the function, draws the HUD if that is asked for, and passes the
// call on unchanged.
#include <dlfcn.h>
#include <link.h>

#include <tuple>

#include "inject/gl_painter.h"
#include "inject/wire_writer.h"

namespace ringside {
namespace {

enum class GlRole : std::uint8_t {
    swap,         // Its second argument is the window.
    teardown,     // If no swap follows, the program has closed its window.
    context_end,  // Of EGL's. A program can do that at any time.
    interval,     // Its last argument is the swap interval.
    lookup,       // It hands out other functions by name.
};

// A hook takes exactly the arguments of the function that it hooks. On i386 they are on the stack,
// where a function may write over its own, so one too many would damage the caller's variables.
// Results are in registers, and this type passes any of them along.
using GlResult = std::int64_t;
using Lookup = void* (*)(const char* name);
using SymbolLookup = void* (*)(void* library, const char* name) noexcept;

constinit WireWriter shim_wire;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_in_call = false;

void* find_displaced(const char* name, void* caller);

// At the first swap, which has a context current.
void describe_driver(void* swap) {
    static constinit std::atomic<bool> is_described = false;
    if (is_described.load(std::memory_order_relaxed) || is_described.exchange(true)) {
        return;
    }
    const int error = errno;
    using GetString = const char* (*)(GLenum name);
    void* function = find_displaced("glGetString", swap);
    if (function == nullptr) {  // A program that links only EGL has its OpenGL from there.
        const auto look_up = reinterpret_cast<Lookup>(find_displaced("eglGetProcAddress", swap));
        function = look_up != nullptr ? look_up("glGetString") : nullptr;
    }
    if (const auto get = reinterpret_cast<GetString>(function)) {
        shim_wire.describe(WireSource::shim, WireTrait::driver, get(GL_VERSION));
        shim_wire.describe(WireSource::shim, WireTrait::renderer, get(GL_RENDERER));
    }
    errno = error;
}

// In Vulkan's words. Some programs set it anew for every frame.
void note_interval(int interval) {
    static constinit std::atomic<const char*> told = nullptr;
    const char* paced = interval < 0 ? "fifo_relaxed" : "fifo";
    const char* mode = interval == 0 ? "immediate" : paced;
    if (told.exchange(mode) != mode) {
        shim_wire.describe(WireSource::shim, WireTrait::present_mode, mode);
    }
}

template <class... Others>
void note_swap(void* next, GlHandle display, GlHandle window, Others... /*others*/) {
    describe_driver(next);
    shim_wire.present(WireSource::shim, window);
    if (Easel* easel = shim_wire.easel()) {
        paint_before_swap(*easel, display, window, find_displaced, next);
    }
}

// The handle is a context's or a window's, which cannot be the same.
void note_end(GlHandle /*display*/, GlHandle handle) {
    forget_gl_context(handle);
}

void note_end(GlHandle display) {
    forget_gl_contexts_of(display);
}

// One call can pass through several hooks, as when another preloaded library has its own.
template <GlRole role, class... Arguments>
GlResult call_through(void* next, Arguments... arguments) {
    const bool was_in_call = is_in_call;
    is_in_call = true;
    if (!was_in_call) {
        if constexpr (role == GlRole::swap) {
            note_swap(next, arguments...);
        } else if constexpr (role == GlRole::interval) {
            note_interval(std::get<sizeof...(Arguments) - 1>(std::tuple{arguments...}));
        } else if (shim_wire.easel() != nullptr) {
            note_end(arguments...);
        }
        if constexpr (role == GlRole::teardown) {
            shim_wire.tell(WireEvent::surface_destroyed, WireSource::shim);
        }
    }
    const auto call = reinterpret_cast<GlResult (*)(Arguments...)>(next);
    const GlResult result = call != nullptr ? call(arguments...) : 0;
    is_in_call = was_in_call;
    return result;
}

void* hooked(const char* name, void* found);

// Each function that a program is handed gets a stand-in of its own, which calls just that one.
// A library that is loaded again can have new addresses, so there are some to spare.
template <GlRole role, class... Arguments>
class StandIns {
public:
    static constexpr GlRole kRole = role;

    static void* take_one_for(void* target) {
        static constexpr auto kStandIns = list(std::make_index_sequence<kCount>{});
        for (std::size_t index = 0; index < kCount; ++index) {
            void* const stand_in = reinterpret_cast<void*>(kStandIns[index]);
            if (stand_in == target) {
                return stand_in;
            }
            void* held = nullptr;
            if (targets[index].compare_exchange_strong(held, target) || held == target) {
                return stand_in;
            }
        }
        return target;
    }

private:
    static constexpr std::size_t kCount = 48;
    static constinit inline std::array<std::atomic<void*>, kCount> targets{};

    template <std::size_t index>
    static auto call(Arguments... arguments) {
        if constexpr (role == GlRole::lookup) {
            const auto look_up = reinterpret_cast<Lookup>(targets[index].load());
            return hooked(arguments..., look_up(arguments...));
        } else {
            return call_through<role>(targets[index], arguments...);
        }
    }

    template <std::size_t... indices>
    static constexpr auto list(std::index_sequence<indices...> /*all*/) {
        return std::array{&call<indices>...};
    }
};

using Swaps = StandIns<GlRole::swap, GlHandle, GlHandle>;
using DamageSwaps = StandIns<GlRole::swap, GlHandle, GlHandle, const int*, int>;
using TimedSwaps =
    StandIns<GlRole::swap, GlHandle, GlHandle, std::int64_t, std::int64_t, std::int64_t>;
using Destructions = StandIns<GlRole::teardown, GlHandle, GlHandle>;
using Disconnections = StandIns<GlRole::teardown, GlHandle>;
using ContextEnds = StandIns<GlRole::context_end, GlHandle, GlHandle>;
template <class... Handles>
using Intervals = StandIns<GlRole::interval, Handles..., int>;
using Lookups = StandIns<GlRole::lookup, const char*>;

struct GlFunction {
    const char* name;
    GlRole role;
    void* (*stand_in_for)(void* target);
};

template <class Kind>
constexpr GlFunction one_of(const char* name) {
    return {name, Kind::kRole, Kind::take_one_for};
}

constexpr std::array kGlFunctions{
    one_of<Swaps>("glXSwapBuffers"),
    one_of<TimedSwaps>("glXSwapBuffersMscOML"),
    one_of<Swaps>("eglSwapBuffers"),
    one_of<DamageSwaps>("eglSwapBuffersWithDamageKHR"),
    one_of<DamageSwaps>("eglSwapBuffersWithDamageEXT"),
    one_of<Destructions>("glXDestroyContext"),
    one_of<Destructions>("glXDestroyWindow"),
    one_of<Destructions>("eglDestroySurface"),
    one_of<ContextEnds>("eglDestroyContext"),
    one_of<Disconnections>("eglTerminate"),
    one_of<Destructions>("XDestroyWindow"),
    one_of<Disconnections>("XCloseDisplay"),
    one_of<Intervals<GlHandle, GlHandle>>("glXSwapIntervalEXT"),
    one_of<Intervals<>>("glXSwapIntervalMESA"),
    one_of<Intervals<>>("glXSwapIntervalSGI"),
    one_of<Intervals<GlHandle>>("eglSwapInterval"),
    one_of<Lookups>("glXGetProcAddress"),
    one_of<Lookups>("glXGetProcAddressARB"),
    one_of<Lookups>("eglGetProcAddress"),
};

const GlFunction* function_named(const char* name) {
    for (const GlFunction& function : kGlFunctions) {
        if (name != nullptr && std::strcmp(name, function.name) == 0) {
            return &function;
        }
    }
    return nullptr;
}

void* hooked(const char* name, void* found) {
    const GlFunction* function = function_named(name);
    if (found == nullptr || function == nullptr) {
        return found;
    }
    if (function->role == GlRole::swap || function->role == GlRole::lookup) {
        shim_wire.attach();
    }
    return function->stand_in_for(found);
}

SymbolLookup system_dlsym() {
    static constinit std::atomic<void*> function = nullptr;
    for (const char* version : {"GLIBC_2.34", "GLIBC_2.2.5", "GLIBC_2.17", "GLIBC_2.0"}) {
        if (function == nullptr) {
            function = dlvsym(RTLD_NEXT, "dlsym", version);
        }
    }
    return reinterpret_cast<SymbolLookup>(function.load());
}

// That of the next preloaded library, if it has one too.
constinit std::atomic<void*> next_dlsym = nullptr;

bool is_own(void* function) {
    Dl_info owner{};
    Dl_info self{};
    return dladdr(function, &owner) != 0 && dladdr(&shim_wire, &self) != 0 &&
           owner.dli_fbase == self.dli_fbase;
}

// Among the libraries that this one needs. It stays loaded if the function is found.
void* find_through(const char* library, const char* name) {
    void* loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    void* found = loaded != nullptr ? system_dlsym()(loaded, name) : nullptr;
    if (found != nullptr && !is_own(found)) {
        return found;
    }
    if (loaded != nullptr) {
        dlclose(loaded);
    }
    return nullptr;
}

// What `caller` would have called without the shim. A plug-in's libraries, which may be copies of
// its own under other names, are not among the next ones.
void* find_displaced(const char* name, void* caller) {
    void* found = system_dlsym()(RTLD_NEXT, name);
    if (Dl_info object{}; found == nullptr && dladdr(caller, &object) != 0) {
        found = find_through(object.dli_fname, name);
    }
    // After a tail call, the return address is not the caller's.
    for (const link_map* object = _r_debug.r_map; found == nullptr && object != nullptr;
         object = object->l_next) {
        found = find_through(object->l_name, name);
    }
    return found;
}

void* look_up_displaced(const char* function, const char* name, void* caller) {
    const auto next = reinterpret_cast<Lookup>(find_displaced(function, caller));
    return next == nullptr ? nullptr : hooked(name, next(name));
}

void* hooked_symbol(void* library, const char* name) noexcept {
    void* found = reinterpret_cast<SymbolLookup>(next_dlsym.load())(library, name);
    // This library's own exports must not make a program think that it has GLX or EGL.
    return hooked(name, is_own(found) ? system_dlsym()(RTLD_NEXT, name) : found);
}

// The function that is to answer a call of dlsym().
[[gnu::noinline]] SymbolLookup choose_dlsym(void* library, const char* name) {
    if (next_dlsym == nullptr) {
        next_dlsym = system_dlsym()(RTLD_NEXT, "dlsym");
    }
    if (library != RTLD_NEXT && function_named(name) != nullptr) {
        return hooked_symbol;
    }
    return reinterpret_cast<SymbolLookup>(next_dlsym.load());
}

[[gnu::constructor]] void start_shim() {
    if (system_dlsym()(RTLD_NEXT, "glXSwapBuffers") != nullptr ||
        system_dlsym()(RTLD_NEXT, "eglSwapBuffers") != nullptr) {
        shim_wire.attach();
    }
    dlerror();  // NOLINT(concurrency-mt-unsafe): it clears this thread's message.
}

}  // namespace
}  // namespace ringside

using ringside::GlHandle;
using ringside::GlResult;

// A swap is called for each frame, so what it displaces is remembered.
#define EXPORT_SWAP(name, parameters, ...)                                        \
    GlResult name parameters {                                                    \
        static constinit std::atomic<void*> next = nullptr;                       \
        if (next == nullptr) {                                                    \
            next = ringside::find_displaced(#name, __builtin_return_address(0));  \
        }                                                                         \
        return ringside::call_through<ringside::GlRole::swap>(next, __VA_ARGS__); \
    }

#define EXPORT_TEARDOWN(name, parameters, ...)                                        \
    GlResult name parameters {                                                        \
        void* next = ringside::find_displaced(#name, __builtin_return_address(0));    \
        return ringside::call_through<ringside::GlRole::teardown>(next, __VA_ARGS__); \
    }

#define EXPORT_LOOKUP(name)                                                             \
    void* name(const char* wanted) {                                                    \
        return ringside::look_up_displaced(#name, wanted, __builtin_return_address(0)); \
    }

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

EXPORT_SWAP(glXSwapBuffers, (GlHandle display, GlHandle window), display, window)
EXPORT_SWAP(glXSwapBuffersMscOML,
            (GlHandle display, GlHandle window, std::int64_t target, std::int64_t divisor,
             std::int64_t remainder),
            display, window, target, divisor, remainder)
EXPORT_SWAP(eglSwapBuffers, (GlHandle display, GlHandle surface), display, surface)
EXPORT_SWAP(eglSwapBuffersWithDamageKHR,
            (GlHandle display, GlHandle surface, const int* rectangles, int count), display,
            surface, rectangles, count)
EXPORT_SWAP(eglSwapBuffersWithDamageEXT,
            (GlHandle display, GlHandle surface, const int* rectangles, int count), display,
            surface, rectangles, count)
EXPORT_TEARDOWN(glXDestroyContext, (GlHandle display, GlHandle context), display, context)
EXPORT_TEARDOWN(glXDestroyWindow, (GlHandle display, GlHandle window), display, window)
EXPORT_TEARDOWN(eglDestroySurface, (GlHandle display, GlHandle surface), display, surface)
EXPORT_TEARDOWN(eglTerminate, (GlHandle display), display)
EXPORT_TEARDOWN(XDestroyWindow, (GlHandle display, GlHandle window), display, window)
EXPORT_TEARDOWN(XCloseDisplay, (GlHandle display), display)
GlResult eglDestroyContext(GlHandle display, GlHandle context) {
    void* next = ringside::find_displaced("eglDestroyContext", __builtin_return_address(0));
    return ringside::call_through<ringside::GlRole::context_end>(next, display, context);
}
GlResult eglSwapInterval(GlHandle display, int interval) {
    void* next = ringside::find_displaced("eglSwapInterval", __builtin_return_address(0));
    return ringside::call_through<ringside::GlRole::interval>(next, display, interval);
}

EXPORT_LOOKUP(glXGetProcAddress)
EXPORT_LOOKUP(glXGetProcAddressARB)
EXPORT_LOOKUP(eglGetProcAddress)

// What RTLD_NEXT and RTLD_DEFAULT find depends on who calls. The call is therefore passed on by a
// jump, which leaves the caller's own return address in place.
void* dlsym(void* library, const char* name) noexcept {
    return ringside::choose_dlsym(library, name)(library, name);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
