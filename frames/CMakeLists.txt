ringside_library(frames
    SOURCES frame_fifo.cpp frame_hub.cpp uprobes.cpp
    PUBLIC ringside_base ringside_timeline ringside_perf ringside_domains)

# These two are loaded into other people's programs, so they need nothing but the C library. The
# shim's dlsym() must end in a jump, whatever the build type.
set(injected_folder ${PROJECT_BINARY_DIR}/lib/ringside)
foreach(name layer shim)
    add_library(ringside-${name} MODULE ${name}.cpp)
    target_link_libraries(ringside-${name} PRIVATE ringside_options ${CMAKE_DL_LIBS})
    target_compile_options(ringside-${name} PRIVATE -O2 -foptimize-sibling-calls -fno-exceptions
        -fno-rtti -fno-sanitize=all -fvisibility=hidden)
    target_link_options(ringside-${name} PRIVATE -fno-sanitize=all LINKER:--as-needed
        LINKER:-z,defs LINKER:-z,nodelete)
    set_target_properties(ringside-${name} PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${injected_folder})
endforeach()
target_include_directories(ringside-layer SYSTEM PRIVATE ${VULKAN_HEADERS})
configure_file(layer.json ${injected_folder}/vulkan/implicit_layer.d/ringside.json COPYONLY)
