// Samples the workload's stacks with events and rings of its own, and unwinds them on its own
// thread. The rings are the bounded buffer in which the copies wait: the pump never sees them.
#pragma once

#include <atomic>
#include <thread>

#include "base/system/doorbell.h"
#include "perf/rings/channel.h"
#include "sources/stacks/sleep_watch.h"

namespace ringside {

inline constexpr std::string_view kStackSource = "stacks";

struct StackTargets {
    std::vector<Task> threads;  // Whatever they start is followed too.
    std::vector<CpuId> cpus;
    Duration period;
    bool with_kernel;
};

class StackWatch {
public:
    using Post = std::function<void(Notes)>;

    // `rights` must outlive it.
    static Result<std::unique_ptr<StackWatch>> open(const StackTargets& targets, Rights& rights);
    StackWatch(const StackWatch&) = delete;
    StackWatch& operator=(const StackWatch&) = delete;
    ~StackWatch() { stop(); }

    // Also finds out where the threads sleep. Call it before start().
    [[nodiscard]] Result<> add_sleeps(const std::vector<CpuId>& cpus, Rights& rights);

    // What the user should know of its stacks, if anything.
    [[nodiscard]] std::string limit() const;

    // Until stop() has returned, `post` is called on another thread.
    [[nodiscard]] Result<> start(Post post);
    void stop();
    // Any thread may call these.
    void set_paused(bool paused) { is_paused_ = paused; }
    void want_sleeps(bool wanted);

private:
    StackWatch(std::vector<Channel> channels, std::vector<Task> threads, Doorbell bell,
               Rights& rights);

    void watch_rings(const std::stop_token& stop, const Post& post);
    [[nodiscard]] Notes drain(Timestamp horizon);
    void tell_of_loss(Notes& notes);

    std::vector<Channel> channels_;
    std::vector<Task> threads_;
    StackStream stream_;
    RingMerger merger_{stream_};
    std::uint64_t unwound_ = 0;
    std::uint64_t told_lost_ = 0;
    std::atomic<bool> is_paused_ = false;
    std::unique_ptr<SleepWatch> sleeps_;
    std::atomic<bool> wants_sleeps_ = false;
    Doorbell bell_;
    std::jthread thread_;
};

}  // namespace ringside
