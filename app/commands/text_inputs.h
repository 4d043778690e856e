// The inputs that are read whole, and hold no events: JSON reports and MangoHud's logs.
#pragma once

#include <string>

#include "base/error.h"
#include "capture/import/input_stream.h"
#include "report/compare/mangohud_log.h"

namespace ringside {

[[nodiscard]] std::string name_of_input(const std::string& path);

// The same, with that name before an error's message.
template <class Value>
[[nodiscard]] Result<Value> with_input_name(const std::string& name, Result<Value> result) {
    if (!result) {
        return fail("{}: {}", name, result.error().message);
    }
    return result;
}

// Its first bytes, which are left to be read.
[[nodiscard]] Result<std::string> peek_at_input(InputStream& input);

[[nodiscard]] Result<std::string> read_whole_input(InputStream& input);

[[nodiscard]] Result<MangoHudLog> read_mangohud_log(InputStream& input, const std::string& name);

// A recording of what the log tells, so that it takes the path of every other file. Frames become
// presents, and timed samples become plots.
[[nodiscard]] Result<InputStream> recording_of_log(const MangoHudLog& log, const std::string& name);

}  // namespace ringside
