# Makes the target imgui::imgui: from a folder of source if one is given, else from a package, else
# from a download if that is allowed.

set(imgui_release 1.90.1)
set(imgui_sha256 21dcc985bb2ae8fe48047c86135dbc438d6980a8f2e08babbda5be820592f282)

option(RINGSIDE_FETCH_IMGUI "Download Dear ImGui's source if no package of it is installed" OFF)
set(RINGSIDE_IMGUI_SOURCE "" CACHE PATH "A folder with Dear ImGui's source, to build with ringside")
set(RINGSIDE_IMGUI_URL https://github.com/ocornut/imgui/archive/refs/tags/v${imgui_release}.tar.gz
    CACHE STRING "Where Dear ImGui's source is downloaded from")
# The scripts pass no options on to CMake, so the environment can name the folder too.
if(NOT "$ENV{RINGSIDE_IMGUI_SOURCE}" STREQUAL "")
    get_filename_component(imgui_folder "$ENV{RINGSIDE_IMGUI_SOURCE}" ABSOLUTE)
    set_property(CACHE RINGSIDE_IMGUI_SOURCE PROPERTY VALUE "${imgui_folder}")
endif()

function(fail_for_imgui cause)
    message(FATAL_ERROR "${cause}\nUnpack ${RINGSIDE_IMGUI_URL} and set the environment variable "
        "RINGSIDE_IMGUI_SOURCE to the folder that holds imgui.cpp.")
endfunction()

function(build_imgui folder)
    set(sources imgui.cpp imgui_draw.cpp imgui_tables.cpp imgui_widgets.cpp)
    foreach(source ${sources})
        if(NOT EXISTS "${folder}/${source}")
            fail_for_imgui("${folder} is not Dear ImGui's source: it has no ${source}.")
        endif()
    endforeach()
    list(TRANSFORM sources PREPEND "${folder}/")
    add_library(imgui STATIC ${sources})
    target_include_directories(imgui SYSTEM PUBLIC "${folder}")
    set_target_properties(imgui PROPERTIES UNITY_BUILD OFF)
    add_library(imgui::imgui ALIAS imgui)
endfunction()

# The folder appears only once it is complete, so an interrupted download is tried again.
function(download_imgui folder)
    set(scratch "${folder}.partial")
    file(REMOVE_RECURSE "${scratch}")
    message(NOTICE "No package of Dear ImGui is installed; downloading ${RINGSIDE_IMGUI_URL}")
    file(DOWNLOAD "${RINGSIDE_IMGUI_URL}" "${scratch}/source.tar.gz"
        STATUS status TLS_VERIFY ON INACTIVITY_TIMEOUT 60)
    list(POP_FRONT status code)
    if(NOT code EQUAL 0)
        fail_for_imgui("Dear ImGui could not be downloaded: ${status}.")
    endif()
    file(SHA256 "${scratch}/source.tar.gz" sha256)
    if(NOT sha256 STREQUAL imgui_sha256)
        fail_for_imgui("The download of Dear ImGui has the SHA-256 ${sha256}, not ${imgui_sha256}.")
    endif()
    file(ARCHIVE_EXTRACT INPUT "${scratch}/source.tar.gz" DESTINATION "${scratch}")
    file(RENAME "${scratch}/imgui-${imgui_release}" "${folder}")
    file(REMOVE_RECURSE "${scratch}")
endfunction()

if(RINGSIDE_IMGUI_SOURCE)
    build_imgui("${RINGSIDE_IMGUI_SOURCE}")
    return()
endif()

# conda-forge describes Dear ImGui to CMake, and Debian to pkg-config.
find_package(imgui CONFIG QUIET)
if(imgui_CONSIDERED_CONFIGS)
    # If that one lacks something, say what: another library would not fit its headers.
    find_package(imgui CONFIG REQUIRED)
    return()
endif()
pkg_check_modules(imgui QUIET IMPORTED_TARGET GLOBAL imgui)
if(imgui_FOUND)
    add_library(imgui::imgui ALIAS PkgConfig::imgui)
    return()
endif()

set(imgui_folder "${PROJECT_BINARY_DIR}/imgui-${imgui_release}")
if(NOT EXISTS "${imgui_folder}")
    if(NOT RINGSIDE_FETCH_IMGUI)
        message(FATAL_ERROR "No package of Dear ImGui is installed. Give CMake "
            "-DRINGSIDE_FETCH_IMGUI=ON to download version ${imgui_release} and build it with "
            "ringside, or -DRINGSIDE_IMGUI_SOURCE=FOLDER if you have its source.")
    endif()
    download_imgui("${imgui_folder}")
endif()
build_imgui("${imgui_folder}")
