#include "sources/stacks/stack_watch.h"

#include <pthread.h>

#include <set>

#include "base/text.h"
#include "perf/records/event_catalogue.h"
#include "sources/stacks/thread_state.h"

namespace ringside {
namespace {

constexpr std::size_t kAllRingBytes = 16 << 20;
// Waking the reader costs as much as unwinding a stack, so a quarter of a ring holds many.
constexpr std::size_t kLargestRing = 4 << 20;
constexpr std::size_t kMappingRingBytes = 64 << 10;
constexpr std::size_t kCopiesInARing = 8;
// A record's size has 16 bits. The kernel copies less where the stack ends sooner.
constexpr std::size_t kLargestCopy = 63 << 10;
constexpr std::size_t kSmallestCopy = 2 << 10;

// A record is stamped a moment before it is published.
constexpr Duration kOrderingLag = 1ms;
constexpr Duration kQuietPeriod = 250ms;
constexpr Duration kPeriodWithoutWakeUps = 10ms;
constexpr Duration kReviewPeriod = 1s;

std::size_t copy_size_for(std::size_t ring_bytes) {
    return std::min(ring_bytes / kCopiesInARing, kLargestCopy);
}

// The mappings have rings of their own, so that no flood of stacks costs one.
std::vector<ChannelPlan> plan_stack_channels(const StackTargets& targets, std::size_t ring_bytes,
                                             const Architecture& architecture) {
    EventDescription copies =
        describe_stack_copies(targets.period, architecture.perf_mask(), copy_size_for(ring_bytes));
    EventDescription mappings = describe_task_records(true);
    restrict_to_own_threads(copies);
    restrict_to_own_threads(mappings);
    if (targets.with_kernel) {
        copies.attributes.exclude_kernel = copies.attributes.exclude_callchain_kernel = 0;
    }
    return {{ChannelKind::samples, ring_bytes, {copies}},
            {ChannelKind::tasks, std::min(kMappingRingBytes, ring_bytes / 2), {mappings}}};
}

ChannelTargets targets_for(const std::vector<CpuId>& cpus, const std::vector<Task>& threads) {
    ChannelTargets where{cpus, {}};
    std::ranges::transform(threads, std::back_inserter(where.threads), &Task::tid);
    return where;
}

// Rings that had to shrink are opened again, with copies that suit them.
Result<std::vector<Channel>> open_stack_channels(const StackTargets& targets, Rights& rights) {
    const Architecture* architecture = Architecture::of(PERF_SAMPLE_REGS_ABI_64);
    if (architecture == nullptr) {
        return fail("only x86 and arm64 stacks are unwound; --stacks fp works anywhere");
    }
    const ChannelTargets where = targets_for(targets.cpus, targets.threads);
    std::size_t ring_bytes =
        RingSize::at_most(std::min(kAllRingBytes / targets.cpus.size(), kLargestRing)).bytes();
    while (copy_size_for(ring_bytes) >= kSmallestCopy) {
        std::vector<Channel> channels = TRY(Channel::open_all(
            plan_stack_channels(targets, ring_bytes, *architecture), where, rights));
        if (channels.front().ring_size().bytes() == ring_bytes) {
            return channels;
        }
        ring_bytes = channels.front().ring_size().bytes();
    }
    return fail("there is no locked memory left for their rings; raise `ulimit -l`");
}

}  // namespace

Result<std::unique_ptr<StackWatch>> StackWatch::open(const StackTargets& targets, Rights& rights) {
    std::vector<Channel> channels = TRY(open_stack_channels(targets, rights));
    Doorbell bell = TRY(Doorbell::create());
    return std::unique_ptr<StackWatch>{
        new StackWatch{std::move(channels), targets.threads, std::move(bell), rights}};
}

StackWatch::StackWatch(std::vector<Channel> channels, std::vector<Task> threads, Doorbell bell,
                       Rights& rights)
    : channels_(std::move(channels)),
      threads_(std::move(threads)),
      stream_(rights),
      bell_(std::move(bell)) {
    for (Channel& channel : channels_) {
        stream_.add(channel.events().front());
        for (Channel::PerCpu& cpu : channel.cpus()) {
            merger_.add(cpu.ring, {channel.kind(), cpu.cpu}, channel.layout());
        }
    }
}

Result<> StackWatch::add_sleeps(const std::vector<CpuId>& cpus, Rights& rights) {
    sleeps_ = TRY(SleepWatch::open(targets_for(cpus, threads_), rights));
    return {};
}

void StackWatch::want_sleeps(bool wanted) {
    if (wants_sleeps_.exchange(wanted) != wanted) {
        bell_.ring();
    }
}

std::string StackWatch::limit() const {
    const std::size_t copied = copy_size_for(channels_.front().ring_size().bytes());
    if (copied == kLargestCopy) {
        return "";
    }
    return fmt::format(
        "only {} KiB of each are copied, so deep ones are cut; raise `ulimit -l`, or choose fewer "
        "--cpus",
        copied / 1024);
}

Result<> StackWatch::start(Post post) {
    TRY(channels_.back().enable());
    std::set<Pid> processes;
    for (const Task task : threads_) {
        if (processes.insert(task.pid).second) {
            stream_.read_mappings_of(task.pid);
        }
    }
    TRY(channels_.front().enable());
    thread_ = std::jthread{[this, post = std::move(post)](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "ringside-stacks");
        watch_rings(stop, post);
    }};
    return {};
}

void StackWatch::stop() {
    if (thread_.joinable()) {
        thread_.request_stop();
        bell_.ring();
        thread_.join();
    }
}

Notes StackWatch::drain(Timestamp horizon) {
    merger_.refresh();
    merger_.deliver_until(horizon);
    merger_.release();
    Notes stacks = stream_.take_stacks();
    unwound_ += stacks.size();
    return is_paused_ ? Notes{} : stacks;
}

// A few that are missing change no proportion.
void StackWatch::tell_of_loss(Notes& notes) {
    const std::uint64_t lost = stream_.lost();
    if (lost * 20 > unwound_ && std::exchange(told_lost_, lost) != lost) {
        notes.emplace_back(SourceStatus{
            std::string{kStackSource}, Availability::on,
            fmt::format("{} of {} were lost, because they were not unwound in time; the rest "
                        "stand for them, and a lower --frequency leaves more time",
                        lost, lost + unwound_)});
    }
}

void StackWatch::watch_rings(const std::stop_token& stop, const Post& post) {
    std::vector<pollfd> watched{{bell_.fd(), POLLIN, 0}};
    for (Channel& channel : channels_) {
        for (const Channel::PerCpu& cpu : channel.cpus()) {
            watched.push_back({cpu.events.front().get(), POLLIN, 0});
        }
    }
    const std::size_t at_first = watched.size();
    Duration patience = kQuietPeriod;
    Timestamp reviewed = monotonic_now();
    bool looks_at_sleeps = false;
    for (bool is_last = false; !is_last;) {
        // When it wakes often anyway, asking each ring would double the cost of that.
        wait_for_any(std::span{watched}.first(looks_at_sleeps ? 1 : watched.size()), patience);
        if (watched.front().revents != 0) {
            bell_.silence();
        }
        is_last = stop.stop_requested();
        const Timestamp now = monotonic_now();
        Notes notes = drain(is_last ? now : now - kOrderingLag);
        // A ring whose first thread has exited hangs up for good, though others still write to it.
        std::erase_if(watched, [](const pollfd& fd) { return (fd.revents & POLLHUP) != 0; });
        const bool gets_no_wake_ups = watched.size() < at_first && !notes.empty();
        patience = gets_no_wake_ups ? kPeriodWithoutWakeUps : std::min(2 * patience, kQuietPeriod);
        looks_at_sleeps = sleeps_ && sleeps_->look(now, wants_sleeps_, stream_, notes);
        if (looks_at_sleeps) {
            patience = SleepWatch::kPeriod;
        }
        if (is_last || now - reviewed >= kReviewPeriod) {
            reviewed = now;
            stream_.forget_ended_processes();
            tell_of_loss(notes);
        }
        post(std::move(notes));
    }
}

}  // namespace ringside
