// A FIFO to which a program writes a line at the end of each of its frames or steps, and
// others for its zones and plots.
//
// A writer would be killed or held up if nobody read. So a small process of its own waits for
// ringside to end, in whatever way, and then discards what is written until the last writer is
// gone. It also discards lines that pile up before that, as they do while ringside is stopped.
#pragma once

#include <functional>
#include <memory>
#include <thread>

#include "base/system/cleanup_process.h"
#include "base/system/doorbell.h"
#include "base/system/mapping.h"
#include "timeline/events/note.h"

namespace ringside {

inline constexpr const char* kFifoVariable = "RINGSIDE_FIFO";

// A line can have "pid=12 tid=13 time_ns=456", in any order and among any other words.
[[nodiscard]] Present present_in_line(std::string_view line, Timestamp now, Timing timing);

class FrameFifo {
public:
    // The path is absolute.
    static Result<std::shared_ptr<FrameFifo>> create(const std::string& path);
    FrameFifo(UniqueFd fifo, Mapping discards, CleanupProcess discarder, Doorbell stop_bell)
        : fifo_(std::move(fifo)),
          discards_(std::move(discards)),
          discarder_(std::move(discarder)),
          stop_bell_(std::move(stop_bell)) {}
    FrameFifo(const FrameFifo&) = delete;
    FrameFifo& operator=(const FrameFifo&) = delete;
    ~FrameFifo() { stop(); }

    struct Listener {
        std::function<void(Note)> on_line;
        std::function<void(Timestamp since, std::uint64_t lines)> on_loss;
    };

    // It is called on a thread of its own. Lines that were written before stop() are not lost.
    void start(Listener listener);
    void stop();

private:
    bool read_lines(const Listener& listener);
    [[nodiscard]] Note take_line(Timestamp now, Timing& timing);

    UniqueFd fifo_;
    Mapping discards_;  // The discarder counts its lines there.
    CleanupProcess discarder_;
    Doorbell stop_bell_;
    std::string line_;
    Timestamp last_read_ = monotonic_now();
    std::jthread thread_;
};

}  // namespace ringside
