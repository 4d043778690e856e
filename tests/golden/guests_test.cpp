// Recordings of KVM and Xen, against the figures of the corpus's README.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

class GuestCorpus : public testing::Test {
protected:
    void SetUp() override { NEEDS_CORPUS(); }

    Sandbox sandbox;
};

TEST_F(GuestCorpus, KvmsGuestTimeIsFromEntryToExit) {
    for (const auto& [kernel, milliseconds] : {std::pair{"6.12", 563}, {"6.1", 586}}) {
        const Json report = sandbox.report(fmt::format("$CORPUS/lab/kvm-{}.perf.data", kernel));
        const Json guest = find_by(report["domains"], "kind", "vm");
        EXPECT_EQ(guest["name"], "kvmspin");
        for (const Json& modes :
             {guest["modes_ns"], find_by(report["cpus"], "cpu", 1)["modes_ns"]}) {
            expect_within(modes.value("guest_user", 0.0) + modes.value("guest_kernel", 0.0),
                          milliseconds * 1e6, 3, kernel);
        }
        EXPECT_GT(guest["modes_ns"]["hypervisor"], 0);
        EXPECT_GT(find_by(guest["exits"], "reason", "interrupt")["count"], 0);
    }
}

TEST_F(GuestCorpus, XensOwnRecordingOfARealHost) {
    const Json report = sandbox.report("$CORPUS/xentrace/hvm-8cpu.bin");
    EXPECT_EQ(report["health"]["records"], 180680);
    EXPECT_EQ(report["cpus"].size(), 8U);
    expect_modes_fill_window(report);
    const Json guest = find_by(report["domains"], "name", "Domain-14");
    std::int64_t exits = 0;
    for (const Json& exit : guest["exits"]) {
        exits += exit["count"].get<std::int64_t>();
    }
    EXPECT_EQ(exits, 11746 / 2 - 1) << "one comes before any record says whose it is";
    EXPECT_GT(guest["modes_ns"]["hypervisor"], 0);
}

TEST_F(GuestCorpus, XensDomainOneRunsThirtyPercent) {
    const Json report = sandbox.report("$CORPUS/xentrace/pv-30-percent.bin");
    const Json guest = find_by(report["domains"], "name", "Domain-1");
    expect_within(guest["modes_ns"]["guest_unsplit"], 0.3 * static_cast<double>(window_of(report)),
                  5, "Domain-1");
    EXPECT_LE(
        std::abs(window_of(sandbox.report("--cycle-mhz 1200 $CORPUS/xentrace/pv-30-percent.bin")) -
                 2 * window_of(report)),
        2);
}

}  // namespace
}  // namespace ringside
