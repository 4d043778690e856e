// The manual, the sample configuration and the shell's completion are written by hand. They must
// name each row of the program's tables.
#include <gmock/gmock.h>

#include <fstream>

#include "app/cli/help.h"
#include "app/cli/option_table.h"
#include "base/system/files.h"
#include "base/text.h"
#include "report/export/export.h"
#include "tests/support/environment.h"
#include "timeline/events/channel_kind.h"
#include "timeline/events/frame_events.h"
#include "timeline/store/limits.h"

namespace ringside {
namespace {

void expect_in(const std::string& file, const std::string& text) {
    EXPECT_TRUE(read_file(source_path(file)).value().contains(text)) << file << " lacks " << text;
}

TEST(Manual, NamesEachChannel) {
    std::string names =
        list_names(user_channels(), [](ChannelKind kind) { return kChannelNames[kind]; });
    expect_in("assets/ringside.conf", names + "\n");
    std::erase(names, ',');
    expect_in("assets/completion.bash", fmt::format("'{}'", names));
    for (const ChannelKind kind : user_channels()) {
        expect_in("docs/recording.md", fmt::format("| `{}` |", kChannelNames[kind]));
    }
}

TEST(Manual, PageHasEveryOption) {
    const std::string page = read_file(source_path("assets/ringside.1")).value();
    const std::string wanted = page.substr(0, page.find(".SH EXAMPLES")) +
                               tables_for_manual_page() + page.substr(page.find(".SH STEPS"));
    if (page != wanted) {
        const std::string fresh = testing::TempDir() + "ringside.1";
        std::ofstream{fresh} << wanted;
        ADD_FAILURE() << "the tables have changed; copy " << fresh << " to assets/";
    }
}

TEST(Manual, UsageNamesEachOption) {
    const std::string usage = read_file(source_path("docs/usage.md")).value();
    for (const OptionSpec& option : option_table()) {
        const auto is_named = [&](std::string_view name) {
            return usage.contains(fmt::format("`{}`", name)) ||
                   usage.contains(fmt::format("`{} ", name));
        };
        EXPECT_TRUE(*option.names == '\0' ||
                    std::ranges::any_of(split(option.names, ','), is_named))
            << option.names;
    }
}

TEST(Manual, EachExampleOfTheHelpIsACommandLine) {
    for (const VerbSpec& verb : kVerbs) {
        for (const std::string_view example : split(verb.examples, '\n')) {
            std::string command{split_once(example, '\t').first};
            std::erase(command, '\'');
            const auto words =
                split(std::string_view{command}.substr(command.find("ringside")), ' ');
            const auto options =
                parse_command_line(std::vector<std::string>{words.begin() + 1, words.end()});
            EXPECT_TRUE(options) << command << ": " << options.error().message;
        }
    }
}

TEST(Manual, NamesEachCause) {
    for (const std::string_view cause : kCauseNames.values) {
        expect_in("docs/explanations.md", fmt::format("\n| `{}` |", cause));
    }
    for (const std::string_view reason : std::span{kReasonNames.values}.subspan(1)) {
        expect_in("docs/explanations.md", fmt::format("`{}`", reason));
    }
}

TEST(Manual, NamesEachExport) {
    std::string names =
        list_names(kExportFormats, [](const ExportFormat& format) { return format.name; });
    std::erase(names, ',');
    expect_in("assets/completion.bash", fmt::format("'{}'", names));
}

TEST(Manual, NamesEachLimit) {
    for (const LimitSpec& limit : kLimits.values) {
        expect_in("docs/reliability.md", fmt::format("`{}`", limit.key));
    }
}

}  // namespace
}  // namespace ringside
