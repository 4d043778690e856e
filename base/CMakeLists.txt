ringside_library(base
    SOURCES
    cpu_list.cpp error.cpp text.cpp time.cpp
    system/cleanup_process.cpp system/broker_wire.cpp system/event_loop.cpp system/files.cpp
    system/isolated_work.cpp system/messages.cpp system/output_file.cpp system/own_rights.cpp
    system/patient_output.cpp system/plain_elf.cpp system/process_rounds.cpp
    system/resource_limits.cpp
    guarded/runtime_files.cpp
    PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
