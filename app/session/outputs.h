// Where data goes: standard output, and the files that the options name.
#pragma once

#include <string>
#include <string_view>

#include "app/cli/options.h"
#include "base/unique_fd.h"

namespace ringside {

[[nodiscard]] Result<> print(std::string_view text);

// Fails now, before anything is measured, if a named file could not be written at the end.
[[nodiscard]] Result<> check_outputs_writable(const Options& options);

// The same for the folder that dumps and pictures go to.
[[nodiscard]] Result<> check_output_folder(const Options& options);

[[nodiscard]] bool reports_to_stdout(const Options& options);

// The one report at the end of a run.
[[nodiscard]] Result<> write_report(const Summary& summary, Capture& capture,
                                    const Options& options);

// To -o, or else to standard output.
[[nodiscard]] Result<> write_output(std::string_view text, const Options& options);

// A new name such as ringside-20260131-120000.png in --output-dir.
[[nodiscard]] std::string dated_path(const Options& options, std::string_view extension,
                                     std::string_view prefix = "ringside-");

// -o for output that is written bit by bit. The first error is kept, and ends all writing.
class StreamOutput {
public:
    static Result<StreamOutput> open(const Options& options);

    void write(std::string_view text);
    [[nodiscard]] Result<> flush();
    [[nodiscard]] bool has_failed() const { return !outcome_; }
    [[nodiscard]] int fd() const { return file_ ? file_.get() : STDOUT_FILENO; }

private:
    UniqueFd file_;
    std::string name_ = "standard output";
    std::string buffer_;
    Result<> outcome_;
};

}  // namespace ringside
