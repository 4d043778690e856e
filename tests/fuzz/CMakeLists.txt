# Every build compiles the targets. Only that of scripts/fuzz links them with libFuzzer. It takes
# three files by themselves, because all of their folders would double its time.
add_library(fuzz_targets OBJECT entry.cpp file_targets.cpp message_targets.cpp symbol_targets.cpp)
target_link_libraries(fuzz_targets PUBLIC ringside_broker ringside_capture ringside_report
    nlohmann_json::nlohmann_json)

if(CMAKE_CXX_FLAGS MATCHES fuzzer)
    add_executable(fuzz
        ${PROJECT_SOURCE_DIR}/overlay/actions/action.cpp
        ${PROJECT_SOURCE_DIR}/app/control/control_socket.cpp
        ${PROJECT_SOURCE_DIR}/widgets/canvas/hud_state.cpp)
    target_link_libraries(fuzz PRIVATE fuzz_targets)
    target_link_options(fuzz PRIVATE -fsanitize=fuzzer)
    add_dependencies(fuzz ringside-shim)
endif()
