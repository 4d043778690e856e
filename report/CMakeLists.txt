ringside_library(report
    SOURCES
    text/brief_report.cpp text/domain_sections.cpp text/frame_sections.cpp text/gpu_sections.cpp
    text/findings.cpp text/table.cpp text/text_report.cpp
    terminal/terminal_view.cpp
    data/condition.cpp data/csv_report.cpp data/document.cpp
    export/folded_export.cpp export/mangohud_export.cpp export/perfetto_export.cpp
    metrics/counter_family.cpp metrics/domain_labels.cpp metrics/prometheus.cpp
    PUBLIC ringside_query
    PRIVATE nlohmann_json::nlohmann_json ZLIB::ZLIB)
