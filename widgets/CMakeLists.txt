# What the user has chosen, which the options and `ctl` speak of in every build.
ringside_library(widgets
    SOURCES canvas/hud_state.cpp canvas/layout.cpp canvas/presets.cpp panels/brief_rows.cpp
    PUBLIC ringside_query)

if(RINGSIDE_HUD)
    ringside_library(panels
        SOURCES
        canvas/canvas.cpp canvas/canvas_inspection.cpp canvas/lane_atlas.cpp canvas/time_axis.cpp
        panels/card.cpp panels/stutter_detail_view.cpp panels/stutter_list_view.cpp
        panels/counters_panel.cpp panels/domains_panel.cpp panels/engines_panel.cpp
        panels/frames_panel.cpp panels/health_panel.cpp panels/modes_panel.cpp panels/panels.cpp
        panels/profile_panel.cpp panels/program_lanes.cpp panels/system_panel.cpp
        hud.cpp
        PUBLIC ringside_widgets
        PRIVATE imgui::imgui)
endif()
