#include "query/summary/run_summary.h"

#include <algorithm>
#include <array>
#include <cstdint>
#include <ctime>
#include <functional>
#include <set>

#include "base/text.h"
#include "query/summary/snapshot.h"
#include "query/summary/summary.h"

namespace ringside {
namespace {

std::string utc_date_of(std::int64_t seconds) {
    const auto time = static_cast<std::time_t>(seconds);
    std::tm parts{};
    std::array<char, 40> date{};
    if (seconds > 0 && gmtime_r(&time, &parts) != nullptr) {
        std::strftime(date.data(), date.size(), "%Y-%m-%dT%H:%M:%SZ", &parts);
    }
    return date.data();
}

std::string kernel_drivers_of(const std::vector<GpuSummary>& gpus) {
    std::set<std::string> drivers;
    for (const GpuSummary& gpu : gpus) {
        drivers.insert(gpu.identity.driver);
    }
    drivers.erase("");
    return list_names(drivers, std::identity{});
}

std::string quoted_for_shell(const std::string& word) {
    if (!word.empty() && word.find_first_of(" \t\n'\"\\$`&|;<>()*?[]{}#~!") == std::string::npos) {
        return word;
    }
    std::string quoted = "'";
    for (const char letter : word) {
        quoted += letter == '\'' ? std::string{R"('\'')"} : std::string{letter};
    }
    return quoted + "'";
}

}  // namespace

RunSummary summarise_run(const Snapshot& snapshot, const Summary& summary) {
    const RunDescribed& described = snapshot.run.described();
    RunSummary run{described, utc_date_of(described.started), snapshot.warm_up};
    run.graphics[GraphicsTrait::driver] = kernel_drivers_of(summary.gpus);
    const auto window = std::ranges::find_if(
        summary.frames, [](const StreamSummary& stream) { return !stream.step; });
    for (const GraphicsDescribed& told : snapshot.run.graphics()) {
        if (window != summary.frames.end() && window->who.pid == told.pid) {
            run.graphics[told.trait] = told.value;
        }
    }
    return run;
}

std::string command_line_of(const std::vector<std::string>& command) {
    std::string line;
    for (const std::string& word : command) {
        line += line.empty() ? "" : " ";
        line += quoted_for_shell(word);
    }
    return line;
}

}  // namespace ringside
