#include "app/commands/recording_export.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <string>
#include <utility>

#include "app/session/outputs.h"
#include "app/session/unmatched_names.h"
#include "base/system/mapping.h"
#include "base/system/messages.h"
#include "base/system/output_file.h"
#include "capture/import/file_capture.h"
#include "capture/import/recording_copy.h"

namespace ringside {
namespace {

constexpr Duration kNarrowestMargin = 20ms;
constexpr int kMarginGrowth = 4;

Result<InputStream> rewound(InputStream& input, const std::string& name) {
    input.seek(0);
    return InputStream::adopt(TRY(input.again()), name);
}

Result<std::unique_ptr<FileCapture>> read_all(InputStream input, const std::string& name,
                                              const FileOptions& options, bool warns) {
    auto file = TRY(FileCapture::open(std::move(input), name, options));
    const std::vector<std::string> warnings = TRY(file->read_to_end());
    if (warns) {
        std::ranges::for_each(warnings, say_line);
    }
    return file;
}

// Without the count of records, which takes in those of the margin.
std::string figures_of(const Model& model) {
    Summary summary = summarise(model);
    summary.health.counters[Counter::records] = 0;
    return json_report(summary, true);
}

Result<UniqueFd> copy_of(InputStream& input, const std::string& name, const CopyPlan& plan) {
    auto copy = copy_recording(TRY(rewound(input, name)), plan);
    if (!copy) {
        return fail("{}: {}", name, copy.error().message);
    }
    return copy;
}

// Figures depend on what came just before: who was running or waiting, and what a normal frame is.
// So the margin grows until the copy gives the report that the original gives for that stretch.
Result<Duration> find_margin(InputStream& input, const std::string& name, CopyPlan plan,
                             const Options& options, const Model& original) {
    const std::string wanted = figures_of(original);
    const Timestamp first = original.window.first_event().value_or(kTimeZero);
    const Duration enough = std::max(plan.start.value_or(first) - first, kReadPastLimit);
    FileOptions as_it_says{.guest_kernels = options.capture.guest_kernels};
    as_it_says.timeline.warm_up.reset();
    for (plan.margin = kNarrowestMargin; plan.margin <= enough; plan.margin *= kMarginGrowth) {
        InputStream copy = TRY(InputStream::adopt(TRY(copy_of(input, name, plan)), name));
        if (figures_of(TRY(read_all(std::move(copy), name, as_it_says, false))->model()) ==
            wanted) {
            break;
        }
    }
    return plan.margin;
}

CopyPlan plan_for(const Options& options, const TimeWindow& window) {
    CopyPlan plan{.grouping = options.grouping, .attention = options.attention};
    const Interval kept = window.elapsed();
    if (options.limits.start > window.first_event().value_or(kNever)) {
        plan.start = kept.start;
        plan.warm_up = window.warm_up();
    }
    if (options.limits.end < window.now()) {
        plan.end = kept.end;
    }
    return plan;
}

void tell_of_margin(const CopyPlan& plan, const TimeWindow& window) {
    const Timestamp first = window.first_event().value_or(kTimeZero);
    const Duration before = std::min(plan.margin, plan.start.value_or(first) - first);
    const Duration after =
        std::min({plan.margin, kReadPastLimit, window.now() - plan.end.value_or(window.now())});
    for (const auto& [length, side] : {std::pair<Duration, std::string>{before, "before"},
                                       std::pair<Duration, std::string>{after, "after"}}) {
        if (length >= 1s) {
            say("the copy also holds the {} {} that stretch, which its figures depend on",
                format_duration(length), side);
        }
    }
}

Result<> deliver(const UniqueFd& copy, const Options& options) {
    const auto size = static_cast<std::size_t>(lseek(copy.get(), 0, SEEK_END));
    const Mapping mapped = TRY(Mapping::create(copy.get(), size, PROT_READ));
    if (reports_to_stdout(options)) {
        return print(text_of(mapped.memory()));
    }
    const std::string path = options.output.value_or("");
    std::error_code ignored;
    if (std::filesystem::is_regular_file(path, ignored) && !path.starts_with("/dev/") &&
        !std::filesystem::is_empty(path, ignored)) {
        say("replacing {}", path);
    }
    return save_replacing(path, mapped.memory(), Readers::owner);
}

}  // namespace

Result<> export_recording(const Options& options, InputStream& input, const std::string& name,
                          StandIns* stand_ins) {
    const auto original = TRY(read_all(TRY(rewound(input, name)), name, options.file({}), true));
    const Model& model = original->model();
    // Such a warning would offer a true name.
    for (const std::string& line : explain_unmatched_names(model, options)) {
        say_line(stand_ins != nullptr ? line.substr(0, line.find("; the nearest name")) : line);
    }
    CopyPlan plan = plan_for(options, model.window);
    if (plan.start || plan.end) {
        plan.margin = TRY(find_margin(input, name, plan, options, model));
        tell_of_margin(plan, model.window);
    }
    plan.stand_ins = stand_ins;
    return deliver(TRY(copy_of(input, name, plan)), options);
}

}  // namespace ringside
