add_executable(ringside-demo demo.cpp)
target_link_libraries(ringside-demo PRIVATE ringside_base)
