#include <fcntl.h>
#include <unistd.h>

#include <exception>

#include "app/commands/anonymised_run.h"
#include "app/commands/commands.h"
#include "app/control/control_socket.h"
#include "app/launch/elevation.h"
#include "app/launch/exit_status.h"
#include "app/launch/signals.h"
#include "app/session/outputs.h"
#include "base/system/messages.h"
#include "base/system/own_rights.h"
#include "capture/live/broker_rights.h"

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

// What was had as root, before that was given up.
struct Grants {
    std::unique_ptr<Rights> rights{};
    std::vector<InputStream> inputs{};
};

Result<Grants> leave_root(const std::vector<std::string>& arguments) {
    const auto invoker = Invoker::find();
    const Intent intent = invoker ? intent_of(arguments) : Intent{};
    Grants grants;
    const bool is_for_service = invoker && intent.controls && ControlFolder::has_service() &&
                                !ControlFolder::has_instances_of(invoker->user);
    if (!invoker || intent.stays_root || is_for_service) {
        return grants;
    }
    if (intent.needs_rights) {
        grants.rights = TRY(BrokerRights::start({}));
    }
    // What `sudo perf record` has written, only root can read.
    for (const std::string& path : intent.inputs) {
        grants.inputs.push_back(TRY(InputStream::open(path)));
    }
    TRY(invoker->become());
    return grants;
}

// A game must start even if its player turns the password down.
std::unique_ptr<Rights> find_rights(const Options& options) {
    if (options.elevates && geteuid() != 0) {
        auto elevated = elevate();
        if (elevated) {
            return std::move(*elevated);
        }
        say("--elevate: {}; going on without rights", elevated.error().message);
    }
    return std::make_unique<OwnRights>();
}

Result<int> dispatch(const Options& options, Grants grants) {
    if (options.verb == Verb::print) {
        TRY(print(options.text_to_print));
        return kExitSuccess;
    }
    if (options.verb == Verb::ctl) {
        return run_ctl(options);
    }
    if (options.verb == Verb::compare) {
        return run_compare(options, std::move(grants.inputs));
    }
    if (options.input) {
        InputStream input = grants.inputs.empty() ? TRY(InputStream::open(*options.input))
                                                  : std::move(grants.inputs.front());
        return run_on_input(options, std::move(input));
    }
    const auto rights = grants.rights ? std::move(grants.rights) : find_rights(options);
    if (options.verb == Verb::doctor) {
        return run_doctor(*rights);
    }
    if (options.verb == Verb::events) {
        return run_events(options, *rights);
    }
    return options.anonymises ? run_anonymised(options, *rights) : run_live(options, *rights);
}

int run(const std::vector<std::string>& arguments) {
    fill_standard_streams();
    auto grants = leave_root(arguments);
    if (!grants) {
        say_line(grants.error().message);
        return kExitFailure;
    }
    const auto options = parse_command_line(arguments);
    if (!options) {
        say_line(options.error().message);
        return kExitUsage;
    }
    const auto status = dispatch(*options, std::move(*grants));
    if (!status) {
        say_line(status.error().message);
    }
    return status.value_or(kExitFailure);
}

}  // namespace
}  // namespace ringside

int main(int count, char** arguments) {
    try {
        const int status = ringside::run({arguments + std::min(count, 1), arguments + count});
        if (status != ringside::kExitByInterrupt) {
            return status;
        }
        ringside::die_of_interrupt();
        return ringside::kExitSignalBase + SIGINT;  // The first process of a container lives on.
    } catch (const std::exception& error) {
        // The standard library's only way to say that memory or threads have run out.
        ringside::say_line(error.what());
        return ringside::kExitFailure;
    }
}
