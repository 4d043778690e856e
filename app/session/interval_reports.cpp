#include "app/session/interval_reports.h"

#include <sys/ioctl.h>

#include "base/text.h"
#include "report/terminal/terminal_view.h"

namespace ringside {
namespace {

TerminalSize size_of_terminal(int fd) {
    winsize size{};
    if (ioctl(fd, TIOCGWINSZ, &size) != 0 || size.ws_col == 0 || size.ws_row == 0) {
        return {};
    }
    return {size.ws_col - 1U, size.ws_row};  // A character in the last column would wrap the line.
}

// Over the old picture line by line, because clearing the screen first would flicker.
std::string repaint(std::string_view lines, bool is_first) {
    std::string text = is_first ? "\x1b[H\x1b[2J" : "\x1b[H";
    for (const std::string_view line : split(lines, '\n')) {
        text += fmt::format("{}\x1b[K\n", line);
    }
    return text + "\x1b[J";
}

}  // namespace

IntervalReports::IntervalReports(Timeline& timeline, const Options& options, StreamOutput output,
                                 Source source, std::function<void()> on_failure)
    : model_(timeline.model()),
      output_(std::move(output)),
      source_(source),
      lists_stutters_(options.lists_stutters),
      on_failure_(std::move(on_failure)) {
    const bool on_terminal = isatty(output_.fd()) != 0;
    format_ = options.format.value_or(on_terminal ? ReportFormat::text : ReportFormat::json);
    refreshes_ = on_terminal && format_ == ReportFormat::text && source != Source::file;
    timer_ = timeline.every(options.interval.value_or(1s), [this] { report(); });
}

void IntervalReports::send(std::function<std::string()> make_text) {
    writer_.add([this, make_text = std::move(make_text)] {
        output_.write(make_text());
        if (!output_.flush()) {
            on_failure_();
        }
    });
}

void IntervalReports::report() {
    if (writer_.is_full()) {
        if (source_ == Source::live) {
            return;
        }
        // One read of a stream can end many stretches.
        constexpr std::size_t kMostForAStream = 1024;
        if (source_ == Source::file || writer_.backlog() >= kMostForAStream) {
            writer_.wait_until_idle();
        }
    }
    const bool is_first = is_first_;
    is_first_ = false;
    if (refreshes_) {
        send([this, view = views_.build(model_), is_first] {
            return repaint(terminal_view(view, size_of_terminal(output_.fd())), is_first);
        });
    } else if (auto next = cutter_.next(model_)) {
        send([this, snapshots = std::move(*next), is_first] {
            const Summary summary = snapshots.summary();
            if (format_ == ReportFormat::text) {
                return (is_first ? "" : "\n") + text_report(summary, lists_stutters_);
            }
            return format_ == ReportFormat::json ? json_report(summary, true)
                                                 : csv_report(summary, is_first);
        });
    }
}

Result<> IntervalReports::finish() {
    writer_.wait_until_idle();
    report();
    writer_.wait_until_idle();
    return output_.flush();
}

}  // namespace ringside
