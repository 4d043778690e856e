// The part of the frames panel that shows steps, zones and plots.
#pragma once

#include "widgets/canvas/canvas.h"

namespace ringside {

void draw_program_lanes(Canvas& canvas, const View& view);

}  // namespace ringside
