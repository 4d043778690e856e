// What `ringside doctor` says of one thing that ringside needs.
#pragma once

#include <string>

namespace ringside {

// Empty if it works.
struct Diagnosis {
    std::string blocker{};
    std::string fix{};
};

}  // namespace ringside
