// What scripts and files that were made for a release rely on. Each folder in fixtures/releases
// holds what that release itself accepted and gave, and is never changed.
#include <gmock/gmock.h>

#include "app/cli/options.h"
#include "base/system/files.h"
#include "base/text.h"
#include "capture/import/file_capture.h"
#include "overlay/actions/action.h"
#include "report/metrics/prometheus.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

class Release : public testing::TestWithParam<std::string> {
protected:
    static std::string path_of(const std::string& name) {
        return source_path(fmt::format("tests/fixtures/releases/{}/{}", GetParam(), name));
    }

    static std::vector<std::string> lines_of(const std::string& name) {
        const std::string text = read_file(path_of(name)).value();
        const auto lines = split(text, '\n');
        EXPECT_FALSE(lines.empty()) << name;
        return {lines.begin(), lines.end()};
    }

    static std::vector<std::string> words_of(const std::string& line) {
        const auto words = split(line, ' ');
        return {words.begin(), words.end()};
    }

    Sandbox sandbox;
};

TEST_P(Release, ItsCommandsTakeEachOfTheirFlags) {
    for (const std::string& line : lines_of("command-lines.txt")) {
        const auto options = parse_command_line(words_of(line));
        EXPECT_TRUE(options) << line << ": " << options.error().message;
    }
}

TEST_P(Release, CtlTakesEachOfItsActions) {
    for (const std::string& line : lines_of("actions.txt")) {
        const auto action = parse_action(words_of(line));
        EXPECT_TRUE(action) << line << ": " << action.error().message;
    }
}

// Each line is a status, and a shell line that gives it.
TEST_P(Release, ItsExitStatusesStay) {
    sandbox.run(fmt::format("cp '{}' run.data", path_of("run.data")));
    for (const std::string& line : lines_of("statuses.txt")) {
        const auto [status, command] = split_once(line, ' ');
        const Outcome outcome = sandbox.run(std::string{command});
        EXPECT_EQ(std::to_string(outcome.status), status) << command << ": " << outcome.err;
    }
}

TEST_P(Release, ItsConfigurationOpensWhole) {
    const auto options =
        parse_command_line(std::vector<std::string>{"-c", path_of("ringside.conf"), "glxgears"});
    ASSERT_TRUE(options) << options.error().message;
    EXPECT_EQ(options->theme, Theme::light);
    EXPECT_EQ(options->frame_period, 50ms);
    EXPECT_EQ(options->output_folder, "/srv/pictures");
    EXPECT_TRUE(options->compress);
    EXPECT_EQ(options->grouping, Grouping::cgroup);
    EXPECT_TRUE(options->elevates);
    EXPECT_EQ(options->triggers.size(), 1U);
    EXPECT_EQ(std::tuple(options->before, options->after, options->cooldown),
              std::tuple(4s, 2s, 20s));
    EXPECT_EQ(options->max_dumps, 7);
}

// A release may have missed some, such as those among a window's first frames.
void drop_new_stutters(Json& stream, const Json& stream_then) {
    Json known = Json::array();
    for (const Json& stutter : stream_then["stutters"]) {
        known.push_back(find_by(stream["stutters"], "start_ns", stutter["start_ns"]));
    }
    const std::size_t dropped = stream["stutters"].size() - known.size();
    stream["stutter_count"] = stream["stutter_count"].get<std::size_t>() - dropped;
    stream["stutters"] = known;
}

// These follow a stutter that was missed. It counted among the normal frames that they exceed.
// The frames are capped by a timer, which was not told from other waiting.
constexpr std::string_view kCorrected =
    "/frames/0/stutters/1/excess_ns /frames/0/stutters/2/excess_ns /frames/0/bound_by";

// Keys may be added, and none may go or change. Only a sentence may be put in other words.
TEST_P(Release, ItsRecordingGivesItsReport) {
    Json now = sandbox.report("'" + path_of("run.data") + "'");
    const Json then = Json::parse(read_file(path_of("report.json")).value());
    drop_new_stutters(now["frames"].at(0), then["frames"].at(0));

    const Json values_now = now.flatten();
    const Json values_then = then.flatten();
    for (const auto& [key, value] : values_then.items()) {
        ASSERT_TRUE(values_now.contains(key)) << key;
        if (!is_listed(key, kCorrected) && !key.ends_with("/explanation")) {
            EXPECT_EQ(values_now[key], value) << key;
        }
    }
}

TEST_P(Release, ItsRecordingGivesItsMetrics) {
    const Options options;
    const auto capture = FileCapture::open(InputStream::open(path_of("run.data")).value(),
                                           "run.data", options.file({}))
                             .value();
    while (capture->step().value()) {
    }
    ASSERT_TRUE(capture->finish());
    const std::string text = PrometheusMetrics{}.render(summarise(capture->model()));
    const auto now = split(text, '\n');
    for (const std::string& series : lines_of("metrics.txt")) {
        EXPECT_THAT(now, testing::Contains(series).Times(1)) << series;
    }
}

INSTANTIATE_TEST_SUITE_P(Promises, Release, testing::Values("first"),
                         [](const auto& release) { return release.param; });

}  // namespace
}  // namespace ringside
