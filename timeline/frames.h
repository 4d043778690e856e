// Each window's frames, and the stutters among them.
//
// A frame is judged a moment after it ends, because some of the evidence comes late: readings of
// quotas, and presents that travel through shared memory.
#pragma once

#include <functional>

#include "timeline/census.h"
#include "timeline/events.h"
#include "timeline/stutter.h"

namespace ringside {

struct Frame {
    Interval interval;
    std::optional<Duration> cpu{};  // In which its thread, or one that it waited for, was running.
    std::optional<Duration> gpu{};  // In which any engine ran a job of its process.
    bool is_stutter = false;
};

struct FrameTotals {
    std::int64_t presents = 0;
    std::int64_t stutters = 0;
    std::map<Duration, std::int64_t> lengths{};  // How many frames, by length to one part in 1,000.
    Duration time{};
    Duration cpu{};
    Duration gpu{};
    std::int64_t gpu_frames = 0;  // Whose GPU time is known.
};

struct FrameStream {
    Pid pid;
    FrameSource source;
    std::uint64_t window;
    Suspected process;
    bool in_workload;
    Timestamp last_present = kNever;
    bool last_was_timed = false;
    FrameTotals totals{};
    std::deque<Frame> frames{};      // For drawing. The newest have not been judged.
    std::deque<Stutter> stutters{};  // The latest.
};

class Frames {
public:
    static constexpr Duration kSettlingTime = 350ms;
    static constexpr std::size_t kStreamLimit = 1024;
    static constexpr std::size_t kStutterLimit = 1000;  // For each stream.

    struct Parts {
        const TimeWindow& window;
        const ThreadTable& threads;
        const DomainTable& domains;
        Census& census;
        Journal& journal;
        const Delays& delays;
        const Coverage& coverage;
        Triggers& triggers;
    };

    using Listener = std::function<void(std::size_t stream, const Frame&)>;

    Frames(Parts parts, HistoryShape shape) : parts_(parts), shape_(shape) {}

    void apply(const Present& event);
    void apply(const MajorFault& event);

    // Judges the frames that are old enough or, with kNever, all.
    void settle(Timestamp now);
    [[nodiscard]] Timestamp due() const { return due_; }

    // It hears of each frame once that has been judged.
    void set_listener(Listener listener) { listener_ = std::move(listener); }
    [[nodiscard]] const std::deque<FrameStream>& all() const { return streams_; }

private:
    struct Pending {
        Frame frame;
        ThreadIndex thread;
    };

    // What a stream needs only for as long as it goes on.
    struct Live {
        std::deque<Duration> trailing;
        std::deque<Pending> pending;
        std::deque<Blame> normal;
    };

    [[nodiscard]] Present from_writer(Present relayed);
    std::optional<std::size_t> stream_for(const Present& event, ThreadIndex thread);
    void add_frame(std::size_t position, Interval interval, ThreadIndex thread);
    void judge_frame(std::size_t position, Pending pending);
    [[nodiscard]] std::optional<Duration> gpu_time_of(Pid pid, Interval interval) const;
    void tidy_up(Timestamp now);

    Parts parts_;
    HistoryShape shape_;
    std::deque<FrameStream> streams_;
    std::map<std::size_t, Live> live_;
    Timestamp due_ = kNever;
    Timestamp tidied_ = kDawn;
    Timestamp last_relayed_ = kDawn;  // The wake-up of the FIFO's reader that was used last.
    Listener listener_;
};

// The same length, cut to the ten bits by which frames are counted.
[[nodiscard]] Duration rounded_length(Duration length);

}  // namespace ringside
