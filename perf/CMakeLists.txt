ringside_library(perf
    SOURCES
    channel.cpp event_catalogue.cpp interrupt_decoder.cpp marker_decoder.cpp pmu.cpp record.cpp
    record_batcher.cpp record_decoder.cpp relabeller.cpp ring.cpp ring_merger.cpp
    scheduler_decoder.cpp stream_clock.cpp tracepoint_format.cpp tracepoints.cpp
    PUBLIC ringside_base ringside_timeline
    PRIVATE PkgConfig::traceevent)
target_compile_options(ringside_perf PRIVATE $<$<CONFIG:Release>:-O3>)
