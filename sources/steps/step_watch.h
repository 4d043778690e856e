// Times the workload's steps with probes and rings of its own, and posts the calls as notes.
//
// A thread cannot inherit a uprobe: the kernel would make its fork fail. So the probes are either
// on all CPUs, which misses nothing, or on each thread, from a moment after it has started. The
// first plants them in every process that has the file, and is taken only if no other has.
#pragma once

#include <mutex>
#include <set>
#include <thread>

#include "base/system/doorbell.h"
#include "sources/steps/step_rings.h"

namespace ringside {

inline constexpr std::string_view kStepSource = "steps";

class StepWatch {
public:
    // False if the notes could not be taken. They are then told as lost. The last must be taken.
    using Post = std::function<bool(Notes, bool is_last)>;

    // `rights` must outlive it.
    static Result<std::unique_ptr<StepWatch>> open(const StepOptions& options, Pid workload,
                                                   Rights& rights);
    StepWatch(const StepWatch&) = delete;
    StepWatch& operator=(const StepWatch&) = delete;
    ~StepWatch() { stop(); }

    // Until stop() has returned, `post` is called on another thread.
    void start(Post post);
    void stop();

    // If so, follow() must be called often.
    [[nodiscard]] bool probes_each_thread() const { return probes_each_thread_; }
    // Takes the workload's living threads, and returns what the user should know. This can block.
    [[nodiscard]] Notes follow(std::span<const Task> threads);

private:
    using Rings = std::vector<std::unique_ptr<StepRings>>;

    StepWatch(StepProbes probes, Doorbell bell, Rights& rights)
        : probes_(std::move(probes)), bell_(std::move(bell)), rights_(rights) {}

    [[nodiscard]] bool probe_all_cpus(std::span<const Pid> processes);
    Result<> probe_thread(Task thread);
    void close_one_that_ended();
    [[nodiscard]] SourceStatus status() const;
    [[nodiscard]] Notes drain(bool is_last, StepLoss& loss);
    void watch_rings(const std::stop_token& stop, const Post& post);

    StepProbes probes_;
    Doorbell bell_;
    Rights& rights_;
    bool probes_each_thread_ = false;

    // These are for whoever calls follow().
    std::set<Tid> followed_;
    std::size_t open_count_ = 0;
    bool has_late_threads_ = false;
    bool has_shrunk_rings_ = false;
    std::int64_t unprobed_threads_ = 0;
    std::string obstacle_;  // For the last of those.

    // Opening and closing a probe take long, so the reader does neither.
    std::mutex mutex_;  // Guards the two below.
    Rings opened_;
    Rings ended_;

    Rings reading_;  // The reader's alone.
    Timestamp tidied_ = kTimeZero;
    std::jthread thread_;
};

}  // namespace ringside
