#include "capture/live/pump.h"

#include <pthread.h>

#include <algorithm>
#include <array>

namespace ringside {
namespace {

// A record is stamped a moment before it is published, so the newest are left for the next drain:
// all since the previous one, but never more than this much.
constexpr Duration kLongestLag = 20ms;
// Where that much would take a large part of a ring, a late record is better than many lost ones.
constexpr Duration kLagUnderLoad = 1ms;

// Even quiet rings are drained this often, which bounds what a killed recording lacks.
constexpr Duration kIdlePeriod = 250ms;
constexpr Duration kSelfUsagePeriod = 240ms;
constexpr std::size_t kBacklogNotes = 30'000;

// glibc extends a thread's heap with mprotect, which waits for any other thread that is mapping
// memory. That one has no priority, and on a busy machine may get no CPU until the rings have
// overflowed. So the heap is extended once, beforehand. What is not touched takes no memory.
void extend_own_heap() {
    constexpr std::size_t kPieceBytes = 1 << 20;  // A larger piece would get a mapping of its own.
    std::array<ByteBuffer, 60> pieces;
    for (ByteBuffer& piece : pieces) {
        piece.reserve(kPieceBytes);
    }
}

}  // namespace

Pump::Pump(std::vector<Channel>& channels, std::vector<RecordSink*> sinks, NoteEncoder encoder,
           Doorbell bell)
    : channels_(channels),
      encoder_(encoder),
      note_layout_(describe_note_event().attributes),
      sinks_(std::move(sinks)),
      bell_(std::move(bell)) {
    for (Channel& channel : channels_) {
        for (Channel::PerCpu& cpu : channel.cpus()) {
            add_ring(channel, cpu);
        }
    }
}

void Pump::add_ring(const Channel& channel, Channel::PerCpu& cpu) {
    merger_.add(cpu.ring, {channel.kind(), cpu.cpu}, channel.layout(), cpu.relabeller);
    has_new_rings_ = true;
}

Pump::~Pump() {
    stop_thread();
}

Timestamp Pump::post(Notes notes) {
    // The time is taken under the lock, so that the queue is in order.
    const std::scoped_lock lock{posted_mutex_};
    posted_count_ += notes.size();
    return notes.empty() ? monotonic_now()
                         : posted_.emplace_back(monotonic_now(), std::move(notes)).first;
}

void Pump::post_at(Notes notes, Timestamp time) {
    const std::scoped_lock lock{posted_mutex_};
    posted_count_ += notes.size();
    posted_.emplace_back(time, std::move(notes));
}

bool Pump::has_backlog() {
    const std::scoped_lock lock{posted_mutex_};
    return posted_count_ > kBacklogNotes;
}

void Pump::take(Bytes records) {
    for (RecordSink* sink : sinks_) {
        sink->take(records);
    }
}

void Pump::settle(Timestamp horizon) {
    for (RecordSink* sink : sinks_) {
        sink->settle(horizon);
    }
}

void Pump::take_note(const Note& note, Timestamp time) {
    ByteBuffer records;
    encoder_.append_to(records, {&note, 1}, time);
    take(records);
}

void Pump::loss_began(RingName ring, Timestamp time) {
    ++losses_[ring.channel];
    take_note(GapBegan{time, ring.cpu, ring.channel, GapReason::lost}, time);
}

void Pump::loss_ended(RingName ring, Timestamp time, std::uint64_t count) {
    take_note(GapEnded{time, ring.cpu, ring.channel, count}, time);
}

void Pump::deliver_until(Timestamp horizon) {
    std::unique_lock lock{posted_mutex_};
    const auto posted = std::exchange(posted_, {});
    posted_count_ = 0;
    lock.unlock();
    for (const auto& [time, batch] : posted) {
        encoder_.append_to(waiting_notes_, batch, time);
    }
    merger_.refresh();
    Bytes notes = waiting_notes_;
    for (auto note = first_record(notes); note && note_layout_.time_of(*note) <= horizon;
         note = first_record(notes)) {
        merger_.deliver_until(note_layout_.time_of(*note));
        take(note->bytes);
        notes = notes.subspan(note->bytes.size());
    }
    merger_.deliver_until(horizon);
    merger_.release();
    waiting_notes_.erase(waiting_notes_.begin(), waiting_notes_.end() - std::ssize(notes));
}

void Pump::drain() {
    const bool is_congested = std::ranges::any_of(sinks_, &RecordSink::is_congested);
    was_congested_ = was_congested_ || is_congested;
    if (closed_ || is_congested) {
        return;
    }
    const Timestamp now = monotonic_now();
    if (now - last_self_usage_ >= kSelfUsagePeriod) {
        last_self_usage_ = post({SelfUsage{kTimeZero, own_cpu_time()}});
    }
    const bool is_under_load =
        now - previous_drain_ < 2 * kLongestLag && merger_.has_filling_ring();
    const Timestamp horizon = std::max(std::exchange(previous_drain_, now),
                                       now - (is_under_load ? kLagUnderLoad : kLongestLag));
    deliver_until(horizon);
    settle(horizon);
}

void Pump::visit(const std::function<void()>& job) {
    std::unique_lock queue{jobs_mutex_};
    if (!takes_jobs_) {
        queue.unlock();
        const std::scoped_lock lock{mutex_};
        job();
        return;
    }
    std::future<void> done = jobs_.emplace_back(job).get_future();
    queue.unlock();
    bell_.ring();
    done.get();
}

void Pump::visit_present(const std::function<void()>& job) {
    visit([] {});
    visit(job);
}

std::vector<std::packaged_task<void()>> Pump::take_jobs(bool is_last) {
    const std::scoped_lock lock{jobs_mutex_};
    takes_jobs_ = !is_last;
    return std::exchange(jobs_, {});
}

std::vector<pollfd> Pump::list_rings() {
    has_new_rings_ = false;
    std::vector<pollfd> watched{{bell_.fd(), POLLIN, 0}};
    for (Channel& channel : channels_) {
        for (const Channel::PerCpu& cpu : channel.cpus()) {
            watched.push_back({cpu.events.front().get(), POLLIN, 0});
        }
    }
    return watched;
}

void Pump::watch_rings(const std::stop_token& stop, const std::function<void()>& on_drained) {
    std::vector<pollfd> watched;
    for (bool is_last = false; !is_last;) {
        if (!watched.empty()) {
            wait_for_any(watched, kIdlePeriod);
        }
        if (watched.empty() || watched.front().revents != 0) {
            bell_.silence();
        }
        is_last = stop.stop_requested();
        std::vector<std::packaged_task<void()>> jobs = take_jobs(is_last);
        // An event whose thread has exited hangs up for good, but its ring can still be read.
        std::erase_if(watched, [](const pollfd& fd) { return (fd.revents & POLLHUP) != 0; });
        const std::scoped_lock lock{mutex_};
        drain();
        if (!closed_) {
            on_drained();
        }
        for (std::packaged_task<void()>& job : jobs) {
            job();
        }
        if (has_new_rings_ || watched.empty()) {
            watched = list_rings();
        }
    }
}

Tid Pump::start_thread(std::function<void()> on_drained) {
    std::promise<Tid> started;
    std::future<Tid> id = started.get_future();
    std::ignore = take_jobs(false);
    thread_ = std::jthread{[this, started = std::move(started), on_drained = std::move(on_drained)](
                               const std::stop_token& stop) mutable {
        pthread_setname_np(pthread_self(), "ringside-pump");
        extend_own_heap();
        started.set_value(Tid{gettid()});
        watch_rings(stop, on_drained);
    }};
    return id.get();
}

void Pump::stop_thread() {
    if (thread_.joinable()) {
        thread_.request_stop();
        bell_.ring();
        thread_.join();
    }
}

Result<> Pump::close(Notes last_notes) {
    Result<> outcome;
    visit([&] { outcome = close_rings(std::move(last_notes)); });
    return outcome;
}

Result<> Pump::close_rings(Notes last_notes) {
    last_notes.emplace_back(SelfUsage{kTimeZero, own_cpu_time()});
    const Timestamp end = closed_.emplace(post(std::move(last_notes)));
    // Disabling an event interrupts its CPU, so whatever was being written there is published.
    for (const Channel& channel : channels_) {
        TRY(channel.disable());
    }
    deliver_until(end);
    for (Channel& channel : channels_) {
        for (const Channel::PerCpu& cpu : channel.cpus()) {
            merger_.finish({channel.kind(), cpu.cpu}, end, channel.dropped(cpu));
        }
    }
    settle(end);
    return {};
}

void Pump::finish(const Notes& afterword) {
    stop_thread();
    const std::scoped_lock lock{mutex_};
    const Timestamp end = closed_.value_or(monotonic_now());
    for (const Note& note : afterword) {
        take_note(note, end);
    }
    take_note(WindowClosed{end}, end);
    settle(end);
}

}  // namespace ringside
