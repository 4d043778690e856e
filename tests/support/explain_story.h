// A game on a machine with four CPUs, whose threads' every move is told.
#pragma once

#include <array>
#include <functional>
#include <set>

#include "tests/support/frame_story.h"

namespace ringside {

// In a normal frame, the game runs for 4 ms on CPU 1, and sleeps on a timer for 6 ms.
class Explaining : public FrameStory {
protected:
    static constexpr int kIdle = 0;
    static constexpr int kWorker = 101;
    static constexpr int kHog = 200;
    static constexpr int kServer = 300;
    static constexpr CpuId kGameCpu{1};

    Explaining() {
        timeline.push(Coverage{.gpu_waits = true, .migrations = true, .interrupts = true});
        add_thread(kWorker, "worker");
        introduce(kHog, "hog");
        introduce(kServer, "server");
        for (const int cpu : {0, 1, 2, 3}) {
            timeline.push(CpuListed{CpuId{cpu}});
            switch_to(kIdle, CpuId{cpu});
        }
        // Each has been seen to fall asleep.
        for (const int id : {kWorker, kHog, kServer, kGame}) {
            switch_to(id, kGameCpu);
        }
    }

    // Of the game's process.
    void add_thread(int id, const std::string& name) {
        game_threads.insert(id);
        timeline.push(ThreadSeen{at(0), task_of(id), Pid{1}, false, name});
    }

    [[nodiscard]] Task task_of(int id) const {
        return {Pid{game_threads.contains(id) ? kGame : id}, Tid{id}};
    }

    int& occupant_of(CpuId cpu) { return occupants.at(static_cast<std::size_t>(number(cpu))); }

    void switch_to(int id, CpuId cpu, Departure departure = Departure::asleep) {
        tell(Switch{now, cpu, task_of(occupant_of(cpu)), departure, Tid{id}});
        occupant_of(cpu) = id;
    }

    void sleep_uninterruptibly(CpuId cpu) {
        tell(
            Switch{now, cpu, task_of(occupant_of(cpu)), Departure::asleep, kIdleTid, {}, {}, true});
        occupant_of(cpu) = kIdle;
    }

    // The thread that is on the CPU `from` wakes it.
    void wake(int id, CpuId target, CpuId from) {
        tell(Wakeup{now, Tid{id}, target, {}, from, task_of(occupant_of(from))});
    }

    void wake_in_interrupt(std::string_view name, int id, CpuId target) {
        const CpuId cpu{0};
        const Task current = task_of(occupant_of(cpu));
        tell(Interrupt{now, cpu, current, InterruptEdge::irq_entry, name});
        tell(Wakeup{now, Tid{id}, target, {}, cpu, current, true, true});
        tell(Interrupt{now, cpu, current, InterruptEdge::irq_exit});
    }

    // The thread that is on the CPU `from` hands its work to another, and sleeps.
    void hand_over(CpuId from, int id, CpuId to) {
        wake(id, to, from);
        switch_to(id, to);
        switch_to(kIdle, from);
    }

    void start_by_timer(int id, CpuId cpu) {
        wake_in_interrupt("local_timer", id, cpu);
        switch_to(id, cpu, Departure::runnable);
    }

    void sleep_on_timer(CpuId cpu, Duration time) {
        const int sleeper = occupant_of(cpu);
        switch_to(kIdle, cpu);
        wait(time);
        start_by_timer(sleeper, cpu);
    }

    void be_preempted(CpuId cpu, int by, Duration time) {
        const int victim = occupant_of(cpu);
        start_by_timer(by, cpu);
        wait(time);
        switch_to(victim, cpu);
    }

    void submit(std::uint64_t job, int id) {
        tell(JobQueued{now, {1, job}, task_of(id)});
        tell(JobHandedOver{now, {1, job}, {"", "gfx"}});
    }

    void finish_job(std::uint64_t job) { tell(JobDone{now, {1, job}}); }

    void wait_for_gpu(const std::function<void()>& meanwhile) {
        tell(GpuWait{now, task(kGame), true});
        switch_to(kIdle, kGameCpu);
        meanwhile();
        wake_in_interrupt("amdgpu", kGame, kGameCpu);
        switch_to(kGame, kGameCpu);
        tell(GpuWait{now, task(kGame), false});
    }

    void normal_frames(int count) {
        for (int frame = 0; frame < count; ++frame) {
            wait(4ms);
            in_every_frame();
            sleep_on_timer(kGameCpu, 6ms);
            present();
        }
    }

    // Its thread, which is asleep, is woken by an interrupt, runs for a moment, and sleeps again.
    void interrupt_briefly(std::string_view name, int id, CpuId cpu) {
        wake_in_interrupt(name, id, cpu);
        switch_to(id, cpu);
        wait(50us);
        switch_to(kIdle, cpu);
    }

    // Of a normal frame that has `extra` in it too. That starts and ends with the game on its CPU.
    StutterSummary explain(const std::function<void()>& extra) {
        present();
        normal_frames(40);
        extra();
        normal_frames(60);
        const StreamSummary stream = only_stream();
        EXPECT_EQ(stream.stutters.size(), 1U);
        return stream.stutters.at(0);
    }

    std::set<int> game_threads;
    std::array<int, 4> occupants{};
    std::function<void()> in_every_frame = [] {};
};

using Breakdown = std::map<std::string_view, Duration>;

inline Breakdown breakdown_of(const StutterSummary& stutter) {
    Breakdown breakdown;
    for (const Cause cause : kEvery<Cause>) {
        if (stutter.breakdown[cause] != 0ns) {
            breakdown[kCauseNames[cause]] = stutter.breakdown[cause];
        }
    }
    return breakdown;
}

inline std::string culprit_of(const StutterSummary& stutter) {
    return stutter.culprit.value_or(Identity{}).name.value_or("nobody");
}

inline std::vector<std::string> chain_of(const StutterSummary& stutter) {
    std::vector<std::string> names;
    names.reserve(stutter.chain.size());
    for (const Identity& thread : stutter.chain) {
        names.push_back(thread.name.value_or(""));
    }
    return names;
}

}  // namespace ringside
