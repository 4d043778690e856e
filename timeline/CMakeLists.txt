ringside_library(timeline
    SOURCES
    census.cpp column_reader.cpp cpus.cpp displays.cpp domain_ranking.cpp domains.cpp engines.cpp
    gpu_summary.cpp gpu_view_builder.cpp gpus.cpp health.cpp history.cpp identity.cpp jobs.cpp
    ledger.cpp marks.cpp scheduler.cpp sensors.cpp summary.cpp threads.cpp timeline.cpp totals.cpp
    unprivileged.cpp usage.cpp view.cpp view_builder.cpp
    PUBLIC ringside_base)
