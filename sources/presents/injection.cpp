#include "sources/presents/injection.h"

#include "base/system/files.h"
#include "timeline/events/frame_events.h"

namespace ringside {
namespace {

// `usual` is what the list means when it is not set.
void prepend(Environment& variables, const char* name, const std::string& entry,
             const char* usual = "") {
    const std::string others = environment(name).value_or(usual);
    variables[name] = others.empty() ? entry : entry + ":" + others;
}

// The lists in the environment have no way to escape their separators.
SourceStatus check_library(FrameSource source, const char* separators) {
    const std::string name{kFrameSourceNames[source]};
    const std::string file = fmt::format("{}/libringside-{}.so", helpers_folder(), name);
    if (!exists(file)) {
        return {name, Availability::unavailable,
                file + " is missing; install all of ringside, with its HUD"};
    }
    if (file.find_first_of(separators) != std::string::npos) {
        return {name, Availability::unavailable,
                file + " has a space or a colon in its path; move ringside"};
    }
    return {name};
}

bool has_i386() {
    return exists(helpers_folder() + "/i386/libringside-shim.so");
}

// Wrappers often set one of these lists anew, so the layer is on each that Vulkan's loader
// searches. The loader takes a layer only once.
void add_layer(Environment& variables) {
    const std::string folder = helpers_folder();
    variables.insert_or_assign("RINGSIDE_LAYER", std::string{"1"});
    prepend(variables, "XDG_DATA_DIRS", folder, "/usr/local/share:/usr/share");
    prepend(variables, "XDG_CONFIG_DIRS", folder, "/etc/xdg");
    prepend(variables, "VK_ADD_IMPLICIT_LAYER_PATH", folder + "/vulkan/implicit_layer.d");
}

void add_shim(Environment& variables) {
    // Each program's dynamic linker expands $PLATFORM, and so finds the shim of its own word size.
    // $LIB would not do: lib is 32-bit on Fedora and 64-bit on Arch.
    const char* folder = has_i386() ? "/platforms/$PLATFORM" : "";
    prepend(variables, "LD_PRELOAD", helpers_folder() + folder + "/libringside-shim.so");
    // AddressSanitizer would end a program in which it is not the first library.
    prepend(variables, "ASAN_OPTIONS", "verify_asan_link_order=0");
}

}  // namespace

Injection plan_injection(bool with_layer, bool with_shim) {
    Injection injection;
    if (with_layer) {
        injection.sources.push_back(check_library(FrameSource::layer, ":"));
        if (injection.sources.back().state == Availability::on) {
            add_layer(injection.environment);
        }
    }
    if (with_shim) {
        injection.sources.push_back(check_library(FrameSource::shim, ": "));
        if (injection.sources.back().state == Availability::on) {
            add_shim(injection.environment);
        }
    }
    if (has_i386()) {
        injection.sources.push_back({std::string{kI386Source}});
    }
    return injection;
}

}  // namespace ringside
