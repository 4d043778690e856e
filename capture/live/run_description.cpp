#include "capture/live/run_description.h"

#include <sys/utsname.h>
#include <unistd.h>

#include <chrono>
#include <cstdint>
#include <map>
#include <vector>

#include "base/system/files.h"
#include "base/text.h"
#include "sources/proc/proc_scanner.h"

namespace ringside {
namespace {

// The first value of each key, in a file of lines like "key : value".
std::map<std::string_view, std::string_view> first_values_in(std::string_view text) {
    std::map<std::string_view, std::string_view> values;
    for (const std::string_view line : split(text, '\n')) {
        const auto [key, value] = split_once(line, ':');
        values.try_emplace(trim(key), trim(value));
    }
    return values;
}

// The kernel asks each CPU for its clock as it writes that CPU's part, so only the start is read.
std::string start_of_cpuinfo() {
    std::string text(4096, '\0');
    const auto file = open_file("/proc/cpuinfo", O_RDONLY);
    const ssize_t size = file ? read(file->get(), text.data(), text.size()) : 0;
    text.resize(size > 0 ? static_cast<std::size_t>(size) : 0);
    return text;
}

std::int64_t installed_memory() {
    const std::string meminfo = read_file("/proc/meminfo").value_or("");
    const std::string_view kibibytes = split_once(first_values_in(meminfo)["MemTotal"], ' ').first;
    return 1024 * parse_number<std::int64_t>(kibibytes).value_or(0);
}

std::vector<std::string> command_of_process(Pid pid) {
    const std::string line = read_file(fmt::format("/proc/{}/cmdline", number(pid))).value_or("");
    const std::vector<std::string_view> words = split(line, '\0');
    return {words.begin(), words.end()};
}

}  // namespace

std::string cpu_model_in(std::string_view cpuinfo) {
    auto values = first_values_in(cpuinfo);
    for (const char* key : {"model name", "Model Name", "cpu model", "cpu", "uarch"}) {
        if (!values[key].empty()) {
            return std::string{values[key]};
        }
    }
    // Arm's kernel gives only numbers.
    return values["CPU part"].empty() ? ""
                                      : fmt::format("Arm implementer {} part {}",
                                                    values["CPU implementer"], values["CPU part"]);
}

RunDescribed describe_start_at(Timestamp start) {
    const auto date = std::chrono::system_clock::now() - (monotonic_now() - start);
    return {.started = std::chrono::floor<std::chrono::seconds>(date).time_since_epoch().count()};
}

RunDescribed describe_this_run(const CaptureOptions& options) {
    RunDescribed run = describe_start_at(monotonic_now());
    run.command = options.steps.command;
    if (run.command.empty() && options.workload && proc_matches_namespace()) {
        run.command = command_of_process(options.workload->pid);
    }
    run.cpu = cpu_model_in(start_of_cpuinfo());
    if (utsname system{}; uname(&system) == 0) {
        run.kernel = system.release;
    }
    run.memory_bytes = installed_memory();
    return run;
}

}  // namespace ringside
