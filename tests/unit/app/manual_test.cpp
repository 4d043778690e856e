// The manual, the sample configuration and the shell's completion are written by hand. They must
// name each row of the program's tables.
#include <gmock/gmock.h>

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
