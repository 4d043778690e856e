# How the project's own code is compiled.

if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
# Line tables are enough for profiles and backtraces, and cost little time.
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")
set(CMAKE_CXX_STANDARD 23)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})

# Most of the time of compiling a file goes into the system's headers, so several are one unit.
option(CMAKE_UNITY_BUILD "Compile several files as one unit" ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 25)

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
    # With paths relative to the checkout, another checkout finds the same entries.
    set(CMAKE_CXX_COMPILER_LAUNCHER
        ${CMAKE_COMMAND} -E env CCACHE_BASEDIR=${PROJECT_SOURCE_DIR} CCACHE_NOHASHDIR=1 ${CCACHE})
endif()

add_library(ringside_options INTERFACE)
target_include_directories(ringside_options INTERFACE ${PROJECT_SOURCE_DIR})
target_compile_options(ringside_options INTERFACE
    -Wall -Wextra -Wpedantic -Wconversion -Wsign-conversion -Wimplicit-fallthrough
    $<$<COMPILE_LANGUAGE:CXX>:-Wnon-virtual-dtor -Wold-style-cast>
    # GCC 12 gives these for any std::expected that is moved from. clang-tidy's analyser stands in.
    $<$<CXX_COMPILER_ID:GNU>:-Wno-maybe-uninitialized>
    $<$<BOOL:${RINGSIDE_WERROR}>:-Werror>)

# ringside_library(NAME SOURCES ... [PUBLIC ...] [PRIVATE ...]) makes the target of one folder.
function(ringside_library name)
    cmake_parse_arguments(PARSE_ARGV 1 ARG "" "" "SOURCES;PUBLIC;PRIVATE")
    add_library(ringside_${name} STATIC ${ARG_SOURCES})
    target_link_libraries(ringside_${name} PUBLIC ringside_options ${ARG_PUBLIC}
        PRIVATE ${ARG_PRIVATE})
endfunction()
