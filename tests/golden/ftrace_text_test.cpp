#include <gmock/gmock.h>

#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;

struct Line {
    std::string task;
    std::string time;
    std::string event;
};

std::string switch_text(const std::string& from, int from_id, const char* state,
                        const std::string& to, int to_id) {
    return fmt::format(
        "sched_switch: prev_comm={} prev_pid={} prev_prio=120 prev_state={} ==> "
        "next_comm={} next_pid={} next_prio=-1",
        from, from_id, state, to, to_id);
}

// "Web - Co [1]" runs for 30 ms and waits for 20; "a-7 b:9" runs for 20.
std::vector<Line> story() {
    const std::string web = "Web - Co [1]";
    return {
        {"<idle>-0", "100.000000", "sched_waking: comm=" + web + " pid=10 prio=120 target_cpu=001"},
        {"<idle>-0", "100.000000", switch_text("swapper/1", 0, "R", web, 10)},
        {web + "-10", "100.005000", "tracing_mark_write: B|10|draw: \"sky\""},
        {web + "-10", "100.010000", switch_text(web, 10, "R+", "a-7 b:9", 20)},
        {"a-7 b:9-20", "100.030000", switch_text("a-7 b:9", 20, "D|K", web, 10)},
        {web + "-10", "100.045000", "tracing_mark_write: E|10"},
        {"<...>-10", "100.050000", switch_text(web, 10, "S", "swapper/1", 0)},
    };
}

std::string print_as(const std::string& layout) {
    std::string text;
    for (const Line& line : story()) {
        text += fmt::format(fmt::runtime(layout), line.task, line.time, line.event);
    }
    return text;
}

TEST(FtraceText, EveryLayoutGivesTheSameFigures) {
    Sandbox sandbox;
    for (const std::string& text : {
             "# tracer: nop\n#\n" + print_as("{:>22} [001] d..2. {}: {}\n"),
             print_as("{:>22} [001] {}: {}\r\n"),
             "\xEF\xBB\xBF" + print_as("{:>22} (-------) [001] dNh3 {}: {}\n"),
             "version = 6\nCPU 0 is empty\ncpus=2\n" + print_as("{:>22}   1d..2. {}: {}\n"),
             print_as("{:>22} [001] {}: (+837) {}\n"),
             print_as("{} [001] {}: {}  \n\n"),
         }) {
        sandbox.write("trace", text);
        const Outcome outcome = sandbox.run("ringside report --format json trace");
        EXPECT_EQ(outcome.err, "") << text;
        const Json report = outcome.json();
        const Json web = find_by(report["threads"], "tid", 10);
        EXPECT_EQ(web["name"], "Web - Co [1]");
        EXPECT_EQ(web["cpu_ns"], 30'000'000);
        EXPECT_EQ(web["wait_ns"], 20'000'000);
        EXPECT_EQ(find_by(report["threads"], "name", "a-7 b:9")["wait_ns"], 0);
        EXPECT_EQ(find_by(report["marks"], "text", "draw: \"sky\"")["duration_ns"], 40'000'000);
    }
}

TEST(FtraceText, TheTgidColumnJoinsThreadsIntoAProgram) {
    Sandbox sandbox;
    sandbox.write("trace", print_as("{:>22} (     10) [001] .... {}: {}\n"));
    const Json report = sandbox.report("trace");
    EXPECT_EQ(find_by(report["threads"], "tid", 20)["pid"], 10);
    EXPECT_EQ(find_by(report["domains"], "name", "Web - Co [1]")["cpu_ns"], 50'000'000);
}

TEST(FtraceText, LostEventsAreAGap) {
    Sandbox sandbox;
    std::string text = print_as("{:>22} [001] {}: {}\n");
    text.insert(text.rfind('\n', text.find("100.030000")) + 1, "CPU:1 [LOST 31 EVENTS]\n");
    sandbox.write("trace", text);
    const Json report = sandbox.report("trace");
    EXPECT_EQ(report["health"]["lost"], 31);
    EXPECT_EQ(report["cpus"][0]["modes_ns"]["unknown"], 20'000'000);
}

TEST(FtraceText, AStrangeLineIsNamedAndTheRestIsRead) {
    Sandbox sandbox;
    sandbox.write("trace", print_as("{:>22} [001] {}: {}\n") + "something else\n");
    const Outcome outcome = sandbox.run("ringside report --format json trace");
    EXPECT_THAT(outcome.err, HasSubstr("line 8"));
    EXPECT_EQ(outcome.json()["health"]["records"], 7);
}

TEST(FtraceText, AClockThatIsNotInSecondsIsRefused) {
    Sandbox sandbox;
    sandbox.write("trace", "# tracer: nop\n bash-1 [000] .... 12345: sched_waking: comm=a pid=2\n");
    const Outcome outcome = sandbox.run("ringside report trace");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr("line 2"));
}

}  // namespace
}  // namespace ringside
