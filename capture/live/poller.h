// A source that has to be asked, and the thread on which that is done, because asking can block.
#pragma once

#include <pthread.h>

#include <algorithm>
#include <condition_variable>
#include <functional>
#include <memory>
#include <mutex>
#include <thread>
#include <vector>

#include "base/pacer.h"
#include "timeline/events/note.h"

namespace ringside {

struct Poller {
    const char* thread_name;
    std::function<Notes(Timestamp now)> start;  // Takes what later readings are compared with.
    std::function<Notes(Timestamp now, bool is_last)> poll;
    std::function<Timestamp()> due;  // kNever if there is nothing to poll.
};

template <class Source>
[[nodiscard]] Poller make_poller(const char* thread_name, const std::shared_ptr<Source>& source) {
    return {thread_name, [source](Timestamp now) { return source->start(now); },
            [source](Timestamp now, bool is_last) { return source->poll(now, is_last); },
            [source] { return source->due(); }};
}

// Waking costs more than most readings, so `other` gets no thread of its own. Whenever either is
// due, each reads what it has that is.
inline void join(Poller& poller, const Poller& other) {
    const auto both = [](Notes notes, Notes more) {
        std::ranges::move(more, std::back_inserter(notes));
        return notes;
    };
    poller = {poller.thread_name,
              [=](Timestamp now) {
                  Notes notes = poller.start(now);
                  return both(std::move(notes), other.start(now));
              },
              [=](Timestamp now, bool is_last) {
                  Notes notes = poller.poll(now, is_last);
                  return both(std::move(notes), other.poll(now, is_last));
              },
              [=] { return std::min(poller.due(), other.due()); }};
}

// Work that is in no hurry, to be joined to a poller that wakes anyway. It takes at most one part
// in `cost_divisor` of the time.
[[nodiscard]] inline Poller make_chore(Duration period, std::int64_t cost_divisor,
                                       const std::function<void()>& work) {
    const auto pacer = std::make_shared<Pacer>(cost_divisor);
    return {"",
            [=](Timestamp now) {
                pacer->run_if_due(now, period, [] {});
                return Notes{};
            },
            [=](Timestamp now, bool is_last) {
                if (!is_last) {
                    pacer->run_if_due(now, period, work);
                }
                return Notes{};
            },
            [=] { return pacer->due() + period / 2; }};
}

// Calls `step` at `first`, and then at each time that it returns.
[[nodiscard]] inline std::jthread repeat_on_thread(const char* name, Timestamp first,
                                                   std::function<Timestamp()> step) {
    return std::jthread{[name, first, step = std::move(step)](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), name);
        std::mutex mutex;
        std::unique_lock lock{mutex};
        std::condition_variable_any stopped;
        const auto is_stopped = [&stop] { return stop.stop_requested(); };
        for (Timestamp due = first; !stopped.wait_until(lock, stop, due, is_stopped);) {
            due = step();
        }
    }};
}

}  // namespace ringside
