# A toolchain file that builds for the lab's arm64 machine. `lab setup arm64` unpacks what it uses.

execute_process(COMMAND ${CMAKE_CURRENT_LIST_DIR}/../lab cache OUTPUT_VARIABLE lab_cache
    OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR aarch64)
set(CMAKE_SYSROOT ${lab_cache}/arm64/system/root)
set(CMAKE_C_COMPILER ${lab_cache}/arm64/compiler/gcc)
set(CMAKE_CXX_COMPILER ${lab_cache}/arm64/compiler/g++)

set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
set(ENV{PKG_CONFIG_SYSROOT_DIR} ${CMAKE_SYSROOT})
set(ENV{PKG_CONFIG_LIBDIR}
    ${CMAKE_SYSROOT}/usr/lib/aarch64-linux-gnu/pkgconfig:${CMAKE_SYSROOT}/usr/share/pkgconfig)
