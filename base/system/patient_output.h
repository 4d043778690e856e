// Output to a pipe, a FIFO or a terminal, whose reader may stall. A slow reader loses nothing, and
// one that has stalled cannot keep ringside from ending.
#pragma once

#include <string>

#include "base/bytes.h"
#include "base/error.h"
#include "base/time.h"
#include "base/unique_fd.h"

namespace ringside {

// A reader that has taken nothing for this long has stalled.
inline constexpr Duration kReaderPatience = 2s;

// Stalled readers are given up from now on. So they are while a signal to end is pending.
void give_up_on_stalled_readers();

// Like write_all(). If it gives up, the error is ETIMEDOUT.
[[nodiscard]] Result<> write_patiently(int fd, Bytes bytes);

// Opens for writing. A FIFO is waited for until it has a reader, or is given up.
[[nodiscard]] Result<UniqueFd> open_patiently(const std::string& path, int flags);

}  // namespace ringside
