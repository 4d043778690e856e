ringside_library(report
    SOURCES
    text/benchmark_sections.cpp text/brief_report.cpp text/domain_sections.cpp text/findings.cpp
    text/frame_sections.cpp text/gpu_sections.cpp text/table.cpp text/text_report.cpp
    terminal/terminal_view.cpp
    data/condition.cpp data/csv_report.cpp data/document.cpp data/figure.cpp data/folded_stacks.cpp
    compare/change_condition.cpp compare/comparison.cpp compare/comparison_data.cpp
    compare/comparison_text.cpp compare/comparison_words.cpp compare/figure_judge.cpp
    compare/frame_blocks.cpp compare/mangohud_log.cpp compare/mangohud_table.cpp compare/noise.cpp
    compare/report_reader.cpp compare/report_splits.cpp compare/run_differences.cpp
    compare/split_changes.cpp
    html/charts.cpp html/comparison_page.cpp html/flame_graph.cpp html/frame_charts.cpp
    html/markup.cpp html/page_details.cpp html/page_tables.cpp html/report_page.cpp
    html/stutter_entries.cpp html/style.cpp html/timeline_charts.cpp
    export/folded_export.cpp export/mangohud_export.cpp export/perfetto_export.cpp
    export/pftrace_bundle.cpp export/pftrace_export.cpp export/pftrace_packets.cpp
    export/pftrace_samples.cpp export/pftrace_sched.cpp export/pftrace_tasks.cpp
    export/thread_spans.cpp export/timeline_tracks.cpp
    metrics/counter_family.cpp metrics/domain_labels.cpp metrics/prometheus.cpp
    terminal/browser.cpp terminal/domain_listings.cpp terminal/listing.cpp
    terminal/machine_listings.cpp terminal/pages.cpp terminal/screen.cpp
    PUBLIC ringside_query
    PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
