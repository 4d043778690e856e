# Compares ringside with what a real machine has. Each check skips where its hardware is absent.
foreach(check nvidia sysfs cpu)
    add_test(NAME Hardware.${check}
        COMMAND python3 -B ${CMAKE_CURRENT_SOURCE_DIR}/compare.py $<TARGET_FILE:ringside> ${check})
    set_tests_properties(Hardware.${check} PROPERTIES LABELS hardware SKIP_RETURN_CODE 77 TIMEOUT 120
        RUN_SERIAL ON)
endforeach()
