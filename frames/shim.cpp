// The library that is preloaded where uprobes cannot be had. It notes the moment of each swap of
// GLX or EGL, however the program has come by the function, and passes the call on unchanged.
#include <dlfcn.h>

#include <algorithm>
#include <initializer_list>

#include "frames/wire.h"

namespace ringside {
namespace {

// All of the swap functions fit this: what one does not take or return is left in its register.
using Swap = unsigned (*)(void* display, std::uintptr_t window, const void* damage, int count);
using Lookup = void* (*)(const char* name);
using SymbolLookup = void* (*)(void* library, const char* name) noexcept;

constinit WireWriter shim_wire;
[[gnu::tls_model("initial-exec")]] constinit thread_local bool is_swapping = false;

// One swap can pass through several hooks, as when another preloaded library has its own.
unsigned swap_through(Swap next, void* display, std::uintptr_t window, const void* damage,
                      int count) {
    const bool was_swapping = is_swapping;
    if (!was_swapping) {
        shim_wire.present(WireSource::shim, window);
    }
    is_swapping = true;
    const unsigned result = next != nullptr ? next(display, window, damage, count) : 0;
    is_swapping = was_swapping;
    return result;
}

void* hooked(const char* name, void* found);

// Each function that a program is handed gets a stand-in of its own, which calls just that one.
constexpr std::size_t kStandInCount = 16;
constinit std::array<std::atomic<void*>, kStandInCount> swap_targets{};
constinit std::array<std::atomic<void*>, kStandInCount> lookup_targets{};

template <std::size_t index>
unsigned swap_stand_in(void* display, std::uintptr_t window, const void* damage, int count) {
    return swap_through(reinterpret_cast<Swap>(swap_targets[index].load()), display, window, damage,
                        count);
}

template <std::size_t index>
void* lookup_stand_in(const char* name) {
    return hooked(name, reinterpret_cast<Lookup>(lookup_targets[index].load())(name));
}

template <std::size_t... indices>
void* stand_in_for(void* target, bool is_swap, std::index_sequence<indices...> /*all*/) {
    constexpr std::array kSwaps{swap_stand_in<indices>...};
    constexpr std::array kLookups{lookup_stand_in<indices>...};
    for (std::size_t index = 0; index < kStandInCount; ++index) {
        void* const stand_in = is_swap ? reinterpret_cast<void*>(kSwaps[index])
                                       : reinterpret_cast<void*>(kLookups[index]);
        void* held = nullptr;
        if (stand_in == target ||
            (is_swap ? swap_targets : lookup_targets)[index].compare_exchange_strong(held,
                                                                                     target) ||
            held == target) {
            return stand_in;
        }
    }
    return target;
}

bool is_one_of(const char* name, std::initializer_list<const char*> names) {
    return name != nullptr && std::ranges::any_of(names, [name](const char* other) {
               return std::strcmp(name, other) == 0;
           });
}

bool is_swap_name(const char* name) {
    return is_one_of(name, {"glXSwapBuffers", "eglSwapBuffers", "eglSwapBuffersWithDamageKHR",
                            "eglSwapBuffersWithDamageEXT"});
}

[[gnu::noinline]] bool is_hooked(const char* name) {
    return is_swap_name(name) ||
           is_one_of(name, {"glXGetProcAddress", "glXGetProcAddressARB", "eglGetProcAddress"});
}

void* hooked(const char* name, void* found) {
    return found != nullptr && is_hooked(name)
               ? stand_in_for(found, is_swap_name(name), std::make_index_sequence<kStandInCount>{})
               : found;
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
[[gnu::noinline]] SymbolLookup next_dlsym() {
    static constinit std::atomic<void*> function = nullptr;
    if (function == nullptr) {
        function = system_dlsym()(RTLD_NEXT, "dlsym");
    }
    return reinterpret_cast<SymbolLookup>(function.load());
}

// What the program would have called. A plug-in's libraries are not among the next ones.
void* displaced(std::atomic<void*>& known, const char* name) {
    if (known == nullptr) {
        known = system_dlsym()(RTLD_NEXT, name);
    }
    for (const char* library : {"libGL.so.1", "libGLX.so.0", "libEGL.so.1"}) {
        if (void* loaded = known == nullptr ? dlopen(library, RTLD_LAZY | RTLD_NOLOAD) : nullptr) {
            known = system_dlsym()(loaded, name);
        }
    }
    return known;
}

constinit std::atomic<void*> glx_swap = nullptr;
constinit std::atomic<void*> egl_swap = nullptr;

void* look_up_through(std::atomic<void*>& known, const char* function, const char* name) {
    const auto next = reinterpret_cast<Lookup>(displaced(known, function));
    return next == nullptr ? nullptr : hooked(name, next(name));
}

[[gnu::noinline]] void* hooked_symbol(void* library, const char* name) {
    void* found = next_dlsym()(library, name);
    Dl_info owner{};
    Dl_info self{};
    // This library's own exports must not make a program think that it has GLX or EGL.
    if (dladdr(found, &owner) != 0 && dladdr(&shim_wire, &self) != 0 &&
        owner.dli_fbase == self.dli_fbase) {
        found = system_dlsym()(RTLD_NEXT, name);
    }
    return hooked(name, found);
}

[[gnu::constructor]] void start_shim() {
    shim_wire.attach();
    glx_swap = system_dlsym()(RTLD_NEXT, "glXSwapBuffers");
    egl_swap = system_dlsym()(RTLD_NEXT, "eglSwapBuffers");
    dlerror();  // NOLINT(concurrency-mt-unsafe): it clears this thread's message.
}

}  // namespace
}  // namespace ringside

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
#pragma GCC visibility push(default)
extern "C" {

void glXSwapBuffers(void* display, std::uintptr_t window) {
    using namespace ringside;
    swap_through(reinterpret_cast<Swap>(displaced(glx_swap, "glXSwapBuffers")), display, window,
                 nullptr, 0);
}

unsigned eglSwapBuffers(void* display, std::uintptr_t surface) {
    using namespace ringside;
    return swap_through(reinterpret_cast<Swap>(displaced(egl_swap, "eglSwapBuffers")), display,
                        surface, nullptr, 0);
}

void* glXGetProcAddress(const char* name) {
    static constinit std::atomic<void*> next = nullptr;
    return ringside::look_up_through(next, "glXGetProcAddress", name);
}

void* glXGetProcAddressARB(const char* name) {
    static constinit std::atomic<void*> next = nullptr;
    return ringside::look_up_through(next, "glXGetProcAddressARB", name);
}

void* eglGetProcAddress(const char* name) {
    static constinit std::atomic<void*> next = nullptr;
    return ringside::look_up_through(next, "eglGetProcAddress", name);
}

// What RTLD_NEXT and RTLD_DEFAULT find depends on who calls. Other names are therefore passed on
// by a jump, which leaves the caller's own return address in place.
void* dlsym(void* library, const char* name) noexcept {
    if (library != RTLD_NEXT && ringside::is_hooked(name)) {
        return ringside::hooked_symbol(library, name);
    }
    return ringside::next_dlsym()(library, name);
}
}
#pragma GCC visibility pop
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
