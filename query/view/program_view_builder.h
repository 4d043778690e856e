// The lanes of a program's zones and plots.
#pragma once

#include "query/view/view.h"

namespace ringside {

void add_program_views(View& view, const Model& model);

}  // namespace ringside
