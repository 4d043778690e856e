set(injected_folder ${PROJECT_BINARY_DIR}/lib/ringside)
add_custom_target(injected ALL)

set(shader_folder ${PROJECT_BINARY_DIR}/shaders)
file(MAKE_DIRECTORY ${shader_folder})
foreach(stage vert frag)
    add_custom_command(OUTPUT ${shader_folder}/picture.${stage}.h DEPENDS picture.${stage}
        COMMAND ${GLSLANG} --quiet -V --vn picture_${stage} -o ${shader_folder}/picture.${stage}.h
            ${CMAKE_CURRENT_SOURCE_DIR}/picture.${stage} VERBATIM)
endforeach()
add_custom_target(shaders DEPENDS ${shader_folder}/picture.vert.h ${shader_folder}/picture.frag.h)

set(layer_sources layer.cpp vulkan_kit.cpp vulkan_painter.cpp)
set(shim_sources shim.cpp gl_painter.cpp)

# The layer and the shim are loaded into other people's programs, so they need nothing but the C
# library. The shim's dlsym() must end in a jump, whatever the build type.
function(add_injected bits name_suffix subfolder)
    foreach(name layer shim)
        set(target ringside-${name}${name_suffix})
        add_library(${target} MODULE ${${name}_sources})
        add_dependencies(${target} shaders)
        target_link_libraries(${target} PRIVATE ringside_options ${CMAKE_DL_LIBS})
        target_include_directories(${target} SYSTEM PRIVATE ${VULKAN_HEADERS} ${GL_HEADERS}
            ${shader_folder})
        target_compile_options(${target} PRIVATE ${ARGN} -O2 -foptimize-sibling-calls
            -fno-exceptions -fno-rtti -fno-sanitize=all -fvisibility=hidden)
        target_link_options(${target} PRIVATE ${ARGN} -fno-sanitize=all LINKER:--as-needed
            LINKER:-z,defs LINKER:-z,nodelete)
        set_target_properties(${target} PROPERTIES OUTPUT_NAME ringside-${name} UNITY_BUILD OFF
            LIBRARY_OUTPUT_DIRECTORY ${injected_folder}${subfolder})
        add_dependencies(injected ${target})
        install(TARGETS ${target} DESTINATION lib/ringside${subfolder})
    endforeach()
    configure_file(layer.json.in
        ${injected_folder}/vulkan/implicit_layer.d/ringside${name_suffix}.json @ONLY)
endfunction()

# The dynamic linker's $PLATFORM leads each program to its shim through one of these links.
function(link_platforms subfolder)
    foreach(platform ${ARGN})
        file(MAKE_DIRECTORY ${injected_folder}/platforms/${platform})
        file(CREATE_LINK ../..${subfolder}/libringside-shim.so
            ${injected_folder}/platforms/${platform}/libringside-shim.so SYMBOLIC)
    endforeach()
endfunction()

math(EXPR native_bits "8 * ${CMAKE_SIZEOF_VOID_P}")
add_injected(${native_bits} "" "")
install(DIRECTORY ${injected_folder}/vulkan DESTINATION lib/ringside)
install(FILES ringside.h DESTINATION include)

# Only success is remembered, so that installing a 32-bit C library later takes effect.
if(CMAKE_SYSTEM_PROCESSOR STREQUAL x86_64 AND NOT RINGSIDE_I386)
    try_compile(can_build_i386 SOURCE_FROM_CONTENT i386.cpp
        "#include <atomic>\n#include <cerrno>\nint main() { return errno; }\n"
        COMPILE_DEFINITIONS -m32 -fno-sanitize=all LINK_OPTIONS -m32 -fno-sanitize=all NO_CACHE)
    set(RINGSIDE_I386 ${can_build_i386} CACHE INTERNAL "The compiler can build for i386")
endif()
if(RINGSIDE_I386)
    add_injected(32 _i386 /i386 -m32)
    link_platforms("" x86_64 haswell xeon_phi)
    link_platforms(/i386 i586 i686)
    install(DIRECTORY ${injected_folder}/platforms DESTINATION lib/ringside)
endif()
