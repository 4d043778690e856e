#include "app/commands/file_limits.h"

#include "capture/import/file_capture.h"

namespace ringside {

// A time from an end of the file needs a first reading, and so a pipe needs a copy.
Result<> resolve_limits(Options& options, InputStream& input, const std::string& name) {
    using Origin = FileTime::Origin;
    Interval range{};
    const bool is_relative =
        options.from.origin != Origin::clock || options.to.origin != Origin::clock;
    if (is_relative) {
        if (const auto copied = input.make_seekable(); !copied) {
            return fail("{}: {}", name, copied.error().message);
        }
        const bool is_open_ended = options.to.in({}) == kNever;
        const bool needs_start_alone = options.from.origin == Origin::start &&
                                       (options.to.origin == Origin::start || is_open_ended);
        range = TRY(FileCapture::measure(TRY(InputStream::adopt(TRY(input.again()), name)), name,
                                         options.file({}), !needs_start_alone));
        input.seek(0);
    }
    options.limits = {options.from.in(range), options.to.in(range)};
    if (options.limits.empty()) {
        return fail("{}: --from and --to leave nothing of it: its clock runs from {:.6f} to {:.6f}",
                    name, seconds_of(range.start - kTimeZero), seconds_of(range.end - kTimeZero));
    }
    return {};
}

}  // namespace ringside
