ringside_library(report
    SOURCES
    brief_report.cpp condition.cpp csv_report.cpp document.cpp domain_labels.cpp
    domain_sections.cpp folded_export.cpp frame_sections.cpp gpu_sections.cpp mangohud_export.cpp
    perfetto_export.cpp prometheus.cpp table.cpp terminal_view.cpp text_report.cpp
    PUBLIC ringside_base ringside_timeline
    PRIVATE nlohmann_json::nlohmann_json)
