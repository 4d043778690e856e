// The preset `game`: a small card of one size, for a glance in the middle of a game.
#pragma once

#include "widgets/canvas/canvas.h"

namespace ringside {

void draw_card(Canvas& canvas, const View& view);

}  // namespace ringside
