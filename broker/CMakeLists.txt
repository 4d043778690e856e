ringside_library(broker
    SOURCES broker.cpp event_policy.cpp guarded_files.cpp own_thread.cpp
    PUBLIC ringside_base)

add_executable(ringside-broker main.cpp)
target_link_libraries(ringside-broker PRIVATE ringside_broker)
set_target_properties(ringside-broker PROPERTIES
    RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib/ringside)
