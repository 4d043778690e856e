find_package(GTest REQUIRED)
find_package(rapidcheck REQUIRED)
pkg_check_modules(egl REQUIRED IMPORTED_TARGET egl)
include(GoogleTest)
add_subdirectory(bench)
add_subdirectory(fuzz)

add_compile_options(-O0) # Optimising the tests would take longer than running them.

add_library(test_support STATIC support/environment.cpp support/main.cpp support/sandbox.cpp)
target_link_libraries(test_support PUBLIC ringside_base GTest::gmock nlohmann_json::nlohmann_json)
set_source_files_properties(support/environment.cpp PROPERTIES COMPILE_DEFINITIONS
    "SOURCE_FOLDER=\"${PROJECT_SOURCE_DIR}\";BUILD_FOLDER=\"${PROJECT_BINARY_DIR}\"")

add_executable(test-workload support/workload.cpp)
target_link_libraries(test-workload PRIVATE ringside_base)
target_compile_options(test-workload PRIVATE -O2 -fno-omit-frame-pointer)

add_executable(test-names support/names_subject.cpp)
target_link_libraries(test-names PRIVATE ringside_options Threads::Threads)
target_compile_options(test-names PRIVATE -O2 -fno-sanitize=all)
target_link_options(test-names PRIVATE -fno-sanitize=all LINKER:--build-id)

add_library(fake-nvml MODULE support/fake_nvml.cpp)
target_link_libraries(fake-nvml PRIVATE ringside_options)

foreach(series 450 535)
    add_library(fake-nvml-${series} MODULE support/fake_nvml.cpp)
    target_compile_definitions(fake-nvml-${series} PRIVATE FAKE_NVML_SERIES=${series})
    target_link_libraries(fake-nvml-${series} PRIVATE ringside_options)
    add_dependencies(fake-nvml fake-nvml-${series})
endforeach()

add_executable(test-keep-tracepoints live/keep_tracepoints.cpp)
target_link_libraries(test-keep-tracepoints PRIVATE ringside_capture)

add_executable(test-composited lab/composited.cpp)
target_link_libraries(test-composited PRIVATE ringside_base PkgConfig::drm)

add_library(swap-limit MODULE support/swap_limit.cpp)
target_link_libraries(swap-limit PRIVATE ringside_options ${CMAKE_DL_LIBS})

add_executable(test-presenter support/presenter.cpp)
target_link_libraries(test-presenter PRIVATE ringside_base glfw PkgConfig::egl)

add_executable(test-gl-game support/gl_game.cpp)
target_link_libraries(test-gl-game PRIVATE ringside_base glfw GL)
add_executable(test-scene support/scene.cpp)
target_link_libraries(test-scene PRIVATE ringside_base glfw GL)
add_executable(test-vulkan-game support/vulkan_game.cpp)
target_link_libraries(test-vulkan-game PRIVATE ringside_base glfw vulkan)
add_dependencies(test-presenter test-gl-game test-vulkan-game)

add_executable(test-swapper support/swapper.cpp)
target_link_libraries(test-swapper PRIVATE ringside_base PkgConfig::egl)

function(add_bundling_game bits)
    add_library(bundled-gl${bits} SHARED support/bundled_gl.cpp)
    set_target_properties(bundled-gl${bits} PROPERTIES OUTPUT_NAME GL SOVERSION 1
        LIBRARY_OUTPUT_DIRECTORY bundled${bits})
    add_executable(test-bundling${bits} support/bundling_game.cpp)
    target_link_libraries(test-bundling${bits} PRIVATE bundled-gl${bits})
    foreach(target bundled-gl${bits} test-bundling${bits})
        target_link_libraries(${target} PRIVATE ringside_options)
        target_compile_options(${target} PRIVATE ${ARGN} -fno-sanitize=all)
        target_link_options(${target} PRIVATE ${ARGN} -fno-sanitize=all LINKER:--as-needed)
    endforeach()
    add_dependencies(test-swapper test-bundling${bits})
endfunction()
add_bundling_game(64)
if(RINGSIDE_I386)
    add_bundling_game(32 -m32)
endif()

function(add_planted_stacks target)
    add_executable(${target} support/planted_stacks.cpp)
    target_link_libraries(${target} PRIVATE ringside_options)
    target_compile_options(${target} PRIVATE ${ARGN} -O2 -fomit-frame-pointer -fno-sanitize=all)
    target_link_options(${target} PRIVATE ${ARGN} -fno-sanitize=all LINKER:--as-needed)
    add_dependencies(test-workload ${target})
endfunction()
add_planted_stacks(test-stacks)
if(RINGSIDE_I386)
    add_planted_stacks(test-stacks32 -m32)
endif()

add_executable(test-pointer support/virtual_pointer.cpp)
target_link_libraries(test-pointer PRIVATE ringside_options PkgConfig::wayland)

add_executable(test-stalls support/stalls.cpp)
target_link_libraries(test-stalls PRIVATE ringside_base PkgConfig::drm)

# The tests copy these two, and need each call in the source to be one in the program.
add_library(test-steps-library SHARED support/steps_library.cpp)
set_target_properties(test-steps-library PROPERTIES OUTPUT_NAME test-steps
    LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_executable(test-steps support/steps_subject.cpp)
set_target_properties(test-steps PROPERTIES BUILD_RPATH_USE_ORIGIN ON)
target_link_libraries(test-steps PRIVATE test-steps-library ringside_options Threads::Threads)

add_executable(test-pipelines support/pipelines.cpp)
target_include_directories(test-pipelines SYSTEM PRIVATE ${VULKAN_HEADERS})
target_link_libraries(test-pipelines PRIVATE ringside_options ${CMAKE_DL_LIBS})
foreach(target test-steps test-steps-library test-pipelines)
    target_compile_options(${target} PRIVATE -fno-sanitize=all)
    target_link_options(${target} PRIVATE -fno-sanitize=all)
    add_dependencies(test-workload ${target})
endforeach()

function(discover_tests label filter runs_alone)
    gtest_discover_tests(${label}-tests DISCOVERY_MODE PRE_TEST NO_PRETTY_VALUES TEST_FILTER ${filter}
        PROPERTIES LABELS ${label} TIMEOUT 400 RUN_SERIAL ${runs_alone})
endfunction()

# ringside_tests(LABEL SOURCES ... [LIBRARIES ...] [TOGETHER ...] [EXCEPT ...]) makes one program of
# tests that share a label. Many tests measure the machine, so each has it to itself, but for those
# that match a pattern of TOGETHER and none of EXCEPT.
function(ringside_tests label)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;LIBRARIES;TOGETHER;EXCEPT")
    add_executable(${label}-tests ${ARG_SOURCES})
    target_link_libraries(${label}-tests PRIVATE test_support ${ARG_LIBRARIES})
    add_dependencies(${label}-tests ringside ringside-headless
        ringside-demo test-workload fake-nvml
        ringside-broker injected swap-limit test-names test-pointer
        test-presenter test-stalls test-swapper)
    list(JOIN ARG_TOGETHER : together)
    list(JOIN ARG_EXCEPT : except)
    discover_tests(${label} "${together}-${except}" OFF)
    discover_tests(${label} "-${together}" ON)
    if(except)
        discover_tests(${label} "${except}" ON)
    endif()
endfunction()

ringside_tests(unit
    SOURCES
    unit/base/base_test.cpp unit/base/process_rounds_test.cpp
    unit/timeline/activity_test.cpp unit/timeline/bottleneck_test.cpp unit/timeline/relays_test.cpp
    unit/timeline/domains_test.cpp unit/timeline/engines_test.cpp unit/timeline/explain_test.cpp
    unit/timeline/freeze_test.cpp unit/timeline/gaps_test.cpp unit/timeline/history_test.cpp
    unit/timeline/lifetimes_test.cpp unit/timeline/owners_test.cpp
    unit/timeline/pace_test.cpp unit/timeline/scheduler_test.cpp unit/timeline/streams_test.cpp
    unit/timeline/titles_test.cpp unit/timeline/waits_test.cpp unit/timeline/workload_test.cpp
    unit/query/knowledge_test.cpp unit/query/stutters_test.cpp unit/query/view_test.cpp
    unit/perf/decoder_test.cpp unit/perf/ring_test.cpp
    unit/gpu/fdinfo_test.cpp unit/gpu/nvml_test.cpp unit/gpu/sensors_test.cpp
    unit/gpu/compute_test.cpp unit/gpu/instinct_metrics_test.cpp
    unit/sources/counters_test.cpp unit/sources/missed_exits_test.cpp unit/sources/symbols_test.cpp
    unit/sources/container_names_test.cpp unit/sources/system_test.cpp
    unit/capture/anonymise_test.cpp unit/capture/input_stream_test.cpp
    unit/capture/shedder_test.cpp
    unit/sources/calls_test.cpp unit/timeline/steps_test.cpp
    unit/report/export_test.cpp unit/report/metrics_test.cpp unit/report/report_test.cpp
    unit/report/benchmark_figures_test.cpp unit/report/comparison_test.cpp
    unit/report/pftrace_test.cpp
    unit/broker/broker_test.cpp
    unit/app/configuration_test.cpp unit/app/manual_test.cpp unit/app/promises_test.cpp
    LIBRARIES ringside_broker ringside_app ringside_hud rapidcheck PkgConfig::zstd ZLIB::ZLIB
    TOGETHER *)
ringside_tests(long SOURCES long/month_test.cpp LIBRARIES ringside_report TOGETHER *)
ringside_tests(golden
    SOURCES golden/bad_input_test.cpp golden/corpus_test.cpp golden/ftrace_text_test.cpp
        golden/gpu_test.cpp golden/guests_test.cpp golden/recording_test.cpp golden/typing_test.cpp
        golden/anonymised_files_test.cpp golden/compare_test.cpp golden/page_test.cpp
        golden/warm_up_test.cpp
    LIBRARIES ringside_report ZLIB::ZLIB
    TOGETHER *)
set_source_files_properties(golden/page_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
ringside_tests(live
    SOURCES live/accuracy_test.cpp live/control_test.cpp live/domains_test.cpp live/faults_test.cpp
        live/frames_test.cpp live/judging_test.cpp live/launcher_test.cpp live/reach_test.cpp
        live/overload_test.cpp live/record_test.cpp live/serve_test.cpp live/stalls_test.cpp
        live/names_test.cpp live/profiles_test.cpp live/stacks_test.cpp live/terminal_test.cpp
        live/steps_test.cpp live/waits_test.cpp live/bookmarks_test.cpp
        live/anonymised_run_test.cpp live/bench_test.cpp live/terminal_view_test.cpp
    LIBRARIES ringside_capture
    TOGETHER Control.* CtrlC.* Doctor.* Fleet.* Headless.* *InTmux.* Launcher.* TerminalView.*
    EXCEPT Control.APause* InTmux.TwoPrograms* InTmux.APause* InTmux.AName*
        Launcher.TheWorkloadIsNamed* Launcher.Children* Launcher.Pid*)
# The model's names are also those of other tests' fixtures.
set_source_files_properties(live/bookmarks_test.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
ringside_tests(gui
    SOURCES gui/inspect_test.cpp gui/looks_test.cpp gui/overlay_test.cpp gui/presents_test.cpp
        gui/in_game_test.cpp gui/screen.cpp gui/wayland_test.cpp LIBRARIES PkgConfig::x11 PNG::PNG
    TOGETHER Inspect.* Names.* Pixels.* EXCEPT Inspect.Live*)
ringside_tests(lab
    SOURCES lab/domains_test.cpp lab/faults_test.cpp lab/frames_test.cpp lab/lab_test.cpp
        lab/linux_7_test.cpp
    LIBRARIES ringside_sources
    TOGETHER *.AGuestThatHangs*)
add_dependencies(lab-tests test-composited)
add_subdirectory(hardware)
