#include "widgets/canvas/layout.h"

#include <algorithm>
#include <cmath>

namespace ringside {

double Layout::share_at(float x) const {
    return std::clamp((x - lanes_left) / (lanes_right - lanes_left), 0.0F, 1.0F);
}

Timestamp Layout::time_at(float x) const {
    return shown.start + std::chrono::duration_cast<Duration>(shown.length() * share_at(x));
}

std::string Layout::key_at(float y) const {
    const auto row = std::ranges::find_if(
        rows, [y](const Row& candidate) { return y >= candidate.top && y < candidate.bottom; });
    return row == rows.end() ? "" : row->key;
}

std::optional<StutterKey> Layout::entry_at(Point point) const {
    const auto entry = std::ranges::find_if(entries, [point](const Entry& candidate) {
        return point.x >= candidate.from.x && point.x < candidate.to.x &&
               point.y >= candidate.from.y && point.y < candidate.to.y;
    });
    return entry == entries.end() ? std::nullopt : std::optional{entry->key};
}

std::optional<std::size_t> Layout::arrow_near(Point point) const {
    float nearest = (lanes_right - lanes_left) / 60;
    std::optional<std::size_t> found;
    for (const auto& [from, to, arrow] : arrows) {
        const Point along{to.x - from.x, to.y - from.y};
        const float share =
            std::clamp(((point.x - from.x) * along.x + (point.y - from.y) * along.y) /
                           std::max(along.x * along.x + along.y * along.y, 1.0F),
                       0.0F, 1.0F);
        const float distance =
            std::hypot(from.x + share * along.x - point.x, from.y + share * along.y - point.y);
        found = distance < nearest ? arrow : found;
        nearest = std::min(nearest, distance);
    }
    return found;
}

}  // namespace ringside
