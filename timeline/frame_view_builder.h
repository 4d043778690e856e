// The part of the HUD's view that shows frames.
#pragma once

#include "timeline/view.h"

namespace ringside {

class Timeline;

void add_frame_views(View& view, const Timeline& timeline);

}  // namespace ringside
