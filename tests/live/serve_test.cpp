// `ringside serve`, and ringside once it is installed.
#include <fmt/core.h>
#include <gmock/gmock.h>

#include <map>

#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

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
