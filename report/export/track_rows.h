// Gives each slice a track on which it nests. One that would straddle another, or that comes out of
// order, goes to a further row with the same name.
#pragma once

#include <algorithm>
#include <vector>

#include "report/export/track_writer.h"

namespace ringside {

class TrackRows {
public:
    void write(TrackWriter& writer, const TrackSpec& track, const Slice& slice,
               SliceArguments arguments) {
        const Interval span = slice.interval;
        auto row = std::ranges::find_if(rows_, [span](const Row& own) { return own.fits(span); });
        if (row == rows_.end()) {
            row = rows_.insert(row, Row{writer.add_track(track, span.start)});
        }
        row->add(span);
        writer.write_slice(row->track, slice, arguments);
    }

private:
    struct Row {
        TrackId track;
        Timestamp last_start = kTimeZero;
        std::vector<Timestamp> open_ends{};  // Innermost last, so in descending order.

        [[nodiscard]] auto first_ended(Timestamp time) const {
            return std::ranges::lower_bound(open_ends, time, std::ranges::greater{});
        }

        [[nodiscard]] bool fits(Interval span) const {
            const auto ended = first_ended(span.start);
            return span.start >= last_start &&
                   (ended == open_ends.begin() || span.end <= *std::prev(ended));
        }

        void add(Interval span) {
            open_ends.erase(first_ended(span.start), open_ends.end());
            open_ends.push_back(span.end);
            last_start = span.start;
        }
    };

    std::vector<Row> rows_;
};

}  // namespace ringside
