#include "app/commands/anonymised_run.h"

#include <fcntl.h>
#include <unistd.h>

#include <optional>
#include <string_view>

#include "app/commands/commands.h"
#include "app/launch/exit_status.h"
#include "app/session/outputs.h"
#include "base/system/files.h"
#include "base/system/messages.h"
#include "capture/import/file_capture.h"

namespace ringside {
namespace {

// What would show or save true names while the run goes on.
std::optional<std::string_view> unsafe_part_of(const Options& options) {
    if (options.verb != Verb::report) {
        return "the live HUD";
    }
    if (options.recording || options.flight) {
        return options.flight ? "the dumps of --flight" : "--record";
    }
    if (options.interval) {
        return "a live --interval";
    }
    return options.triggers.empty() ? std::nullopt : std::optional{"the dumps of --trigger"};
}

Options only_recording(Options options, int fd) {
    options.verb = Verb::record;
    options.recording = fmt::format("/dev/fd/{}", fd);
    options.compress = true;
    options.format.reset();
    options.output.reset();
    options.screenshot.reset();
    options.lists_stutters = false;
    options.fail_if.clear();
    return options;
}

// Where the report goes to standard output, the command's own output goes to standard error.
Result<int> record_run(const Options& options, int fd, Rights& rights) {
    const UniqueFd original{fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)};
    if (reports_to_stdout(options)) {
        dup2(STDERR_FILENO, STDOUT_FILENO);
    }
    auto status = run_live(only_recording(options, fd), rights);
    dup2(original.get(), STDOUT_FILENO);
    return status;
}

Result<InputStream> from_its_start(const UniqueFd& file) {
    lseek(file.get(), 0, SEEK_SET);
    return InputStream::adopt(UniqueFd{fcntl(file.get(), F_DUPFD_CLOEXEC, 0)}, "the run");
}

// A command that ran may end with the same status as one that could not be started.
Result<bool> has_command_run(const UniqueFd& recording) {
    const auto file = TRY(FileCapture::open(TRY(from_its_start(recording)), "the run", {}));
    for (bool more = true; more;) {
        more = TRY(file->step());
    }
    return file->model().census.command_end().has_value();
}

}  // namespace

Result<int> run_anonymised(Options options, Rights& rights) {
    if (const auto unsafe = unsafe_part_of(options)) {
        say("--anonymise cannot cover {}; make a recording without it, and then use it with "
            "`report`, `replay` or `export` on that file",
            *unsafe);
        return kExitUsage;
    }
    TRY(check_outputs_writable(options));
    const UniqueFd recording = TRY(create_nameless_file());
    const int status = TRY(record_run(options, recording.get(), rights));
    const bool may_not_have_run = status == kExitNotFound || status == kExitCannotRun;
    if (lseek(recording.get(), 0, SEEK_END) <= 0 ||
        (may_not_have_run && !has_command_run(recording).value_or(false))) {
        return status;
    }
    options.input = "the run";
    options.duration.reset();
    const int verdict = TRY(run_on_file(std::move(options), TRY(from_its_start(recording))));
    return verdict == kExitSuccess || status == kExitByInterrupt ? status : verdict;
}

}  // namespace ringside
