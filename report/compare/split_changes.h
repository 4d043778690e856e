// Says why two sets of runs differ: which parts of their time grew or shrank.
#pragma once

#include <optional>

#include "report/compare/comparison.h"

namespace ringside {

// A machine that runs faster or slower scales a whole profile alike. A change to the program does
// not, and so the functions that did not stand out tell the speed of the machine.
struct ProfileShift {
    double rest_ratio = 1;  // B over A, for those that did not stand out.
    double excess = 0;      // What those that did added beyond it, as a share of a unit's time.
};

// Fills in the comparison's splits. Nothing is returned unless every run has a profile.
std::optional<ProfileShift> compare_splits(RunComparison& comparison);

}  // namespace ringside
