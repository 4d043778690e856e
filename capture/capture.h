// Something that the HUD and the control socket can look at and act on: a live capture, a flight
// recorder or a file.
#pragma once

#include <functional>
#include <memory>
#include <string>

#include "base/bytes.h"
#include "base/error.h"
#include "base/unique_fd.h"
#include "capture/bookmark.h"
#include "capture/recording/dump.h"
#include "query/summary/snapshot.h"
#include "query/summary/summary.h"
#include "sources/counters/counter_choices.h"
#include "timeline/events/events.h"
#include "timeline/store/triggers.h"

namespace ringside {

enum class ChannelState : std::uint8_t { closed, running, paused };
using ChannelStates = EnumArray<ChannelKind, ChannelState>;

// What is saved around the events that triggers catch.
struct TriggerRules {
    Duration before{};
    Duration after{};
    Duration cooldown{};
    int max_dumps = 0;
};

struct CaughtEvent {
    Alarm alarm;
    Dump dump;
};

struct RecordingTarget;

// A recording of a part of a run, which is written as it goes on. Any one thread may use it.
class StretchRecording {
public:
    StretchRecording() = default;
    StretchRecording(const StretchRecording&) = delete;
    StretchRecording& operator=(const StretchRecording&) = delete;
    virtual ~StretchRecording() = default;

    // Readable once a write has failed.
    [[nodiscard]] virtual int failure_fd() const = 0;
    // Its figures end now.
    virtual void end() = 0;
    // Waits for the sources that tell late, and until all is written.
    [[nodiscard]] virtual Result<> finish() = 0;
};

class Capture {
public:
    using Reader = std::function<void(const Model&)>;

    Capture() = default;
    Capture(const Capture&) = delete;
    Capture& operator=(const Capture&) = delete;
    virtual ~Capture() = default;

    // Brings the model up to date and lends it to `reader`, which should copy and return: no ring
    // is drained meanwhile. It may be called on another thread.
    virtual Result<> read(const Reader& reader) = 0;

    // Of the whole window so far. It holds the model only to take a snapshot.
    Result<Summary> summary(Detail detail);

    [[nodiscard]] virtual ChannelStates channel_states() const = 0;
    virtual Result<> set_paused(ChannelKind channel, bool paused) = 0;
    virtual Result<> mark(std::string text) = 0;
    virtual Result<> set_attention(const AttentionList& list) = 0;
    virtual Result<> choose_counter(const CounterChosen& /*choice*/) {
        return fail("counters can be changed only in a live run without --flight");
    }
    [[nodiscard]] virtual CounterChoices counters() const { return {}; }

    // The recent past as a whole recording.
    virtual Result<Dump> dump() = 0;

    // From now on. The capture must outlive the recording.
    virtual Result<std::unique_ptr<StretchRecording>> record_stretch(RecordingTarget&& /*target*/) {
        return fail(
            "a benchmark needs a live run without --flight; for a part of a recording, use "
            "`ringside report --from TIME --to TIME`");
    }

    virtual void set_trigger_rules(const TriggerRules& /*rules*/) {}
    // Those whose time after the event has passed or, if this `is_last`, all.
    [[nodiscard]] virtual std::vector<CaughtEvent> take_caught(bool /*is_last*/) { return {}; }

    // A file that holds as much of the past as can be had. It may share its position with an
    // earlier one.
    virtual Result<UniqueFd> past();
    // In that file.
    [[nodiscard]] virtual Bookmarks bookmarks() { return {}; }
};

// A capture that is started and stopped, unlike a file.
class RunningCapture : public Capture {
public:
    // The window opens before this returns.
    virtual Result<> start() = 0;
    virtual Result<> stop() = 0;

    // It is told again whenever fewer processes are left running.
    virtual void note_end(const CommandEnded& end) = 0;
};

}  // namespace ringside
