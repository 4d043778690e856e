// Which channel is given up under load, and when it comes back.
#include "capture/live/shedder.h"

#include <gmock/gmock.h>

namespace ringside {
namespace {

class Shedding : public testing::Test {
protected:
    using Channels = std::initializer_list<ChannelKind>;

    // One period, in which these lost records.
    std::string pass(Channels losing, Duration waited = 1ms) {
        now += Shedder::kPeriod;
        for (const ChannelKind channel : losing) {
            ++load.losses[channel];
        }
        load.ran += 50ms;
        load.waited += waited;
        const auto step = shedder.review(now, load);
        return step ? (step->sheds ? "shed " : "take ") + std::string{kChannelNames[step->channel]}
                    : "";
    }

    int periods_until(const std::string& step) {
        int periods = 1;
        while (periods < 100 && pass({}) != step) {
            ++periods;
        }
        return periods;
    }

    Shedder shedder;
    Shedder::Load load;
    Timestamp now{100s};
};

constexpr ChannelKind kSched = ChannelKind::sched;
constexpr ChannelKind kIrq = ChannelKind::irq;

TEST_F(Shedding, OneLossIsAStall) {
    EXPECT_EQ(pass({kSched}), "");
    EXPECT_EQ(pass({}), "");
    EXPECT_EQ(pass({kSched}), "");
}

TEST_F(Shedding, GoesInTheStatedOrderAndComesBackInReverse) {
    pass({kSched, kIrq});
    EXPECT_EQ(pass({kSched, kIrq}), "shed irq");
    pass({kSched});
    EXPECT_EQ(pass({kSched}), "shed sched");
    EXPECT_LT(periods_until("take sched"), 100);
    EXPECT_LT(periods_until("take irq"), 100);
}

TEST_F(Shedding, SparesTheChannelsThatLoseNothing) {
    pass({ChannelKind::tasks});
    EXPECT_EQ(pass({ChannelKind::tasks, kSched}), "");
    EXPECT_EQ(pass({kSched}), "shed sched");
}

TEST_F(Shedding, AStarvedReaderGivesNothingUp) {
    pass({}, 200ms);
    EXPECT_EQ(pass({kSched}, 200ms), "");
    EXPECT_EQ(pass({kSched}, 200ms), "");
    EXPECT_EQ(shedder.starvation().waited, 400ms);
    EXPECT_EQ(shedder.starvation().ran, 100ms);
}

TEST_F(Shedding, RestsForLongerWhenTheLoadIsStillThere) {
    pass({kSched});
    pass({kSched});
    const int first = periods_until("take sched");
    pass({kSched});
    pass({kSched});
    EXPECT_EQ(periods_until("take sched"), 2 * first);
}

}  // namespace
}  // namespace ringside
