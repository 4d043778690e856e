#include "sources/steps/step_watch.h"

#include <pthread.h>

#include "base/system/online_cpus.h"
#include "sources/proc/proc_scanner.h"

namespace ringside {
namespace {

// A call takes 112 bytes, so a MiB holds 190 ms of 50,000 calls a second.
constexpr std::size_t kAllStepRingBytes = 16 << 20;
constexpr std::size_t kLargeStepRing = 4 << 20;
constexpr std::size_t kFirstThreadsRing = 1 << 20;
constexpr std::size_t kSmallStepRing = 256 << 10;
constexpr std::size_t kThreadsWithLargeRings = 8;
// Each hit passes the probes of all threads.
constexpr std::size_t kMostProbedThreads = 256;

constexpr Duration kStepReadingPeriod = 50ms;
// A record is stamped a moment before it is published.
constexpr Duration kStepOrderingLag = 1ms;

Result<StepProbes> locate_steps(const StepOptions& options, Pid workload,
                                std::span<const Pid> processes, Rights& rights) {
    const bool is_running = options.command.empty();
    const std::vector<WorkloadFile> files =
        is_running ? files_of_processes(processes, rights) : files_of_command(options.command);
    StepProbes probes{{}, options.threshold};
    for (const StepRequest& request : options.requests) {
        auto step = locate_step(
            request, request.file.empty()
                         ? files
                         : files_called(request.file, files, is_running ? workload : kNoPid));
        if (!step && is_running && files.empty()) {
            return fail(
                "--step {}: no code of process {} can be read; it may have ended, or need sudo",
                request.text, number(workload));
        }
        if (!step) {
            return fail("--step {}: {}", request.text, step.error().message);
        }
        if (std::ranges::count(options.requests, request.name, &StepRequest::name) > 1) {
            step->name = request.text;
        }
        probes.steps.push_back(std::move(*step));
    }
    return probes;
}

std::string advise_on_probes(const Error& error, const Rights& rights) {
    if (error.code != EACCES && error.code != EPERM) {
        return error.message;
    }
    return rights.is_root() && geteuid() != 0
               ? "the broker probes only your own processes, and in others' files only where their "
                 "own symbols or probes are; for more, run `sudo ringside --as-root`"
               : "uprobes need root; run ringside with sudo or --elevate";
}

Notes notes_of_loss(const StepLoss& loss) {
    return {GapBegan{kTimeZero, kNoCpu, ChannelKind::frames, GapReason::lost,
                     loss.since == kNever ? kTimeZero : loss.since},
            GapEnded{kTimeZero, kNoCpu, ChannelKind::frames, loss.hits}};
}

void count_as_lost(const Notes& notes, StepLoss& loss) {
    for (const Note& note : notes) {
        if (const auto* calls = std::get_if<StepsEnded>(&note)) {
            loss.since = std::min(loss.since, timestamp_from(calls->bounds.front()));
            loss.hits += calls->bounds.size();
        }
    }
}

}  // namespace

Result<std::unique_ptr<StepWatch>> StepWatch::open(const StepOptions& options, Pid workload,
                                                   Rights& rights) {
    const std::vector<Task> threads = tasks_descended_from(workload);
    std::vector<Pid> processes{workload};
    for (const Task thread : threads) {
        if (std::ranges::count(processes, thread.pid) == 0) {
            processes.push_back(thread.pid);
        }
    }
    StepProbes probes = TRY(locate_steps(options, workload, processes, rights));
    Doorbell bell = TRY(Doorbell::create());
    std::unique_ptr<StepWatch> watch{new StepWatch{std::move(probes), std::move(bell), rights}};
    if (watch->probe_all_cpus(processes)) {
        return watch;
    }
    watch->probes_each_thread_ = true;
    Result<> outcome;
    for (const Task thread : threads) {
        // follow() tries the others again, and says which it cannot have.
        outcome = watch->probe_thread(thread);
        if (outcome) {
            watch->followed_.insert(thread.tid);
        }
    }
    if (!outcome && watch->followed_.empty()) {
        return fail("--step: {}", advise_on_probes(outcome.error(), rights));
    }
    return watch;
}

bool StepWatch::probe_all_cpus(std::span<const Pid> processes) {
    const auto is_shared = [&](const LocatedStep& step) {
        return is_used_by_others(step.file.get(), processes, rights_);
    };
    const auto cpus = online_cpus();
    // The broker would refuse.
    if (geteuid() != 0 || !cpus || std::ranges::any_of(probes_.steps, is_shared)) {
        return false;
    }
    const std::size_t ring_bytes =
        std::clamp(kAllStepRingBytes / cpus->size(), 4 * kSmallStepRing, kLargeStepRing);
    auto rings = StepRings::open(probes_, {*cpus}, ring_bytes, rights_);
    if (rings) {
        has_shrunk_rings_ = (*rings)->was_shrunk();
        opened_.push_back(std::move(*rings));
    }
    return rings.has_value();
}

Result<> StepWatch::probe_thread(Task thread) {
    if (open_count_ == kMostProbedThreads) {
        return fail("no more than {} threads are probed at once", kMostProbedThreads);
    }
    auto rings = TRY(StepRings::open(
        probes_, {{kNoCpu}, {thread.tid}},
        open_count_ < kThreadsWithLargeRings ? kFirstThreadsRing : kSmallStepRing, rights_));
    ++open_count_;
    has_shrunk_rings_ = has_shrunk_rings_ || rings->was_shrunk();
    const std::scoped_lock lock{mutex_};
    opened_.push_back(std::move(rings));
    bell_.ring();
    return {};
}

void StepWatch::close_one_that_ended() {
    std::unique_lock lock{mutex_};
    if (ended_.empty()) {
        return;
    }
    const std::unique_ptr<StepRings> rings = std::move(ended_.back());
    ended_.pop_back();
    --open_count_;
    lock.unlock();
}

Notes StepWatch::follow(std::span<const Task> threads) {
    const std::string before = status().reason;
    std::set<Tid> living;
    for (const Task thread : threads) {
        living.insert(thread.tid);
        if (followed_.contains(thread.tid)) {
            continue;
        }
        const Result<> probed = probe_thread(thread);
        if (probed || sched_getscheduler(number(thread.tid)) < 0) {
            has_late_threads_ = true;
        } else {
            ++unprobed_threads_;
            obstacle_ = advise_on_probes(probed.error(), rights_);
        }
    }
    followed_.merge(living);
    std::erase_if(followed_, [](Tid thread) { return sched_getscheduler(number(thread)) < 0; });
    close_one_that_ended();
    return status().reason == before ? Notes{} : Notes{status()};
}

SourceStatus StepWatch::status() const {
    SourceStatus status{std::string{kStepSource}};
    const auto add = [&status](std::string_view limit) {
        status.reason.append(status.reason.empty() ? "" : "; ").append(limit);
    };
    if (has_late_threads_) {
        add("a new thread is probed a moment after it starts, so its first calls are not counted");
    }
    if (unprobed_threads_ > 0) {
        add(fmt::format("{} threads are not probed: {}", unprobed_threads_, obstacle_));
    }
    if (has_shrunk_rings_) {
        add("its rings were shrunk to fit in locked memory; raise `ulimit -l`");
    }
    return status;
}

Notes StepWatch::drain(bool is_last, StepLoss& loss) {
    const Timestamp now = monotonic_now();
    const Timestamp horizon = is_last ? now : now - kStepOrderingLag;
    const bool tidies = now - tidied_ >= 1s;
    tidied_ = tidies ? now : tidied_;
    Notes notes;
    Timestamp told_until = horizon;
    Rings ended;
    for (std::unique_ptr<StepRings>& rings : reading_) {
        const bool has_ended = probes_each_thread_ && rings->has_hung_up();
        rings->drain(has_ended ? kNever : horizon, notes, loss);
        if (has_ended) {
            ended.push_back(std::move(rings));
            continue;
        }
        if (tidies) {
            rings->calls().forget_exited_threads();
        }
        told_until = std::min(told_until, rings->calls().oldest_start());
    }
    std::erase(reading_, nullptr);
    notes.emplace_back(StepsRead{told_until});
    const std::scoped_lock lock{mutex_};
    std::ranges::move(ended, std::back_inserter(ended_));
    return notes;
}

void StepWatch::watch_rings(const std::stop_token& stop, const Post& post) {
    StepLoss loss;
    for (bool is_last = false; !is_last;) {
        bell_.silence();
        is_last = stop.stop_requested();
        {
            const std::scoped_lock lock{mutex_};
            std::ranges::move(std::exchange(opened_, {}), std::back_inserter(reading_));
        }
        const Notes calls = drain(is_last, loss);
        Notes notes = loss.has_happened() ? notes_of_loss(loss) : Notes{};
        notes.insert(notes.end(), calls.begin(), calls.end());
        if (post(std::move(notes), is_last)) {
            loss = {};
        } else {
            count_as_lost(calls, loss);
        }
        std::vector<pollfd> watched{{bell_.fd(), POLLIN, 0}};
        for (const std::unique_ptr<StepRings>& rings : reading_) {
            rings->list_descriptors(watched);
        }
        wait_for_any(watched, is_last ? 0ns : kStepReadingPeriod);
    }
}

void StepWatch::start(Post post) {
    post({status(), StepsRead{monotonic_now()}}, false);
    thread_ = std::jthread{[this, post = std::move(post)](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "ringside-steps");
        watch_rings(stop, post);
    }};
}

void StepWatch::stop() {
    if (thread_.joinable()) {
        thread_.request_stop();
        bell_.ring();
        thread_.join();
    }
}

}  // namespace ringside
