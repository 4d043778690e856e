# The packaged libraries. scripts/lib/packages.txt names their packages.

find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(CLI11 REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(ZLIB REQUIRED)
find_path(PFM_HEADERS perfmon/pfmlib.h REQUIRED) # The library is loaded at run time.
find_path(PROTOZERO_HEADERS protozero/pbf_builder.hpp REQUIRED)
find_library(IBERTY_LIBRARY iberty REQUIRED) # It demangles Rust.

pkg_check_modules(drm REQUIRED IMPORTED_TARGET libdrm)
pkg_check_modules(dw REQUIRED IMPORTED_TARGET libdw)
pkg_check_modules(elf REQUIRED IMPORTED_TARGET libelf)
pkg_check_modules(event REQUIRED IMPORTED_TARGET libevent)
pkg_check_modules(inih REQUIRED IMPORTED_TARGET inih)
pkg_check_modules(ncurses REQUIRED IMPORTED_TARGET ncursesw)
pkg_check_modules(pci REQUIRED IMPORTED_TARGET libpci)
pkg_check_modules(tracecmd REQUIRED IMPORTED_TARGET libtracecmd)
pkg_check_modules(traceevent REQUIRED IMPORTED_TARGET libtraceevent)
pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)

# The code takes fmt::format from the light fmt/core.h, where fmt 12.2 has it only on request.
if(fmt_VERSION VERSION_GREATER_EQUAL 12)
    target_compile_definitions(fmt::fmt INTERFACE FMT_DEPRECATED_HEAVY_CORE)
endif()

if(NOT RINGSIDE_HUD)
    return()
endif()

find_package(PNG REQUIRED)
find_package(glfw3 3.3 REQUIRED)
find_path(GL_HEADERS GL/glcorearb.h REQUIRED) # For the shim.
find_path(VULKAN_HEADERS vulkan/vk_layer.h REQUIRED)

pkg_check_modules(fontconfig REQUIRED IMPORTED_TARGET fontconfig)
pkg_check_modules(fribidi REQUIRED IMPORTED_TARGET fribidi)
pkg_check_modules(pixman REQUIRED IMPORTED_TARGET pixman-1)
pkg_check_modules(wayland REQUIRED IMPORTED_TARGET wayland-client wayland-cursor xkbcommon)
pkg_check_modules(x11 REQUIRED IMPORTED_TARGET x11 x11-xcb xcb-shm xi xext xrandr)

include(${CMAKE_CURRENT_LIST_DIR}/ImGui.cmake)

find_program(GLSLANG glslangValidator REQUIRED)
find_program(WAYLAND_SCANNER wayland-scanner REQUIRED)
pkg_get_variable(WAYLAND_PROTOCOLS wayland-protocols pkgdatadir)
