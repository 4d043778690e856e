// Where things came to lie in a picture, in its pixels, so that the pointer can be told what it is
// on.
#pragma once

#include "query/stutters/stutter_detail.h"
#include "query/view/view.h"

namespace ringside {

struct Point {
    float x = 0;
    float y = 0;
};

struct Layout {
    struct Row {
        std::string key;
        float top;
        float bottom;
        std::string corner{};

        bool operator==(const Row&) const = default;
    };
    struct Line {
        Point from;
        Point to;
        std::size_t arrow;
    };

    // A stutter or a slowdown that can be clicked.
    struct Entry {
        StutterKey key;
        Point from;
        Point to;
    };

    int height = 0;
    float lanes_left = 0;
    float lanes_right = 1;
    Interval shown{};
    std::vector<Row> rows{};
    std::vector<Line> arrows{};
    std::vector<Entry> entries{};

    // From 0 at the left end of the lanes to 1 at the right, and no further.
    [[nodiscard]] double share_at(float x) const;
    [[nodiscard]] Timestamp time_at(float x) const;
    [[nodiscard]] std::string key_at(float y) const;
    [[nodiscard]] std::optional<StutterKey> entry_at(Point point) const;

    // The place in the view's arrows of the one that is nearest, if any is near.
    [[nodiscard]] std::optional<std::size_t> arrow_near(Point point) const;
};

}  // namespace ringside
