// Where container runtimes keep the files that describe a container.
#pragma once

#include <string>

#include "base/system/rights.h"

namespace ringside {

struct ContainerQuery {
    std::string root{};  // Empty, or a folder that stands for / in tests.
    std::string id{};
    // Its containerd shim or conmon. That leads to its files wherever they have been moved.
    Pid supervisor = kNoPid;
    bool looks_at_users_files = true;  // Those of rootless runtimes.
};

// Whether it can be part of a path, and cannot lead out of a folder.
[[nodiscard]] bool is_container_id(std::string_view id);

// The text of that kind of file. Empty if there is none that can be read and is about the
// container.
[[nodiscard]] std::string read_runtime_file(GuardedFile::Kind kind, const ContainerQuery& query);

}  // namespace ringside
