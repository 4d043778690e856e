// Gets the terminal view its figures: of the last seconds, or of a stretch that holds still.
#pragma once

#include <deque>

#include "capture/capture.h"
#include "capture/import/closeup.h"
#include "query/view/view_builder.h"

namespace ringside {

class OverviewFeed {
public:
    // `closeups` is for decoding a part of the past again.
    OverviewFeed(Capture& capture, FileOptions closeups)
        : capture_(capture), closeups_(std::move(closeups)) {}

    void set_range(ViewRange range);
    void toggle_pause();
    void zoom(bool closer);
    void pan(bool later);

    // Whether update() will have to decode a stretch again, which can take seconds.
    [[nodiscard]] bool has_to_read() const;
    [[nodiscard]] Result<> update(std::size_t columns, Detail detail,
                                  const std::function<bool()>& is_unwanted);

    [[nodiscard]] const Overview& overview() const { return overview_; }
    [[nodiscard]] Timestamp origin() const { return origin_; }
    [[nodiscard]] bool follows_present() const { return range_ == ViewRange::present; }
    [[nodiscard]] bool is_paused() const { return follows_present() && held_; }

private:
    // What is on screen during a pause, or of a recording.
    struct Held {
        Overview whole;
        Interval shown;
        Interval wanted;
        Result<std::shared_ptr<UniqueFd>> past;
    };

    Result<> take_present(Detail detail);
    Result<> take_whole();
    void hold();
    void want(Timestamp start, Duration length);
    Result<> read_wanted(const std::function<bool()>& is_unwanted);

    Capture& capture_;
    FileOptions closeups_;
    ViewRange range_ = ViewRange::present;
    std::size_t columns_ = 1;
    std::size_t present_zoom_ = 3;
    Timestamp origin_ = kTimeZero;
    std::deque<Snapshot> earlier_;  // About a second apart.
    std::optional<Held> held_;
    Overview overview_;
};

}  // namespace ringside
