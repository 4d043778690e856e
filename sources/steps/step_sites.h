// Finds where in a file a step begins and ends.
#pragma once

#include "sources/steps/step_request.h"
#include "sources/steps/workload_files.h"

namespace ringside {

enum class StepEdge : std::uint8_t { call, function_return, usdt_begin, usdt_end };

struct StepSite {
    StepEdge edge;
    std::uint64_t offset;
    std::uint64_t semaphore = 0;
};

struct LocatedStep {
    std::string name;
    UniqueFd file;
    std::vector<StepSite> sites;
};

// In the first of the files that has it.
[[nodiscard]] Result<LocatedStep> locate_step(const StepRequest& request,
                                              std::span<const WorkloadFile> files);

}  // namespace ringside
