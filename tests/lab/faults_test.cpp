// What changes under a running ringside.
#include <gmock/gmock.h>

#include "tests/support/gpu_truth.h"
#include "tests/support/lab.h"

namespace ringside {
namespace {

class Faults : public Lab {
protected:
    void expect_container_matches(const Json& report, const std::string& name) {
        expect_within(find_by(report["domains"], "name", name)["cpu_ns"],
                      stat_of(sandbox.read("out/" + name + ".stat"), "usage"), 3, name);
    }

    void expect_cpus_are_followed() {
        const Json report = result("hotplug");
        for (const std::string name : {"first", "second", "third"}) {
            expect_container_matches(report, name);
            expect_within(
                find_by(report["domains"], "name", name)["counters"]["task_clock"]["value"],
                stat_of(sandbox.read("out/" + name + ".stat"), "usage"), 3, name + "'s counter");
        }
        std::int64_t offline = 0;
        for (const Json& gap : report["health"]["gaps"]) {
            EXPECT_EQ(gap["cpu"], 1);
            EXPECT_EQ(gap["reason"], "offline");
            offline += gap["end_ns"].get<std::int64_t>() - gap["start_ns"].get<std::int64_t>();
        }
        EXPECT_EQ(report["health"]["gaps"].size(), 3U);
        EXPECT_GT(offline, 1'000'000'000);
        expect_within(find_by(report["cpus"], "cpu", 1)["modes_ns"]["unknown"],
                      static_cast<double>(offline), 1, "unknown");
        expect_modes_fill_window(report);
        EXPECT_EQ(sandbox.report("out/hotplug.data"), report);
        expect_container_matches(sandbox.report("out/dump.data"), "third");
        EXPECT_EQ(sandbox
                      .run("perf script -i - < out/hotplug.data | grep -c "
                           "'sched_switch.*prev_comm=test-workload'")
                      .status,
                  0);
    }

    void expect_a_reused_pid_is_another_program() {
        const Json report = result("reuse");
        for (const std::string name : {"earlier", "later"}) {
            const Json thread = find_by(report["threads"], "name", name);
            EXPECT_EQ(thread["tid"], 5000);
            EXPECT_EQ(thread["domain"], "process:" + name);
        }
        expect_modes_fill_window(report);
    }

    void expect_late_drivers_are_traced() {
        const Json guest = find_by(result("reuse")["domains"], "name", "kvmspin");
        EXPECT_EQ(guest["kind"], "vm");
        EXPECT_GT(find_by(guest["exits"], "reason", "interrupt")["count"], 0);

        const Json late = result("late");
        expect_engines_match(late, sandbox.read("out/late.csv"), 2);
        EXPECT_EQ(find_by(late["health"]["gaps"], "channel", "gpu")["reason"], "not_recorded");
        EXPECT_EQ(sandbox.report("out/late.data"), late);
    }
};

// One boot serves them all.
TEST_P(Faults, CpusPidsGuestsADriverAndTheBrokerComeAndGo) {
    ASSERT_NO_FATAL_FAILURE(boot("faults", 2));
    expect_cpus_are_followed();
    expect_a_reused_pid_is_another_program();
    expect_late_drivers_are_traced();

    const Json orphaned = result("broker");
    EXPECT_EQ(source_of(orphaned, "broker")["state"], "unavailable");
    expect_container_matches(orphaned, "orphaned");
}

INSTANTIATE_TEST_SUITE_P(Linux, Faults, testing::Values("6.12"),
                         [](const auto&) { return "6_12"; });

}  // namespace
}  // namespace ringside
