ringside_library(widgets
    SOURCES
    canvas.cpp canvas_inspection.cpp counters_panel.cpp domains_panel.cpp engines_panel.cpp
    frames_panel.cpp health_panel.cpp hud.cpp hud_state.cpp lane_atlas.cpp layout.cpp
    modes_panel.cpp panels.cpp profile_panel.cpp time_axis.cpp
    PUBLIC ringside_base ringside_timeline
    PRIVATE imgui::imgui)
