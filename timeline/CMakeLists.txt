ringside_library(timeline
    SOURCES census.cpp column_reader.cpp cpus.cpp domain_ranking.cpp domains.cpp engines.cpp
        health.cpp history.cpp ledger.cpp marks.cpp scheduler.cpp summary.cpp threads.cpp timeline.cpp totals.cpp
        unprivileged.cpp usage.cpp view_builder.cpp
    PUBLIC ringside_base)
