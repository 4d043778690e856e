// A thread whose memory the broker's client could read by itself, as a debugger does.
#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "base/ids.h"
#include "base/unique_fd.h"

namespace ringside {

class OwnThread {
public:
    // It stays this very thread, even if its id is given to another.
    static Result<OwnThread> find(Tid thread, Pid client);

    // Fails if it has exited, or gained rights that the client lacks.
    [[nodiscard]] Result<> check() const;
    [[nodiscard]] Result<uid_t> user() const;

private:
    OwnThread(UniqueFd thread, UniqueFd client)
        : thread_(std::move(thread)), client_(std::move(client)) {}

    // Their folders in /proc.
    UniqueFd thread_;
    UniqueFd client_;
};

}  // namespace ringside
