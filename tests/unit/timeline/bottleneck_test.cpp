// What bounds a window's frames.
#include "tests/support/explain_story.h"

namespace ringside {
namespace {

class BoundBy : public Explaining {
protected:
    // Each frame runs for 4 ms, and then does the `rest`.
    std::optional<std::string_view> with(const std::function<void()>& rest) {
        present();
        for (int frame = 0; frame < 50; ++frame) {
            wait(4ms);
            rest();
            present();
        }
        return only_stream().figures.bound_by;
    }

    void sleep_until_interrupt(std::string_view name, bool is_vblank = false) {
        switch_to(kIdle, kGameCpu);
        wait(6ms);
        if (is_vblank) {
            tell(Signalled{now, CpuId{0}, true});
        }
        wake_in_interrupt(name, kGame, kGameCpu);
        switch_to(kGame, kGameCpu);
    }
};

TEST_F(BoundBy, ACapIfItSleepsOnATimerThoughItRunsForLonger) {
    EXPECT_EQ(with([this] { sleep_on_timer(kGameCpu, 2ms); }), "capped");
}

TEST_F(BoundBy, TheDisplay) {
    EXPECT_EQ(with([this] { sleep_until_interrupt("amdgpu", true); }), "display");
}

TEST_F(BoundBy, TheGpuWithNoJobEvents) {
    EXPECT_EQ(with([this] { sleep_until_interrupt("xe"); }), "gpu");
}

TEST_F(BoundBy, TheGpuIfReadingsShowItFullWhileTheDriverSpins) {
    EXPECT_EQ(
        with([this] {
            timeline.push(EngineReading{{now - 4ms, now}, "card", "graphics"});
            timeline.push(ClientReading{{now - 4ms, now}, "card", "graphics", Pid{kGame}, 3900us});
        }),
        "gpu");
}

TEST_F(BoundBy, Starvation) {
    EXPECT_EQ(with([this] { be_preempted(kGameCpu, kHog, 3ms); }), "starved");
}

TEST_F(BoundBy, Io) {
    EXPECT_EQ(with([this] { sleep_until_interrupt("nvme0q1"); }), "io");
}

TEST_F(BoundBy, WaitingIfTheTimerIsAnotherProgramsOwn) {
    EXPECT_EQ(with([this] {
                  hand_over(kGameCpu, kServer, CpuId{2});
                  sleep_on_timer(CpuId{2}, 6ms);
                  hand_over(CpuId{2}, kGame, kGameCpu);
              }),
              "waiting");
}

TEST_F(BoundBy, NothingThatIsKnownIfNoWakeUpWasSeen) {
    EXPECT_EQ(with([this] {
                  switch_to(kIdle, kGameCpu);
                  wait(2ms);
                  switch_to(kGame, kGameCpu);
              }),
              std::nullopt);
}

// A story has every switch, so this has a timeline of its own.
TEST(BoundWithoutRights, ByTheCpuIfAnyThreadOfItsProcessFillsTheFrames) {
    const Task game = task(100);
    const Task submitter{game.pid, Tid{101}};
    Timeline timeline{TimelineOptions{.history = kWholeHistory}};
    const auto run = [&timeline](Task who, Timestamp from, Timestamp to) {
        for (const auto& [time, departure] :
             {std::pair{from, std::optional<Departure>{}}, {to, Departure::asleep}}) {
            timeline.advance(time);
            timeline.push(OwnSwitch{time, CpuId{0}, who, departure});
        }
    };
    timeline.push(Coverage{.own_switches = true});
    timeline.push(WindowOpened{at(0)});
    for (Timestamp start = at(0); start < at(1000); start += 10ms) {
        run(game, start, start + 9500us);
        run(submitter, start + 9500us, start + 10ms);
        timeline.push(Present{start + 10ms, submitter, FrameSource::layer, 1});
    }
    timeline.push(WindowClosed{at(1000)});
    EXPECT_EQ(summarise(timeline.model()).frames.at(0).figures.bound_by, "cpu");
}

}  // namespace
}  // namespace ringside
