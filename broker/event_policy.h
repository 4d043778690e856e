// Which perf events the broker opens: those that count, or say who ran, when and where in the code.
// None may send a signal or plant a breakpoint of the caller's choosing in another user's code, and
// only one kind copies memory.
#pragma once

#include <linux/perf_event.h>
#include <sys/types.h>

#include <set>
#include <string_view>

#include "base/error.h"

namespace ringside {

class EventPolicy {
public:
    // The systems of tracepoints that ringside decodes.
    [[nodiscard]] static Result<> check_tracepoint(std::string_view system, std::string_view name);

    // From here on, the tracepoint that this text describes may be opened.
    void admit(std::string_view format);

    [[nodiscard]] Result<> check_event(const perf_event_attr& attributes) const;

    // That kind. It may be opened only on an OwnThread.
    [[nodiscard]] static Result<> check_stack_copies(const perf_event_attr& attributes);

    // A probe inside an instruction would change what a library does, in every process that has it.
    [[nodiscard]] static Result<> check_probe(const perf_event_attr& attributes, int file);

    // It may be opened only on an OwnThread. The breakpoint stays if that thread goes on to run a
    // program with more rights, so in a file that is not the `user`'s it must change nothing.
    [[nodiscard]] static Result<> check_step_probe(const perf_event_attr& attributes, int file,
                                                   uid_t user);

private:
    std::set<std::uint64_t> tracepoints_;
};

}  // namespace ringside
