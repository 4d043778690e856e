// A thread for what can block or take long: encoding a picture, writing a file.
#pragma once

#include <condition_variable>
#include <deque>
#include <functional>
#include <mutex>
#include <thread>

namespace ringside {

class Worker {
public:
    using Job = std::function<void()>;
    static constexpr std::size_t kQueueLimit = 16;

    // Destruction waits for the jobs that are queued.
    Worker() : thread_([this](const std::stop_token& stop) { work(stop); }) {}

    [[nodiscard]] std::size_t backlog() {
        const std::scoped_lock lock{mutex_};
        return jobs_.size();
    }

    [[nodiscard]] bool is_full() { return backlog() >= kQueueLimit; }

    void add(Job job) {
        const std::scoped_lock lock{mutex_};
        jobs_.push_back(std::move(job));
        changed_.notify_all();
    }

    void wait_until_idle() {
        std::unique_lock lock{mutex_};
        changed_.wait(lock, [this] { return jobs_.empty(); });
    }

private:
    void work(const std::stop_token& stop) {
        std::unique_lock lock{mutex_};
        while (changed_.wait(lock, stop, [this] { return !jobs_.empty(); })) {
            const Job job = std::move(jobs_.front());
            lock.unlock();
            job();
            lock.lock();
            jobs_.pop_front();
            changed_.notify_all();
        }
    }

    std::mutex mutex_;  // Guards `jobs_`, whose first is the one that is running.
    std::condition_variable_any changed_;
    std::deque<Job> jobs_;
    std::jthread thread_;
};

}  // namespace ringside
