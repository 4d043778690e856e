#include <fcntl.h>
#include <unistd.h>

#include <exception>

#include "base/messages.h"
#include "overlay/commands.h"
#include "overlay/exit_status.h"
#include "overlay/outputs.h"

namespace ringside {
namespace {

// If a standard stream is closed, the next file to be opened would take its place and get its text.
void fill_standard_streams() {
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; ++fd) {
        if (fcntl(fd, F_GETFD) < 0) {
            open("/dev/null", O_RDONLY | O_CLOEXEC);
        }
    }
}

Result<int> dispatch(const Options& options) {
    if (options.verb == Verb::print) {
        TRY(print(options.text_to_print));
        return kExitSuccess;
    }
    if (options.verb == Verb::ctl) {
        return run_ctl(options);
    }
    if (options.verb == Verb::events) {
        return run_events(options);
    }
    if (options.verb == Verb::export_file) {
        return run_export(options);
    }
    return options.input ? run_on_file(options) : run_live(options);
}

int run(const std::vector<std::string>& arguments) {
    fill_standard_streams();
    const auto options = parse_command_line(arguments);
    if (!options) {
        say_line(options.error().message);
        return kExitUsage;
    }
    const auto status = dispatch(*options);
    if (!status) {
        say_line(status.error().message);
    }
    return status.value_or(kExitFailure);
}

}  // namespace
}  // namespace ringside

int main(int count, char** arguments) {
    try {
        return ringside::run({arguments + std::min(count, 1), arguments + count});
    } catch (const std::exception& error) {
        // The standard library's only way to say that memory or threads have run out.
        ringside::say_line(error.what());
        return ringside::kExitFailure;
    }
}
