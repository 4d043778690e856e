ringside_library(gpu
    SOURCES discovery.cpp job_decoder.cpp
    PUBLIC ringside_base ringside_timeline ringside_perf
    PRIVATE PkgConfig::drm)
