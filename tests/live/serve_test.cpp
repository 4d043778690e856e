// `ringside serve`, and ringside once it is installed.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"
#include "tests/support/scrape.h"

namespace ringside {
namespace {

using testing::HasSubstr;

std::map<std::string, double> counters_in(const std::string& metrics) {
    std::map<std::string, double> counters;
    for (const std::string_view line : split(metrics, '\n')) {
        if (!line.starts_with('#') && line.contains("_total")) {
            counters[std::string{line.substr(0, line.rfind(' '))}] =
                std::stod(std::string{line.substr(line.rfind(' '))});
        }
    }
    return counters;
}

TEST(Serve, PassesPromtoolWhateverAProcessIsCalledAndNeverStepsBack) {
    NEEDS_TRACING();
    Sandbox sandbox;
    SKIP_UNLESS(sandbox.run("promtool --version").status == 0,
                "needs promtool; scripts/test unpacks it");
    const Job odd =
        sandbox.start(R"(cp $(which test-workload) $'a"b\\c\nd' && exec ./$'a"b\\c\nd' hot 60s)");
    Job job = sandbox.start_ringside("serve --listen 0 -e page_faults 2>said");
    ASSERT_TRUE(eventually([&] { return sandbox.read("said").contains("/metrics"); }));
    const std::string address{trim(sandbox.run("grep -o 'http:.*' said").out)};
    ASSERT_THAT(address, testing::StartsWith("http://127.0.0.1:"));

    std::map<std::string, double> before;
    for (int scrape = 0; scrape < 8; ++scrape) {
        const auto now = counters_in(
            sandbox.run(fmt::format("sleep 0.05; curl -sf --noproxy '*' {} | tee metrics", address))
                .out);
        for (const auto& [series, value] : before) {
            EXPECT_GE(now.at(series), value) << series;
        }
        before = now;
    }
    EXPECT_GT(before[R"(ringside_domain_cpu_seconds_total{domain="process:a\"b\\c\nd"})"], 0);
    const Outcome checked = sandbox.run("promtool check metrics <metrics");
    EXPECT_EQ(checked.status, 0) << checked.err;
    EXPECT_THAT(sandbox
                    .run(fmt::format("ringside serve --channels sched --listen {}",
                                     split(address, '/').at(1)))
                    .err,
                HasSubstr("in use"));
    sandbox.run("ringside ctl quit");
    EXPECT_EQ(job.wait().status, 0);
}

class Served : public testing::Test {
protected:
    void SetUp() override { NEEDS_TRACING(); }

    Job serve(const std::string& options) {
        Job job = sandbox.start_ringside(fmt::format("serve --listen 0 {} 2>said", options));
        EXPECT_TRUE(eventually([&] { return sandbox.read("said").contains("/metrics"); }));
        return job;
    }

    Outcome get(const std::string& path) {
        return sandbox.run(
            fmt::format("curl -sf --noproxy '*' $(grep -o 'http://[^/]*' said)/{}", path));
    }

    Job spin(const std::string& name) {
        return sandbox.start(
            fmt::format("cp $(which test-workload) {0} && exec taskset -c 0 ./{0} hot 120s", name));
    }

    Sandbox sandbox;
};

TEST_F(Served, TheHistogramOfWaitsHasTheKernelsCountAndSum) {
    const Job rival = spin("rival");
    const Job victim = spin("victim");
    const Job job = serve("--channels sched");
    const auto read = [&] {
        const std::string counts =
            sandbox
                .run(
                    fmt::format("kill -STOP {0}; sleep 0.4; cat /proc/{0}/schedstat", victim.pid()))
                .out;
        Scrape scrape = parse_scrape(get("metrics").out);
        scrape["waited"] = parse_decimal(split(counts, ' ').at(1)).value() / 1e9;
        scrape["turns"] = parse_decimal(trim(split(counts, ' ').at(2))).value();
        sandbox.run(fmt::format("kill -CONT {}; sleep 2", victim.pid()));
        return scrape;
    };
    Scrape before = read();
    Scrape after = read();
    const auto growth = [&](const std::string& series) {
        return after.at(series) - before[series];
    };
    const auto of_victim = [&](const char* part, const char* bound) {
        return growth(fmt::format(R"(domain_wait_duration_seconds_{}{{domain="process:victim"{}}})",
                                  part, bound));
    };
    expect_within(of_victim("sum", ""), growth("waited"), 2, "the sum");
    expect_within(of_victim("count", ""), growth("turns"), 2, "the count");
    EXPECT_EQ(of_victim("bucket", R"(,le="+Inf")"), of_victim("count", ""));
    // Most of that time is in waits for the rival's whole turn.
    EXPECT_LT(of_victim("bucket", R"(,le="0.0001")"), of_victim("count", ""));
    EXPECT_EQ(get("healthz").out, "ok\n");
    EXPECT_THAT(get("metrics").out, HasSubstr(R"(ringside_build_info{version="0.)"));
}

TEST_F(Served, TriggersKeepTheNewestRecordingsWithinTheCapAndTouchNothingElse) {
    sandbox.run(
        "mkdir saved && cd saved && truncate -s 2M ringside-20200101-000000.data && "
        "truncate -s 1020K ringside-caught-old.data && touch -d yesterday *");
    const Job rival = spin("rival");
    const Job victim = spin("victim");
    Job job = serve(
        "--channels sched --trigger 'wait[victim]>500us' --before 100ms --after 10ms --cooldown "
        "100ms "
        "--output-dir saved --max-disk 1M");
    ASSERT_TRUE(eventually([&] { return std::stoi(sandbox.run("grep -c saved/ said").out) > 12; }));
    sandbox.run("ringside ctl quit");
    EXPECT_EQ(job.wait().status, 0);
    EXPECT_LE(std::stol(sandbox.run("cat saved/*caught* | wc -c").out), 1 << 20);
    EXPECT_FALSE(sandbox.has("saved/ringside-caught-old.data"));
    EXPECT_TRUE(sandbox.has("saved/ringside-20200101-000000.data"));
    const Json report = sandbox.report("$(ls -t saved/* | head -n 1)");
    EXPECT_EQ(find_by(report["domains"], "name", "victim")["delayed_by"].at(0)["name"], "rival");
}

TEST(Fleet, TheAlertsFireForTroubleAndNotForAHealthyHost) {
    Sandbox sandbox;
    SKIP_UNLESS(sandbox.run("promtool --version").status == 0,
                "needs promtool; scripts/test unpacks it");
    const Outcome tested =
        sandbox.run("promtool test rules $SOURCE/tests/fixtures/alerts-test.yml");
    EXPECT_EQ(tested.status, 0) << tested.out << tested.err;
}

TEST(Fleet, SystemdRatesTheUnitAtFourOrBetter) {
    Sandbox sandbox;
    SKIP_UNLESS(sandbox.run("systemd-analyze --version").status == 0, "needs systemd-analyze");
    const Outcome rated = sandbox.run(
        "systemd-analyze security --offline=true --threshold=40 $SOURCE/assets/ringside.service");
    EXPECT_EQ(rated.status, 0) << rated.out << rated.err;
}

TEST(Headless, LinksNoGraphicsAndReadsADesktopsConfiguration) {
    Sandbox sandbox;
    const std::string libraries = sandbox.run("ldd $(which ringside-headless)").out;
    EXPECT_THAT(libraries, HasSubstr("libncursesw"));
    EXPECT_THAT(libraries,
                testing::Not(testing::ContainsRegex("GL|X11|xcb|xkb|wayland|font|vulkan")));
    const char* arguments = "report -c 'hotkeys.hide=Shift_R+F12' $SOURCE/assets/demo.data";
    EXPECT_EQ(sandbox.run(fmt::format("ringside-headless {}", arguments)).out,
              sandbox.run(fmt::format("ringside {}", arguments)).out);
    const Outcome pictured =
        sandbox.run(fmt::format("ringside-headless {} --screenshot x.png", arguments));
    EXPECT_EQ(pictured.status, 1);
    EXPECT_THAT(pictured.err, HasSubstr("built for servers"));
}

TEST(Headless, IsConfiguredWithNoWindowSystemsPackages) {
    Sandbox sandbox;
    const Outcome configured =
        sandbox.run("cmake -S $SOURCE -B server -G Ninja -DRINGSIDE_HUD=OFF");
    ASSERT_EQ(configured.status, 0) << configured.err;
    EXPECT_EQ(sandbox
                  .run("grep -iE 'imgui|glfw|egl|x11|wayland|fontconfig|glslang|vulkan' "
                       "server/build.ninja server/CMakeCache.txt | grep -v MAKE_")
                  .out,
              "");
    EXPECT_THAT(sandbox.read("server/CPackConfig.cmake"), HasSubstr("\"ringside-server\""));
}

TEST(Doctor, InAContainerNamesTheFlagsThatAreMissing) {
    NEEDS_TRACING();
    Sandbox sandbox;
    const std::string said = sandbox
                                 .run(
                                     "unshare --pid --fork --mount-proc setpriv --bounding-set "
                                     "-sys_ptrace ringside doctor")
                                 .out;
    EXPECT_THAT(said, testing::AllOf(HasSubstr("--pid host"), HasSubstr("--cap-add SYS_PTRACE"),
                                     testing::Not(HasSubstr("SYSLOG"))));
}

TEST(Package, UnpackedAnywhereItFindsItsOwnLibraries) {
    Sandbox sandbox;
    const Outcome made =
        sandbox.run(fmt::format("cpack -B made --config {}/CPackConfig.cmake >&2 && dpkg-deb -x "
                                "made/*.deb moved && dpkg-deb -f made/*.deb Depends",
                                build_folder()));
    ASSERT_EQ(made.status, 0) << made.err;
    EXPECT_THAT(made.out,
                testing::AllOf(HasSubstr("libtraceevent1"), HasSubstr("fonts-jetbrains-mono")));
    const Json report = sandbox
                            .run(
                                "moved/usr/bin/ringside report --format json --frames shim -- "
                                "test-presenter egl 20")
                            .json();
    EXPECT_EQ(report["frames"].at(0)["count"], 20);
    EXPECT_EQ(
        sandbox
            .run(
                "source moved/usr/share/bash-completion/completions/ringside; COMP_WORDS=(ringside "
                "serve --li) COMP_CWORD=2; _ringside ringside; echo ${COMPREPLY[*]}")
            .out,
        "--listen\n");
}

}  // namespace
}  // namespace ringside
