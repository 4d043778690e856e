// The programs and libraries in which a step may be.
#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/system/rights.h"

namespace ringside {

struct WorkloadFile {
    std::string path;                // As the workload knows it.
    std::string root;                // Of the workload, as ringside reaches it.
    std::function<UniqueFd()> open;  // Gives none if it cannot be read.
};

// For a command that has yet to start: each program that its words name, and then the libraries
// that those link. A script stands for its interpreter.
[[nodiscard]] std::vector<WorkloadFile> files_of_command(std::span<const std::string> command);

// What these running processes have mapped. `rights` must outlive the result.
[[nodiscard]] std::vector<WorkloadFile> files_of_processes(std::span<const Pid> processes,
                                                           Rights& rights);

// Those of `files` that `name` stands for: their path, or their name up to any dot or dash. If
// there are none, the file at that path, under the root of `process` if that is not kNoPid.
[[nodiscard]] std::vector<WorkloadFile> files_called(const std::string& name,
                                                     std::vector<WorkloadFile> files, Pid process);

// Whether any process but these runs code of that file. If /proc cannot tell, one does.
[[nodiscard]] bool is_used_by_others(int file, std::span<const Pid> processes, Rights& rights);

}  // namespace ringside
