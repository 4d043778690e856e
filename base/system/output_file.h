// Files that appear whole or not at all: each is written under a hidden name and then renamed.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/error.h"
#include "base/unique_fd.h"

namespace ringside {

enum class Readers : std::uint8_t { anyone, owner };

// Writes all of a file's contents. The error's message is the system's words alone.
using Contents = std::function<Result<>(int fd)>;

// Fails now for the reasons that saving to `path` would fail later, and leaves nothing behind.
[[nodiscard]] Result<> check_writable(const std::string& path);

// Saves to `path`, in place of what is there. A device or a pipe is written to, not replaced.
// A file for anyone keeps the owner and the permissions of the one that it replaces.
[[nodiscard]] Result<> save_replacing(const std::string& path, Bytes contents, Readers readers);

// Saves to `path` or, if that holds something, to the first free one of NAME-2.EXT, NAME-3.EXT and
// so on. Returns the path that it used.
[[nodiscard]] Result<std::string> save_beside(const std::string& path, Bytes contents,
                                              Readers readers);

[[nodiscard]] Result<std::string> save_beside(const std::string& path, const Contents& contents,
                                              Readers readers);

struct CreatedFile {
    UniqueFd fd;
    std::optional<std::string> moved_aside;  // The new name of the file that was there.
};

// Creates `path` for its owner alone, to be appended to. Unlike the others, it is there at once.
[[nodiscard]] Result<CreatedFile> create_private(const std::string& path);

// `path` from the root, for a process with another working directory.
[[nodiscard]] std::string absolute_path(const std::string& path);

}  // namespace ringside
