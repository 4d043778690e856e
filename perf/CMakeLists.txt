ringside_library(perf
    SOURCES
    records/event_catalogue.cpp records/format_bytes.cpp records/pmu.cpp records/record.cpp records/tracepoint_format.cpp
    rings/channel.cpp rings/relabeller.cpp rings/ring.cpp rings/ring_merger.cpp
    decode/interrupt_decoder.cpp decode/mapping_decoder.cpp decode/marker_decoder.cpp
    decode/profile_names.cpp decode/record_batcher.cpp
    decode/record_decoder.cpp decode/scheduler_decoder.cpp decode/stream_clock.cpp
    decode/tracepoints.cpp
    PUBLIC ringside_timeline
    PRIVATE PkgConfig::traceevent)
target_compile_options(ringside_perf PRIVATE $<$<CONFIG:Release>:-O3>)
