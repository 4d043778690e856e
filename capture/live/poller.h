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

#include "base/time.h"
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

// Waking costs more than most readings, so these share a thread. Whenever one is due, each reads
// what it has that is.
[[nodiscard]] inline Poller join_pollers(const char* thread_name,
                                         const std::vector<Poller>& parts) {
    const auto gather = [parts](const auto& ask) {
        Notes notes;
        for (const Poller& part : parts) {
            std::ranges::move(ask(part), std::back_inserter(notes));
        }
        return notes;
    };
    return {thread_name,
            [gather](Timestamp now) {
                return gather([now](const Poller& part) { return part.start(now); });
            },
            [gather](Timestamp now, bool is_last) {
                return gather([=](const Poller& part) { return part.poll(now, is_last); });
            },
            [parts] {
                Timestamp due = kNever;
                for (const Poller& part : parts) {
                    due = std::min(due, part.due());
                }
                return due;
            }};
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
