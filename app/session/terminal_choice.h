// When the terminal view is opened, and how a command is kept off it meanwhile.
#pragma once

#include "app/cli/options.h"
#include "app/launch/workload.h"

namespace ringside {

// Plain `ringside` opens it if there turns out to be no display. Call this before there are
// threads.
[[nodiscard]] bool prepare_for_terminal(const Options& options);

// What a command would print over the view is kept, and it gets none of the keys.
class HeldOutput {
public:
    static Result<HeldOutput> create();

    // Adds those of the standard streams that would be the terminal.
    void take_over(Redirections& streams) const;
    void print() const;

private:
    UniqueFd nothing_;
    UniqueFd file_;
};

}  // namespace ringside
