ringside_library(app
    SOURCES
    launch/elevation.cpp launch/signals.cpp launch/workload.cpp launch/workload_watch.cpp
    cli/command_line.cpp cli/config_file.cpp cli/configuration.cpp cli/listen_address.cpp
    cli/help.cpp cli/option_table.cpp cli/saved_counters.cpp cli/window_options.cpp
    control/control_server.cpp control/control_socket.cpp control/status.cpp
    session/benchmarks.cpp session/display_thread.cpp session/hud_actions.cpp
    session/interval_reports.cpp session/metrics_server.cpp session/outputs.cpp session/session.cpp
    session/session_actions.cpp session/session_files.cpp
    session/caught_files.cpp session/recording_growth.cpp
    session/terminal_choice.cpp session/unmatched_names.cpp
    commands/anonymised_run.cpp commands/compare_command.cpp commands/ctl_command.cpp
    commands/doctor_command.cpp commands/events_command.cpp commands/file_commands.cpp
    commands/input_command.cpp commands/live_command.cpp commands/recording_export.cpp
    commands/text_inputs.cpp
    commands/container_checks.cpp commands/file_limits.cpp
    PUBLIC ringside_overlay
    PRIVATE CLI11::CLI11 PkgConfig::event PkgConfig::inih nlohmann_json::nlohmann_json)
set_source_files_properties(cli/command_line.cpp PROPERTIES
    COMPILE_DEFINITIONS RINGSIDE_VERSION="${PROJECT_VERSION}")

add_library(ringside_main OBJECT main.cpp)
target_link_libraries(ringside_main PUBLIC ringside_app)

add_executable(ringside)
if(RINGSIDE_HUD)
    target_link_libraries(ringside PRIVATE ringside_main ringside_hud)
    # For the tests: the program that -DRINGSIDE_HUD=OFF makes, from the same objects.
    add_executable(ringside-headless EXCLUDE_FROM_ALL)
    target_link_libraries(ringside-headless PRIVATE ringside_main ringside_without_hud)
else()
    target_link_libraries(ringside PRIVATE ringside_main ringside_without_hud)
endif()
