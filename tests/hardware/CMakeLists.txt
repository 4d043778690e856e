# Compares ringside with what a real machine has. Each check skips where its hardware is absent.
foreach(check nvidia sysfs cpu)
    add_test(NAME Hardware.${check}
        COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:ringside> ${check})
    set_tests_properties(Hardware.${check} PROPERTIES LABELS hardware SKIP_RETURN_CODE 77 TIMEOUT 120)
endforeach()

# ---- These belong in tests/CMakeLists.txt.
target_sources(unit-tests PRIVATE ../unit/gpu/compute_test.cpp ../unit/gpu/instinct_metrics_test.cpp)
target_sources(lab-tests PRIVATE ../lab/linux_7_test.cpp)

foreach(series 450 535)
    add_library(fake-nvml-${series} MODULE ../support/fake_nvml.cpp)
    set_target_properties(fake-nvml-${series} PROPERTIES
        LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
    target_compile_definitions(fake-nvml-${series} PRIVATE FAKE_NVML_SERIES=${series})
    target_link_libraries(fake-nvml-${series} PRIVATE ringside_options)
    add_dependencies(fake-nvml fake-nvml-${series})
endforeach()

add_executable(test-composited ../lab/composited.cpp)
target_link_libraries(test-composited PRIVATE ringside_base PkgConfig::drm)
add_dependencies(lab-tests test-composited)
