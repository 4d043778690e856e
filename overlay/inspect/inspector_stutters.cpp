// The part of inspection that chooses a stutter, and shows it.
#include <algorithm>

#include "overlay/inspect/inspector.h"

namespace ringside {

void Inspector::choose(StutterKey key) {
    std::ignore =
        capture_.read([&](const Model& model) { inspection_.detail = detail_of(model, key); });
    stutter_ = key;
    if (!inspection_.detail) {
        view_.remark = "that stutter is no longer kept";
    } else if (zoom_) {
        zoom_->frame(inspection_.detail->summary.interval);
    }
}

void Inspector::step_to_stutter(bool forwards) {
    std::vector<StutterKey> stutters;
    std::ignore =
        capture_.read([&](const Model& model) { stutters = stutters_in_order(model, measured_); });
    const Interval shown = excerpt_.grid.interval();
    const StutterKey edge{forwards ? shown.start : shown.end, {}};
    const StutterKey last = stutter_.value_or(edge);
    const bool is_in_view =
        last.start >= shown.start && last.start < shown.end && zoom_ && !zoom_->shows_all();
    const StutterKey from = is_in_view ? last : edge;
    std::erase_if(stutters, [&](StutterKey key) { return forwards ? key <= from : key >= from; });
    if (stutters.empty()) {
        view_.remark = forwards ? "no later stutter" : "no earlier stutter";
    } else {
        choose(forwards ? stutters.front() : stutters.back());
    }
}

// The worst comes first, then the rest and the slowdowns, and then the worst again.
void Inspector::step_down_the_list() {
    std::vector<StutterKey> keys;
    for (const auto* list : {&inspection_.stutters.worst, &inspection_.stutters.slowdowns}) {
        std::ranges::transform(*list, std::back_inserter(keys), &StutterList::Entry::key);
    }
    if (keys.empty()) {
        view_.remark = "there was no stutter";
        return;
    }
    const auto chosen =
        inspection_.detail ? std::ranges::find(keys, inspection_.detail->key) : keys.end();
    choose(keys.end() - chosen <= 1 ? keys.front() : *std::next(chosen));
}

void Inspector::copy_detail() {
    if (inspection_.detail) {
        hooks_.copy(text_of(*inspection_.detail));
    } else {
        view_.remark = "choose a stutter first";
    }
}

}  // namespace ringside
