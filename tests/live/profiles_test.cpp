// Profiles of each event, against perf report and against counts that were planted.
#include <gmock/gmock.h>

#include <map>

#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::HasSubstr;
using Shares = std::map<std::string, double>;

// In percent, over all domains.
Shares shares_in(const Json& report, const std::string& event) {
    Shares shares;
    double total = 0;
    for (const Json& domain : report["domains"]) {
        for (const Json& function : domain["profiles"].at(event)) {
            shares[function["name"]] += function["weight"].get<double>();
            total += function["weight"].get<double>();
        }
    }
    for (auto& [name, share] : shares) {
        share *= 100 / total;
    }
    return shares;
}

std::int64_t samples_in(const Json& report) {
    std::int64_t samples = 0;
    for (const Json& domain : report["domains"]) {
        for (const Json& function : domain["functions"]) {
            samples += function["samples"].get<std::int64_t>();
        }
    }
    return samples;
}

class Profiles : public testing::Test {
protected:
    void SetUp() override { NEEDS_TRACING(); }

    Json report_of_perf(const std::string& arguments) {
        const Outcome outcome = sandbox.run(isolated("perf record -o run.data " + arguments));
        EXPECT_EQ(outcome.status, 0) << outcome.err;
        return sandbox.report("run.data");
    }

    // The ten functions that perf puts first, for each event in turn.
    std::vector<Shares> top_ten_by_perf() {
        const std::string text =
            sandbox.run(isolated("perf report -i run.data --stdio --no-group -s sym -t '|'")).out;
        std::vector<Shares> events;
        for (const std::string_view line : split(text, '\n')) {
            const auto [share, name] = split_once(line, '|');
            if (line.starts_with("# Samples:")) {
                events.emplace_back();
            } else if (!line.starts_with('#') && name.size() > 4 && events.back().size() < 10 &&
                       !name.contains("0x")) {
                events.back()[std::string{trim(split_once(trim(name).substr(4), '|').first)}] +=
                    parse_decimal(trim(split_once(share, '%').first)).value();
            }
        }
        return events;
    }

    void expect_as_perf(const std::string& arguments, const std::vector<std::string>& events) {
        const Json report = report_of_perf(arguments + " test-stacks faults");
        const std::vector<Shares> truths = top_ten_by_perf();
        ASSERT_EQ(truths.size(), events.size());
        for (std::size_t position = 0; position < events.size(); ++position) {
            Shares shares = shares_in(report, events[position]);
            EXPECT_GE(truths[position].size(), 2U);
            for (const auto& [name, truth] : truths[position]) {
                EXPECT_NEAR(shares[name], truth, 1) << name << " in " << arguments;
            }
        }
    }

    Sandbox sandbox;
};

TEST_F(Profiles, PerfsFilesAreWeighedByPeriodForEachEvent) {
    expect_as_perf("-e page-faults -F 500", {"page-faults"});
    expect_as_perf("-e page-faults/period=20/ -e cpu-clock/period=1000000/",
                   {"page-faults", "cpu-clock"});
    EXPECT_EQ(sandbox.report("run.data")["samples"]["main_event"], "cpu-clock");
    expect_as_perf("-e '{cpu-clock,page-faults}:S'", {"cpu-clock", "page-faults"});
}

TEST_F(Profiles, AStreamOfPerfsNamesItsEventsToo) {
    sandbox.run(isolated(
        "perf record -e cpu-clock -e faults/name=touches/ -o - test-stacks faults >run.data"));
    EXPECT_GT(shares_in(sandbox.report("run.data"), "touches")["burst"], 90);
}

TEST_F(Profiles, NoSampleIsDropped) {
    for (const char* scope : {"", "-a"}) {
        const Json report = report_of_perf(fmt::format(
            "{} -e cpu-clock sh -c 'sleep 0.1; ls -lR /usr/include >/dev/null; i=0; while [ $i -lt "
            "50000 ]; do i=$((i+1)); done; exec test-stacks callback 100'",
            scope));
        const Outcome script = sandbox.run(isolated("perf script -i run.data -F ip | wc -l"));
        EXPECT_EQ(std::to_string(samples_in(report)), trim(script.out)) << scope;
        EXPECT_FALSE(find_by(report["domains"], "name", "sh")["functions"].empty());
    }
}

TEST_F(Profiles, ACounterIsSampledLiveAndApartFromTheClock) {
    const Json report = sandbox.report(
        "--record run.data --sample page_faults/10 --sample "
        "minor-faults,task_clock/100k,alignment_faults "
        "-- test-stacks faults");
    const Json domain = find_by(report["domains"], "kind", "workload");
    const Json& profiles = domain["profiles"];
    expect_within(find_by(profiles["page_faults"], "name", "burst")["weight"], 39'000, 1, "burst");
    expect_within(find_by(profiles["page_faults"], "name", "trickle")["weight"], 1'000, 3,
                  "trickle");
    expect_within(find_by(profiles["minor-faults"], "name", "burst")["weight"], 39'000, 20,
                  "at a frequency");
    EXPECT_EQ(profiles["page_faults"].at(0)["mode"], "user");
    EXPECT_EQ(profiles["alignment_faults"], Json::array());
    EXPECT_EQ(profiles["cpu-clock"], domain["functions"]);
    EXPECT_EQ(domain["functions"].at(0)["name"], "trickle");
    EXPECT_LE(samples_in(report), std::ssize(report["cpus"]) * (window_of(report) / 2'000'000 + 1));
    EXPECT_EQ(sandbox.report("run.data"), report);

    EXPECT_THAT(
        sandbox.run("ringside export run.data --format folded --event page-faults -o -").out,
        testing::ContainsRegex("test-stacks;burst 3[89][0-9][0-9]\n"));
    EXPECT_THAT(sandbox.run("ringside export run.data --format folded --event cycles -o -").err,
                HasSubstr("the events are cpu-clock"));
    EXPECT_EQ(sandbox.run(isolated("perf script -i run.data")).status, 0);
}

TEST_F(Profiles, WithoutRightsTheWorkloadIsSampled) {
    NEEDS_PERF_FOR_USERS();
    const Json report = sandbox
                            .run("cp $(which test-stacks) .; " + sandbox.as_nobody() +
                                 "ringside report --format json --sample faults/10 --sample cs -- "
                                 "./test-stacks faults")
                            .json();
    const Json profiles = find_by(report["domains"], "kind", "workload")["profiles"];
    expect_within(find_by(profiles["faults"], "name", "burst")["weight"], 39'000, 1, "burst");
    EXPECT_FALSE(profiles.contains("cs"));
    EXPECT_EQ(find_by(report["health"]["sources"], "name", "sample:cs")["reason"], "it needs root");
}

TEST_F(Profiles, ABadEventOrPeriodIsAnError) {
    for (const auto& [value, advice] : {std::pair{"page_falts", "did you mean page_faults"},
                                        {"page_faults/0", "whole number from 1"},
                                        {"cycles/10", "whole number from 1000"},
                                        {"faults/often", "as in faults/100k"},
                                        {"cmt", "give it to -e"}}) {
        const Outcome outcome =
            sandbox.run(fmt::format("ringside report --sample {} -- true", value));
        EXPECT_EQ(outcome.status, 2);
        EXPECT_THAT(outcome.err, HasSubstr(advice));
    }
}

TEST_F(Profiles, ThePanelSwitchesBetweenEvents) {
    Job job = sandbox.start_ringside("report --sample faults -- test-stacks nested 60000");
    ASSERT_TRUE(eventually([&] { return sandbox.run("ringside ctl profile faults").status == 0; }));
    EXPECT_EQ(sandbox.run("ringside ctl status").json()["profile"], "faults");
    sandbox.run("ringside ctl profile next");
    EXPECT_EQ(sandbox.run("ringside ctl status").json()["profile"], "cpu-clock");
    EXPECT_THAT(sandbox.run("ringside ctl profile cycles").err, HasSubstr("cpu-clock, faults"));
}

}  // namespace
}  // namespace ringside
