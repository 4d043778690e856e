// Chooses the few domains that a brief HUD has rows for, so that the rows hold still.
#pragma once

#include "query/view/view.h"

namespace ringside {

// A row keeps its place until its domain has been idle for all of the view, or one that is far
// busier needs it. The workload's comes first.
void review_brief_rows(std::vector<std::string>& keys, const View& view);

}  // namespace ringside
