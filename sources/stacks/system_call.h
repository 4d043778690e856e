// What a sleeping thread has asked the kernel for, from its folder in /proc.
#pragma once

#include <optional>
#include <string>

#include "base/error.h"
#include "timeline/events/wait_events.h"

namespace ringside {

struct SystemCall {
    std::int64_t number;  // Negative in a page fault.
    std::uint64_t first_argument;
    std::uint64_t stack_pointer;
    std::uint64_t program_counter;

    bool operator==(const SystemCall&) const = default;
};

// The text of /proc/TID/syscall. Nothing if the thread is running.
[[nodiscard]] std::optional<SystemCall> parse_system_call(std::string_view text);

struct Wait {
    WaitKind kind = WaitKind::unknown;
    std::string file{};
};

// `folder` is the thread's. A 32-bit program's calls have other numbers.
[[nodiscard]] Wait wait_in(const SystemCall& call, bool is_32_bit, const std::string& folder);

}  // namespace ringside
