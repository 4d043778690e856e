#include "app/session/outputs.h"

#include <array>
#include <cerrno>
#include <ctime>
#include <filesystem>
#include <set>

#include "base/system/files.h"
#include "base/system/messages.h"
#include "base/system/output_file.h"
#include "base/system/patient_output.h"
#include "report/html/html.h"

namespace ringside {
namespace {

namespace fs = std::filesystem;

constexpr std::size_t kBufferSize = 64 << 10;

Result<> write_to(int fd, std::string_view name, std::string_view text) {
    const auto written = write_patiently(fd, bytes_of(text));
    if (written) {
        return {};
    }
    return std::unexpected(Error{fmt::format("cannot write {}: {}", name, written.error().message),
                                 written.error().code});
}

void announce_replacement(const std::string& path) {
    std::error_code error;
    if (!path.starts_with("/dev/") && fs::is_regular_file(path, error) &&
        !fs::is_empty(path, error)) {
        say("replacing {}", path);
    }
}

Result<std::string> format_report(const Summary& summary, Capture& capture,
                                  const Options& options) {
    const ReportFormat format = options.format.value_or(ReportFormat::text);
    if (format == ReportFormat::html) {
        PageDetails details;
        TRY(capture.read([&](const Model& model) { details = page_details(summary, model); }));
        return html_report(summary, details);
    }
    if (format == ReportFormat::json) {
        return json_report(summary, false);
    }
    return format == ReportFormat::csv ? csv_report(summary, true)
                                       : text_report(summary, options.lists_stutters);
}

}  // namespace

Result<> print(std::string_view text) {
    return write_to(STDOUT_FILENO, "standard output", text);
}

Result<> check_output_folder(const Options& options) {
    const fs::path path = dated_path(options, "png");
    if (const auto checked = check_writable(path); !checked) {
        return fail(
            "cannot write dumps and pictures to the folder {}: {}; choose another with "
            "--output-dir",
            path.parent_path().string(), describe_errno(checked.error().code));
    }
    return {};
}

Result<> check_outputs_writable(const Options& options) {
    std::error_code error;
    if (options.output_folder) {
        if (fs::create_directories(*options.output_folder, error); error) {
            return fail("cannot create the folder {}: {}; choose another --output-dir",
                        *options.output_folder, error.message());
        }
    }
    // A server must start even where its configuration has triggers that are meant for the HUD.
    if (options.output_folder || (!options.triggers.empty() && options.verb != Verb::serve)) {
        TRY(check_output_folder(options));
    }
    std::set<fs::path> used{
        fs::weakly_canonical(absolute_path(options.input.value_or("-")), error)};
    for (const auto& path : {options.output, options.recording, options.screenshot}) {
        if (!path || path == "-") {
            continue;
        }
        TRY(check_writable(*path));
        if (!path->starts_with("/dev/") &&
            !used.insert(fs::weakly_canonical(absolute_path(*path), error)).second) {
            return fail(
                "{} is named twice, and one use would destroy the other; choose another path",
                *path);
        }
    }
    return {};
}

bool reports_to_stdout(const Options& options) {
    return options.output.value_or("-") == "-";
}

Result<> write_report(const Summary& summary, Capture& capture, const Options& options) {
    return write_output(TRY(format_report(summary, capture, options)), options);
}

Result<> write_output(std::string_view text, const Options& options) {
    if (!options.output || options.output == "-") {
        return print(text);
    }
    announce_replacement(*options.output);
    return save_replacing(*options.output, bytes_of(text), Readers::anyone);
}

std::string dated_path(const Options& options, std::string_view extension,
                       std::string_view prefix) {
    const std::time_t now = std::time(nullptr);
    std::tm local{};
    localtime_r(&now, &local);
    std::array<char, 32> date{};
    std::strftime(date.data(), date.size(), "%Y%m%d-%H%M%S", &local);
    return absolute_path(fs::path{options.output_folder.value_or(".")} /
                         fmt::format("{}{}.{}", prefix, date.data(), extension));
}

Result<StreamOutput> StreamOutput::open(const Options& options) {
    StreamOutput output;
    if (options.output && options.output != "-") {
        output.name_ = *options.output;
        announce_replacement(output.name_);
        auto file = open_patiently(output.name_, O_CREAT | O_TRUNC);
        if (!file) {
            return fail("cannot write {}: {}", output.name_, file.error().message);
        }
        output.file_ = std::move(*file);
    }
    return output;
}

void StreamOutput::write(std::string_view text) {
    buffer_ += text;
    if (buffer_.size() >= kBufferSize) {
        std::ignore = flush();
    }
}

Result<> StreamOutput::flush() {
    if (outcome_) {
        outcome_ = write_to(fd(), name_, buffer_);
    }
    buffer_.clear();
    return outcome_;
}

}  // namespace ringside
