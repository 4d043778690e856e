ringside_library(base
    SOURCES
    afterlife.cpp broker_wire.cpp cpu_list.cpp error.cpp files.cpp isolated_work.cpp messages.cpp
    output_file.cpp own_rights.cpp process_rounds.cpp resource_limits.cpp text.cpp time.cpp
    PUBLIC fmt::fmt Threads::Threads ${CMAKE_DL_LIBS})
