// Recordings of GPUs, against the figures of the corpus's README and the workloads' own logs.
#include <gmock/gmock.h>

#include "base/system/files.h"
#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

class GpuCorpus : public testing::Test {
protected:
    void SetUp() override { NEEDS_CORPUS(); }

    Sandbox sandbox;
};

struct EngineWork {
    int jobs;
    double milliseconds;
};

void expect_engine(const Json& report, const std::string& name, EngineWork all,
                   const std::map<int, EngineWork>& threads = {}) {
    const Json engine = find_by(report["engines"], "name", name);
    EXPECT_EQ(engine["quality"], "traced");
    EXPECT_EQ(engine["jobs"], all.jobs) << name;
    expect_within(engine["busy_ns"], all.milliseconds * 1e6, 1, name);
    for (const auto& [tid, work] : threads) {
        const Json client = find_by(engine["clients"], "tid", tid);
        EXPECT_EQ(client["jobs"], work.jobs) << tid;
        expect_within(client["busy_ns"], work.milliseconds * 1e6, 2, client["name"]);
    }
}

// The sum, over the rows of a workload's log, of the third column less the second.
double logged_time(const std::string& name) {
    const std::string log = read_file(corpus_path("lab/" + name + "-6.12.truth.csv")).value();
    std::int64_t sum = 0;
    for (const std::string_view row : split(split_once(log, '\n').second, '\n')) {
        const auto cells = split(row, ',');
        sum += parse_number<std::int64_t>(cells.at(2)).value() -
               parse_number<std::int64_t>(cells.at(1)).value();
    }
    return static_cast<double>(sum);
}

TEST_F(GpuCorpus, AmdgpuAsTraceDatAndAsText) {
    const std::string file = "$CORPUS/trace-dat/amdgpu-steamvr.dat";
    ASSERT_EQ(sandbox.run(isolated("trace-cmd report -t " + file + " > text")).status, 0);
    for (const std::string& form : {file, std::string{"text"}}) {
        const Json report = sandbox.report("--from 630660.288800428 " + form);
        EXPECT_EQ(report["engines"].size(), 2U);
        expect_engine(report, "gfx", {639, 1160.221},
                      {{25155, {426, 1084.215}}, {1150, {213, 76.007}}});
        expect_engine(report, "sdma1", {2, 0.083});
        EXPECT_EQ(report["displays"][0]["vblanks"], 34);
        EXPECT_NEAR(report["displays"][0]["period_ns"].get<double>(), 16666400, 100);
        EXPECT_EQ(report["displays"][1]["vblanks"], 213);
        EXPECT_NEAR(report["displays"][1]["period_ns"].get<double>(), 11169700, 100);
    }
}

TEST_F(GpuCorpus, I915WithTheLowLevelEvents) {
    const Json report = sandbox.report("$CORPUS/ftrace-text/i915-h264encode-lowlevel.txt");
    expect_engine(report, "ring0", {958, 472.166},
                  {{937, {546, 242.569}},
                   {1783, {177, 141.595}},
                   {23057, {120, 26.864}},
                   {2062, {115, 61.138}}});
    expect_engine(report, "ring2", {60, 3.912}, {{23057, {60, 3.912}}});

    const Json tiny = sandbox.report("$CORPUS/ftrace-text/i915-ffmpeg-tiny.txt");
    expect_engine(tiny, "ring0", {2, 0.568});
    expect_engine(tiny, "ring2", {2, 0.417});
}

TEST_F(GpuCorpus, I915WithoutThemCountsJobsFlipsAndWaitsButNoBusyTime) {
    const std::string file = "$CORPUS/ftrace-text/i915-h264enc-no-lowlevel.txt";
    const auto count = [&](const char* event) {
        return std::stoi(sandbox.run(fmt::format("grep -c {}: {}", event, file)).out);
    };
    const Json report = sandbox.report(file);
    int jobs = 0;
    for (const Json& engine : report["engines"]) {
        EXPECT_TRUE(engine["busy_ns"].is_null());
        jobs += engine["jobs"].get<int>();
    }
    EXPECT_EQ(jobs, count("i915_request_add"));
    EXPECT_EQ(report["displays"][0]["flips"], count("i915_pipe_update_end"));
    EXPECT_GT(find_by(report["threads"], "tid", 9688)["gpu_wait_ns"], 0);
}

TEST_F(GpuCorpus, VgemsBareFencesAreInFlight) {
    const Json engine = sandbox.report("$CORPUS/lab/vgem-6.12.perf.data")["engines"].at(0);
    EXPECT_EQ(engine["quality"], "in_flight");
    EXPECT_EQ(engine["jobs"], 60);
    expect_within(engine["busy_ns"], logged_time("vgem"), 5, "vgem");
}

TEST_F(GpuCorpus, VkmsFlipsAtSixtyHertz) {
    const Json display = sandbox.report("$CORPUS/lab/vkms-6.12.perf.data")["displays"].at(0);
    EXPECT_EQ(display["flips"], 60);
    expect_within(display["period_ns"], 1e9 / 60, 1, "vkms");
}

// From the second of the 30 draws, because the first also waits for a resource to be made.
TEST_F(GpuCorpus, VirglsCommandsFitInsideItsDraws) {
    const std::string log = read_file(corpus_path("lab/virgl-6.12.truth.csv")).value();
    const auto rows = split(log, '\n');
    const Json engines = sandbox.report(
        fmt::format("--from {}ns --to {}ns $CORPUS/lab/virgl-6.12.perf.data",
                    split(rows.at(2), ',').at(1), split(rows.back(), ',').at(2)))["engines"];
    ASSERT_EQ(engines.size(), 1U);
    EXPECT_EQ(engines[0]["jobs"], 29);
    EXPECT_EQ(engines[0]["quality"], "in_flight");
    EXPECT_GT(engines[0]["busy_ns"], 0);
    EXPECT_LE(engines[0]["busy_ns"], logged_time("virgl"));
}

// These drivers' formats are not in the corpus. The lines are as their sources print them.
TEST(GpuText, MsmTakesTheGpusOwnClockAndV3dTellsItsQueuesApart) {
    Sandbox sandbox;
    sandbox.write("trace", R"(game-7 [000] 1.000000: msm_gpu_submit: id=4 pid=7 ring=0 bos=1 cmds=1
ring0-9 [000] 1.001000: msm_gpu_submit_flush: id=4 pid=7 ring=0:11 ticks=5
worker-8 [000] 1.009000: msm_gpu_submit_retired: id=4 pid=7 ring=0:11 elapsed=5000000 ns mhz=800 start=1 end=2
v3d_bin-5 [000] 1.010000: v3d_submit_cl: dev=1, BCL, seqno=1, 0x00000000..0x00000001
v3d_render-6 [000] 1.011000: v3d_submit_cl: dev=1, RCL, seqno=1, 0x00000000..0x00000001
<idle>-0 [000] 1.012000: v3d_bcl_irq: dev=1, seqno=1
<idle>-0 [000] 1.014000: v3d_rcl_irq: dev=1, seqno=1
)");
    const Json report = sandbox.report("trace");
    expect_engine(report, "ring0", {1, 5}, {{7, {1, 5}}});
    expect_engine(report, "v3d_bin", {1, 2});
    expect_engine(report, "v3d_render", {1, 3});
}

TEST(GpuText, NouveausSchedulersAreOnlyInFlight) {
    Sandbox sandbox;
    sandbox.write(
        "trace",
        R"(worker-8 [000] 1.000000: drm_run_job: entity=00000000000000a0, id=1, fence=00000000000000f1, ring=nouveau_sched, job count:0, hw job count:1
worker-9 [000] 1.001000: drm_run_job: entity=00000000000000b0, id=1, fence=00000000000000f2, ring=nouveau_sched, job count:0, hw job count:1
<idle>-0 [000] 1.004000: drm_sched_process_job: fence=00000000000000f2 signaled
<idle>-0 [000] 1.006000: drm_sched_process_job: fence=00000000000000f1 signaled
)");
    const Json engine = sandbox.report("trace")["engines"].at(0);
    EXPECT_EQ(engine["quality"], "in_flight");
    EXPECT_EQ(engine["jobs"], 2);
    EXPECT_EQ(engine["busy_ns"], 6000000);
}

}  // namespace
}  // namespace ringside
