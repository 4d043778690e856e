ringside_library(query
    SOURCES
    knowledge.cpp
    stutters/activity.cpp stutters/code_roles.cpp stutters/stutter_detail.cpp
    stutters/stutter_facts.cpp stutters/stutter_gist.cpp stutters/stutter_list.cpp
    stutters/stutter_sentence.cpp
    summary/counter_values.cpp summary/domain_details.cpp summary/frame_summary.cpp
    summary/gpu_summary.cpp summary/known_time.cpp summary/missing_frames.cpp summary/profiles.cpp
    summary/off_cpu_summary.cpp summary/run_summary.cpp summary/snapshot.cpp summary/system_summary.cpp
    summary/snapshot_difference.cpp summary/snapshot_trimming.cpp summary/summary.cpp
    view/column_reader.cpp view/domain_ranking.cpp view/domain_view_builder.cpp view/exact_spans.cpp
    view/frame_view_builder.cpp view/gpu_view_builder.cpp view/overview.cpp view/view.cpp view/view_builder.cpp
    view/program_view_builder.cpp view/zoom.cpp
    PUBLIC ringside_timeline)
target_compile_options(ringside_query PRIVATE $<$<CONFIG:Release>:-O3>)
