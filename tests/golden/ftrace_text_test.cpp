#include <gmock/gmock.h>
#include <zlib.h>

#include "base/text.h"
#include "base/time.h"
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

std::string as_perf_script(const std::string& layout) {
    std::string text;
    for (const Line& line : story()) {
        const std::size_t dash = line.task.rfind('-');
        const bool is_marker = line.event.starts_with("tracing_mark_write");
        text +=
            fmt::format(fmt::runtime(layout), line.task.substr(0, dash), line.task.substr(dash + 1),
                        line.time, (is_marker ? "ftrace:print: " : "sched:") + line.event);
    }
    return text;
}

std::string in_latency_format() {
    std::string text = "# tracer: nop\n#\n# latency: 0 us, #7/7, CPU#1\n";
    for (const Line& line : story()) {
        const std::size_t dash = line.task.rfind('-');
        const int microseconds = std::stoi(line.time.substr(4));
        text += fmt::format("{:>8.8}-{:<7} 1d..2. {:4}us{}: {}\n", line.task.substr(0, dash),
                            line.task.substr(dash + 1), microseconds,
                            microseconds % 10000 == 0 ? ' ' : '#', line.event);
    }
    return text;
}

std::string deflated(const std::string& text) {
    std::string packed(compressBound(text.size()), '\0');
    uLongf size = packed.size();
    EXPECT_EQ(compress(reinterpret_cast<Bytef*>(packed.data()), &size,
                       reinterpret_cast<const Bytef*>(text.data()), text.size()),
              Z_OK);
    return packed.substr(0, size);
}

std::string in_systrace_page(const std::string& text) {
    constexpr const char* kBlock = "  <script class=\"trace-data\" type=\"application/text\">\n";
    return fmt::format(
        "<!DOCTYPE html>\n<html><script>\n{0}\n</script>\n{1}PROCESS DUMP\nUSER PID\n  "
        "</script>\n{1}{2}  </script>\n{1}{{\"traceEvents\": []}}  </script>\n</html>\n",
        std::string(2 << 20, 'x'), kBlock, text);
}

TEST(FtraceText, EveryLayoutGivesTheSameFigures) {
    Sandbox sandbox;
    const std::string usual = "# tracer: nop\n#\n" + print_as("{:>22} [001] d..2. {}: {}\n");
    for (const std::string& text : {
             usual,
             usual.substr(0, usual.size() - 1),
             "capturing trace... done\nTRACE:\n" + usual,
             "TRACE:\n" + deflated(usual),
             "capturing trace... done\r\nTRACE:\r\n" + deflated(usual),
             in_systrace_page(usual),
             "<!-- saved -->\n" + in_systrace_page(usual),
             "* daemon started successfully\n done\nTRACE:\n" + deflated(usual),
             in_latency_format(),
             as_perf_script("{:>16} {:>5} [001] {}: {}\n"),
             as_perf_script("{} {:>5} [001] {}:          1 {}\n\tffffffff81000000 schedule+0x5 "
                            "([kernel.kallsyms])\n\n"),
             print_as("{:>22} [001] {}: {}\r"),
             print_as("{:>22} [001] {}: {}\r\r\n"),
             print_as("{:>22} [001] {}: {}\r\n"),
             "\xEF\xBB\xBF" + print_as("{:>22} (-------) [001] dNh3 {}: {}\n"),
             "version = 6\nCPU 0 is empty\ncpus=2\n" + print_as("{:>22}   1d..2. {}: {}\n"),
             print_as("{:>22} [001] {}: (+837) {}\n"),
             print_as("{} [001] {}: {}  \n\n"),
         }) {
        sandbox.write("trace", text);
        const Outcome outcome = sandbox.run("ringside report --format json trace");
        ASSERT_EQ(outcome.status, 0) << outcome.err << printable(text.substr(0, 200));
        EXPECT_EQ(outcome.err, "") << printable(text.substr(0, 200));
        EXPECT_EQ(sandbox
                      .run("dd if=trace bs=7 count=400 status=none | cat - <(tail -c +2801 trace) "
                           "| ringside report --format json -")
                      .out,
                  outcome.out);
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

// One frame in 60 has the game leave its CPU in that state for 40 ms, until a wake-up with those
// flags comes on a CPU that a neighbour holds.
Json stutter_in_text(const std::string& state, const std::string& flags) {
    std::string text;
    Timestamp now{100s};
    const auto print = [&](const std::string& task, int cpu, const std::string& line_flags,
                           const std::string& event) {
        text += fmt::format("{:>22} [00{}] {} {}: {}\n", task, cpu, line_flags,
                            format_timestamp(now), event);
    };
    const auto interrupt = [&] {
        print("neighbour-20", 1, "d.h1.", "irq_handler_entry: irq=130 name=i915");
        print("neighbour-20", 1, "d.h1.", "irq_handler_exit: irq=130 ret=handled");
    };
    print("<idle>-0", 0, "d..2.", switch_text("swapper/0", 0, "R", "game", 10));
    print("<idle>-0", 1, "d..2.", switch_text("swapper/1", 0, "R", "neighbour", 20));
    interrupt();
    for (int frame = 0; frame < 60; ++frame) {
        now += 10ms;
        if (frame == 30) {
            print("game-10", 0, "d..2.", switch_text("game", 10, state.c_str(), "swapper/0", 0));
            now += 40ms;
            interrupt();
            print("neighbour-20", 1, flags,
                  "sched_waking: comm=game pid=10 prio=120 target_cpu=000");
            print("<idle>-0", 0, "d..2.", switch_text("swapper/0", 0, "R", "game", 10));
        }
        print("game-10", 0, ".....", "glXSwapBuffers: (0x7f0000001000)");
    }
    Sandbox sandbox;
    sandbox.write("trace", text);
    return sandbox.report("trace")["frames"].at(0)["stutters"].at(0);
}

TEST(FtraceText, FlagsAndStatesTellWhatEndedASleep) {
    EXPECT_EQ(stutter_in_text("S", "d.h3.")["cause"], "gpu_bound");
    EXPECT_EQ(stutter_in_text("S", "d..3.")["culprit"]["name"], "neighbour");
    EXPECT_EQ(stutter_in_text("T", "d..3.")["reason"], "signal");
    EXPECT_EQ(stutter_in_text("t", "d..3.")["reason"], "debugger");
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

TEST(FtraceText, WhatIsCutShortSaysSo) {
    Sandbox sandbox;
    const std::string whole = "# tracer: nop\n" + print_as("{:>22} [001] {}: {}\n");
    const std::string packed = "TRACE:\n" + deflated(whole);
    const std::string page = in_systrace_page(whole);
    for (const std::string& text :
         {whole.substr(0, whole.size() - 40), packed.substr(0, packed.size() - 12),
          page.substr(0, page.rfind("<...>"))}) {
        sandbox.write("trace", text);
        const Outcome outcome = sandbox.run("ringside report trace");
        EXPECT_EQ(outcome.status, 0);
        EXPECT_THAT(outcome.err, HasSubstr("cut short"));
    }
}

// Each is written 10 ms after the one before it.
Json report_of_markers(std::initializer_list<std::string> markers) {
    Sandbox sandbox;
    std::string text;
    for (int step = 0; const std::string& marker : markers) {
        text += fmt::format("   game-{} [000] .... 100.{:02}0000: {}\n",
                            marker.contains("F|") ? 11 : 10, step++, marker);
    }
    sandbox.write("trace", text);
    return sandbox.report("trace");
}

TEST(FtraceText, MarkersHaveLengths) {
    const Json marks = report_of_markers({"0: B|10|frame", "tracing_mark_write: S|10|load|level|7",
                                          "tracing_mark_write: S|10|load|level|8", "0: E",
                                          "tracing_mark_write: F|10|load|level|8",
                                          "tracing_mark_write: F|10|load|level|7",
                                          "tracing_mark_write: upload (duration=2.500000 ms)",
                                          "tracing_mark_write: block (lduration=-65000000)",
                                          "tracing_mark_write: clip duration=30"})["marks"];
    std::vector<std::string> found;
    for (const Json& mark : marks) {
        found.push_back(fmt::format("{} at {} for {}", mark["text"].get<std::string>(),
                                    mark["time_ns"].get<std::int64_t>() / 1'000'000 % 1000,
                                    mark["duration_ns"].dump()));
    }
    EXPECT_THAT(found, testing::ElementsAre(
                           "frame at 0 for 30000000", "block at 5 for 65000000",
                           "load|level at 10 for 40000000", "load|level at 20 for 20000000",
                           "upload at 60 for 2500000", "clip duration=30 at 80 for null"));
}

TEST(FtraceText, CountersInMarkersArePlots) {
    const Json report = report_of_markers(
        {"tracing_mark_write: C|10|queue|3", "tracing_mark_write: C|10|queue|-1",
         "tracing_mark_write: C|10|queue|1e1|gfx", "tracing_mark_write: C|10|queue|full"});
    EXPECT_EQ(report["plots"],
              Json::parse(R"([{"name": "queue", "count": 3, "min": -1, "mean": 4, "max": 10}])"));
    EXPECT_EQ(report["marks"].size(), 1U);
}

// A vCPU thread holds the CPU for 10 ms before its first entry, and for 30 after it.
std::string story_of_a_guest(bool has_switches) {
    const std::string vcpu = "qemu-21 (20)";
    std::string text;
    for (const Line& line : std::vector<Line>{
             {"game-10 (10)", "100.000000", switch_text("game", 10, "R", "qemu", 21)},
             {vcpu, "100.010000", switch_text("qemu", 21, "R", "game", 10)},
             {"game-10 (10)", "100.020000", switch_text("game", 10, "R", "qemu", 21)},
             {vcpu, "100.020000", "sched_waking: comm=game pid=10 prio=120 target_cpu=000"},
             {vcpu, "100.020000", "kvm_entry: vcpu 0"},
             {vcpu, "100.030000", "kvm_exit: vcpu 0 reason HLT rip 0x1"},
             {vcpu, "100.034000", "kvm_entry: vcpu 0"},
             {vcpu, "100.044000", "kvm_exit: vcpu 0 reason HLT rip 0x1"},
             {vcpu, "100.050000", switch_text("qemu", 21, "S", "game", 10)}}) {
        if (has_switches || line.event.starts_with("kvm")) {
            text += fmt::format("{:>22} [000] {}: {}\n", line.task, line.time, line.event);
        }
    }
    return text;
}

TEST(FtraceText, AGuestIsOneCulpritAndItsKernelTimeIsTheHypervisors) {
    Sandbox sandbox;
    sandbox.write("trace", story_of_a_guest(true));
    const Json domains = sandbox.report("trace")["domains"];
    EXPECT_EQ(find_by(domains, "name", "game")["delayed_by"],
              Json::parse(R"([{"name": "qemu", "id": "vm:qemu", "wait_ns": 40000000}])"));
    EXPECT_EQ(find_by(domains, "kind", "vm")["modes_ns"]["hypervisor"], 10'000'000);
}

TEST(FtraceText, KvmsEventsAloneGiveTheExits) {
    Sandbox sandbox;
    sandbox.write("trace", story_of_a_guest(false));
    const Json guest = find_by(sandbox.report("trace")["domains"], "kind", "vm");
    EXPECT_EQ(guest["exits"], Json::parse(R"([{"reason": "HLT", "count": 2, "ns": 4000000}])"));
    EXPECT_EQ(guest["cpu_ns"], nullptr);
}

TEST(FtraceText, ACpuWithNoRecordsYetWasQuietUnlessTheFileTellsOfAnOverrun) {
    Sandbox sandbox;
    const std::string events = fmt::format(
        "  <idle>-0 [000] 99.000000: sched_waking: comm=a pid=5 prio=1 target_cpu=000\n{}",
        print_as("{:>22} [001] {}: {}\n"));
    for (const auto& [written, known] : {std::pair{8, 1'050'000'000}, {900, 50'000'000}}) {
        sandbox.write("trace", fmt::format("# entries-in-buffer/entries-written: 8/{}   #P:2\n{}",
                                           written, events));
        EXPECT_EQ(find_by(sandbox.report("trace")["threads"], "tid", 10)["known_ns"], known);
    }
}

TEST(FtraceText, ALossOfUnknownSizeIsStillALoss) {
    Sandbox sandbox;
    std::string text = print_as("{:>22} [001] {}: {}\n");
    sandbox.write("trace", text.insert(text.rfind('\n', text.find("100.030000")) + 1,
                                       "CPU:1 [LOST EVENTS]\n"));
    EXPECT_EQ(sandbox.run("ringside report --fail-if 'lost>0' trace").status, 3);
}

}  // namespace
}  // namespace ringside
