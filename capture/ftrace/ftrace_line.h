// Takes apart one line of ftrace text, as tracefs or `trace-cmd report` prints it:
//
//     NAME-TID [(TGID)] [CPU] [FLAGS] SECONDS: EVENT: DETAILS
//
// or as `perf script` does:
//
//     NAME [PID/]TID [CPU] SECONDS: [PERIOD] SYSTEM:EVENT: DETAILS
//
// A name can hold spaces, dashes and brackets, so the line is read outwards from the CPU.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "perf/records/record.h"

namespace ringside {

struct FtraceLine {
    Origin origin;
    std::string_view name;  // Empty where ftrace did not know it.
    std::string_view event;
    std::string_view details;
    std::uint64_t flags = 0;  // Those of `common_flags` that tell of an interrupt.
    bool is_from_perf = false;
    bool is_sample = false;  // Of a clock or a counter, and no tracepoint.
};

// "CPU:2 [LOST 31 EVENTS]" and its relatives.
struct FtraceLoss {
    CpuId cpu;
    std::uint64_t count;  // Zero if the line gives none.
};

[[nodiscard]] std::optional<FtraceLine> parse_ftrace_line(std::string_view line);
[[nodiscard]] std::optional<FtraceLoss> parse_ftrace_loss(std::string_view line);

// What `perf script` prints of a recording whose samples have no CPU.
[[nodiscard]] bool is_perf_line_without_cpu(std::string_view line);

// A line of the stack that follows an event.
[[nodiscard]] bool is_stack_line(std::string_view line);

// A comment by which ftrace says that it has overwritten old records.
[[nodiscard]] bool tells_of_overrun(std::string_view line);

// A blank line, a comment, or one of the lines that trace-cmd puts before the events.
[[nodiscard]] bool is_ftrace_preamble(std::string_view line);

}  // namespace ringside
