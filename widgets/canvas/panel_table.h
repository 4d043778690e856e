// Every panel: its name, its place and the function that draws it. Each draws from the view, and
// computes nothing that depends on the number of events.
#pragma once

#include <cstdint>
#include <string_view>

#include "base/enum_array.h"

namespace ringside {

class Canvas;
struct View;

// In the order of their hotkeys, from 1, and of their places from the top. Health goes last.
enum class Panel : std::uint8_t {
    frames,
    modes,
    domains,
    engines,
    counters,
    profile,
    health,
    system,
    count
};

void draw_frames(Canvas& canvas, const View& view);
void draw_modes(Canvas& canvas, const View& view);
void draw_domains(Canvas& canvas, const View& view);
void draw_engines(Canvas& canvas, const View& view);
void draw_counters(Canvas& canvas, const View& view);
void draw_profile(Canvas& canvas, const View& view);
void draw_health(Canvas& canvas, const View& view);
void draw_system(Canvas& canvas, const View& view);

struct PanelSpec {
    std::string_view name;
    void (*draw)(Canvas&, const View&);
    bool is_default = true;
};

inline constexpr auto kPanels = table_of<Panel, PanelSpec>({
    {"frames", draw_frames},
    {"modes", draw_modes},
    {"domains", draw_domains},
    {"engines", draw_engines},
    {.name = "counters", .draw = draw_counters, .is_default = false},
    {.name = "profile", .draw = draw_profile, .is_default = false},
    {"health", draw_health},
    {.name = "system", .draw = draw_system, .is_default = false},
});

inline constexpr auto kPanelNames = kPanels.column(&PanelSpec::name);

using PanelSet = EnumArray<Panel, bool>;
inline constexpr PanelSet kDefaultPanels = kPanels.column(&PanelSpec::is_default);

[[nodiscard]] constexpr int hotkey_of(Panel panel) {
    return static_cast<int>(panel) + 1;
}

}  // namespace ringside
