// What inspection shows above the lanes: the list of stutters, and the one that is chosen.
#pragma once

#include "widgets/canvas/canvas.h"

namespace ringside {

void draw_stutter_list(Canvas& canvas, const Inspection& inspection);

// Between the canvas's margins.
void draw_stutter_detail(Canvas& canvas, const StutterDetail& detail);

// "WHERE THE TIME WENT"
inline void draw_caption(Canvas& canvas, std::string words) {
    canvas.skip(6);
    canvas.line({{std::move(words), theme::kMuted, Face::small_bold}}, {}, theme::kLineHeight);
}

}  // namespace ringside
