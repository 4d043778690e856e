// Downloads files by build id from the servers in DEBUGINFOD_URLS, on a thread of its own. Where
// the user has not set that, it loads no library and does nothing.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "base/time.h"

namespace ringside {

class Debuginfod {
public:
    // Paths in the client's cache. Each is empty if no server had it.
    struct Files {
        std::string debug{};
        std::string executable{};
    };

    Debuginfod() = default;
    Debuginfod(const Debuginfod&) = delete;
    Debuginfod& operator=(const Debuginfod&) = delete;
    ~Debuginfod();

    // Nothing until the answer has come. Each id is asked for only once.
    [[nodiscard]] std::optional<Files> ask(const std::string& build_id, bool needs_executable);

    // Returns once all that was asked for has been answered, or after `limit`.
    void wait(Duration limit) const;

private:
    struct Queue;

    std::shared_ptr<Queue> queue_;  // The thread shares it, because it may be left behind.
};

}  // namespace ringside
