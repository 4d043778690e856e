// Benchmarks: stretches of a live run, each saved as a recording and a report.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "app/cli/options.h"
#include "app/control/status.h"
#include "base/system/event_loop.h"
#include "base/system/worker.h"

namespace ringside {

class Benchmarks {
public:
    // It puts a line on the screen. Any thread may call it.
    using Notify = std::function<void(std::string)>;

    Benchmarks(const Options& options, EventLoop& loop, Capture& capture, Notify notify)
        : options_(options), loop_(loop), capture_(capture), notify_(std::move(notify)) {}

    // With no `reply`, as for a hotkey, the outcome is told on stderr.
    void perform(BenchStep step, const Reply& reply = {});

    [[nodiscard]] Status status() const;

    // For the end of the run: saves one that is running, and waits until all are saved.
    [[nodiscard]] Result<> conclude();

private:
    struct Running {
        std::shared_ptr<StretchRecording> recording;
        std::string stem;  // Of both its files.
        Timestamp started;
    };

    [[nodiscard]] Result<Answer> start();
    void stop(const Reply& reply);
    void show_for_a_while(const std::string& line, int repeats);

    const Options& options_;
    EventLoop& loop_;
    Capture& capture_;
    Notify notify_;
    std::optional<Running> running_;
    Worker saver_;  // Last, so that its jobs end before what they use.
};

// In few enough letters for the HUD's card.
[[nodiscard]] std::string benchmark_line(const Summary& summary);

}  // namespace ringside
