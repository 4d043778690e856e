#include "overlay/trigger_watch.h"

namespace ringside {

TriggerWatch::TriggerWatch(const Options& options, EventLoop& loop, Capture& capture, Saver save)
    : options_(options), loop_(loop), capture_(capture), save_(std::move(save)) {
    if (!options.triggers.empty()) {
        loop_.after(0ns, [this] { watch(); });
    }
}

void TriggerWatch::watch() {
    check(false);
    if (saved_ < options_.max_dumps) {
        loop_.after(100ms, [this] { watch(); });
    }
}

void TriggerWatch::check(bool is_last) {
    if (!caught_ && !options_.triggers.empty() && saved_ < options_.max_dumps) {
        std::ignore = capture_.read([this](const Timeline& timeline) {
            caught_ = timeline.triggers().first_after(deaf_until_);
        });
    }
    // The picture can explain a frame only once that has been judged.
    if (caught_ &&
        (is_last || monotonic_now() >=
                        caught_->time + std::max(options_.after, Frames::kSettlingTime + 100ms))) {
        save_(caught_->what, caught_->time - options_.before);
        deaf_until_ = caught_->time + std::max(options_.cooldown, options_.after);
        caught_.reset();
        ++saved_;
    }
}

}  // namespace ringside
