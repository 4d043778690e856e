ringside_library(overlay
    SOURCES
    action.cpp command_line.cpp config_file.cpp control_server.cpp control_socket.cpp
    ctl_command.cpp event_loop.cpp events_command.cpp file_commands.cpp fonts.cpp hotkeys.cpp
    hud_window.cpp image.cpp interval_reports.cpp live_command.cpp offscreen.cpp option_table.cpp
    outputs.cpp presenter.cpp renderer.cpp saved_counters.cpp session.cpp signals.cpp status.cpp
    trigger_watch.cpp workload.cpp workload_watch.cpp x_connection.cpp
    PUBLIC ringside_capture ringside_report ringside_widgets
    PRIVATE CLI11::CLI11 glad glfw PNG::PNG PkgConfig::egl PkgConfig::fontconfig PkgConfig::imgui
        PkgConfig::inih PkgConfig::x11 nlohmann_json::nlohmann_json ${CMAKE_DL_LIBS})
set_source_files_properties(command_line.cpp PROPERTIES
    COMPILE_DEFINITIONS RINGSIDE_VERSION="${PROJECT_VERSION}")

add_executable(ringside main.cpp)
target_link_libraries(ringside PRIVATE ringside_overlay)
