// `report`, `replay` and `export` with a FILE, which may be a MangoHud log.
#include "app/commands/commands.h"
#include "app/commands/text_inputs.h"
#include "base/system/messages.h"

namespace ringside {
namespace {

Result<int> report_on_log(const Options& options, InputStream input, const std::string& name) {
    const MangoHudLog log = TRY(read_mangohud_log(input, name));
    for (const std::string& warning : log.warnings) {
        say("warning: {}: {}", name, warning);
    }
    if (log.sampling_period) {
        say("{}: its rows are timed samples, not frames; log with log_interval=0 for frames", name);
    }
    return run_on_file(options, TRY(recording_of_log(log, name)));
}

}  // namespace

Result<int> run_on_input(const Options& options, InputStream input) {
    const std::string name = name_of_input(options.input.value_or(""));
    // A replay keeps a copy of a stream, and so must be the first to read it.
    const bool may_peek = options.verb != Verb::replay || input.size();
    if (!may_peek || !looks_like_mangohud_log(TRY(with_input_name(name, peek_at_input(input))))) {
        return (options.verb == Verb::export_file ? run_export : run_on_file)(options,
                                                                              std::move(input));
    }
    if (options.verb != Verb::report) {
        return fail(
            "{}: it is a MangoHud log, which has no events; `ringside report` and `ringside "
            "compare` read it, and `ringside record` records the game",
            name);
    }
    return report_on_log(options, std::move(input), name);
}

}  // namespace ringside
