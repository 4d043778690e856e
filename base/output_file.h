// Files that appear whole or not at all: each is written under a hidden name and then renamed.
#pragma once

#include <string>

#include "base/bytes.h"
#include "base/error.h"

namespace ringside {

// Fails now for the reasons that saving to `path` would fail later, and leaves nothing behind.
[[nodiscard]] Result<> check_writable(const std::string& path);

// Saves to `path`, in place of what is there. A device or a pipe is written to, not replaced.
[[nodiscard]] Result<> save_replacing(const std::string& path, Bytes contents);

// Saves to `path` or, if that holds something, to the first free one of NAME-2.EXT, NAME-3.EXT and
// so on. Returns the path that it used.
[[nodiscard]] Result<std::string> save_beside(const std::string& path, Bytes contents);

// `path` from the root, for a process with another working directory.
[[nodiscard]] std::string absolute_path(const std::string& path);

}  // namespace ringside
