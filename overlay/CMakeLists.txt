# All that works with no window system or fonts. A program takes one of the two targets
# below with it.
ringside_library(overlay
    SOURCES
    actions/action.cpp actions/key_bindings.cpp render/settings.cpp window/easels.cpp
    inspect/inspector.cpp inspect/inspector_stutters.cpp
    terminal/curses_screen.cpp terminal/overview_feed.cpp terminal/terminal_thread.cpp
    presenter.cpp
    PUBLIC ringside_capture ringside_report ringside_widgets
    PRIVATE PkgConfig::ncurses)
# The macros of ncurses, and below those of Xlib, would get into the other files.
set_source_files_properties(terminal/curses_screen.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)

add_library(ringside_without_hud OBJECT without_hud.cpp)
target_link_libraries(ringside_without_hud PUBLIC ringside_overlay)

if(NOT RINGSIDE_HUD)
    return()
endif()

# wayland_protocol(NAME FILE) generates NAME.h and its tables.
set(protocol_folder ${PROJECT_BINARY_DIR}/protocols)
file(MAKE_DIRECTORY ${protocol_folder})
add_library(protocols STATIC)
target_include_directories(protocols SYSTEM PUBLIC ${protocol_folder})
target_link_libraries(protocols PUBLIC PkgConfig::wayland)
set_target_properties(protocols PROPERTIES UNITY_BUILD OFF)
function(wayland_protocol name file)
    set(stem ${protocol_folder}/${name})
    add_custom_command(OUTPUT ${stem}.h ${stem}.c DEPENDS ${file}
        COMMAND ${WAYLAND_SCANNER} client-header ${file} ${stem}.h
        COMMAND ${WAYLAND_SCANNER} private-code ${file} ${stem}.c VERBATIM)
    target_sources(protocols PRIVATE ${stem}.c)
endfunction()
wayland_protocol(layer-shell ${CMAKE_CURRENT_SOURCE_DIR}/window/layer-shell.xml)
wayland_protocol(xdg-shell ${WAYLAND_PROTOCOLS}/stable/xdg-shell/xdg-shell.xml)

add_library(ringside_hud OBJECT
    actions/key_names.cpp
    render/fonts.cpp render/image.cpp render/offscreen.cpp render/picture.cpp
    render/rasteriser.cpp render/renderer.cpp
    window/hotkeys.cpp window/hud_window.cpp window/in_game_surface.cpp
    window/shared_pixels.cpp
    window/wayland_buffers.cpp window/wayland_connection.cpp window/wayland_input.cpp
    window/wayland_surface.cpp
    window/x11_surface.cpp window/x11_uploader.cpp window/x_connection.cpp)
target_link_libraries(ringside_hud PUBLIC ringside_overlay ringside_panels
    PRIVATE glfw protocols PNG::PNG PkgConfig::fontconfig PkgConfig::fribidi
        imgui::imgui PkgConfig::pixman PkgConfig::x11)
set_source_files_properties(window/hotkeys.cpp window/x11_surface.cpp window/x11_uploader.cpp
    window/x_connection.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
