// A running instance, live or replaying: it takes actions from hotkeys, signals and `ringside ctl`,
// and carries them out on the capture and the HUD.
#pragma once

#include <memory>

#include "app/cli/config_watch.h"
#include "app/cli/options.h"
#include "app/control/control_server.h"
#include "app/launch/signals.h"
#include "app/session/benchmarks.h"
#include "app/session/display_thread.h"
#include "base/system/worker.h"
#include "overlay/terminal/terminal_thread.h"

namespace ringside {

class Session {
public:
    Session(const Options& options, EventLoop& loop, Capture& capture, ViewRange range,
            Doorbell display_bell);
    Session(const Session&) = delete;
    Session& operator=(const Session&) = delete;
    ~Session() { display_.stop(); }

    // The window, or the terminal view if that is asked for. If there is no display, it takes the
    // terminal view where it `may_use_terminal`, and else says what will happen instead.
    [[nodiscard]] Result<> open_view(WindowKind kind, bool may_use_terminal);

    // Opens the control socket. Requests wait until run().
    void listen();

    // `--duration` counts from here.
    void start_clock();

    // Runs the loop until something quits it. `on_interrupt` gets SIGINT, SIGTERM and SIGHUP.
    void run(const Signals& signals, const std::function<void(Signal)>& on_interrupt,
             const std::function<void()>& on_child = {});

    // Saves the picture and the report that the options ask for, or that stand in for a window.
    [[nodiscard]] Result<> leave_results();

    // Whether the report meets a --fail-if.
    [[nodiscard]] Result<bool> check_conditions();
    [[nodiscard]] Result<bool> check_conditions(const Summary& summary) const;

    [[nodiscard]] bool has_view() const { return display_.has_window() || terminal_; }
    void set_range(ViewRange range);

private:
    struct DisplayRequest;

    [[nodiscard]] DisplayThread::Hooks display_hooks();
    [[nodiscard]] Result<> open_terminal(WindowKind kind);
    void take_signal(Signal signal, const std::function<void(Signal)>& on_interrupt,
                     const std::function<void()>& on_child);
    void take_hotkey(const Action& action);
    void perform(const Action& action, const Reply& reply);
    Result<Answer> perform_on_capture(const Action& action);
    // If the display stalls the job, the answer is what `if_stalled` gives.
    void ask_display(std::function<void(Presenter&, const Reply&)> job, const Reply& reply,
                     std::function<Result<Answer>()> if_stalled = {});
    void watch_request(const std::shared_ptr<DisplayRequest>& request);
    void tell_status(const Reply& reply);
    Result<Answer> choose_counter(const Action& action);
    Result<Answer> set_attention(const std::string& domain, Attention attention);

    void start_screenshot(Presenter& presenter, const std::string& path, const Reply& reply,
                          std::optional<Interval> caught = {});
    void start_dump(Dump dump, const std::string& path, bool compress, const Reply& reply);
    [[nodiscard]] Reply announce();
    void watch_triggers();
    void save_for_server(Dump dump);
    void save_caught_events(bool is_last);
    void save_report(const Summary& summary);
    void reconfigure(const Result<Options>& options);
    void tell_of_warm_up();
    [[nodiscard]] Result<> check_warm_up();
    [[nodiscard]] Result<> leave_picture(bool stands_in);

    Options options_;  // What a changed configuration can change is kept up to date.
    EventLoop& loop_;
    Capture& capture_;
    DisplayThread display_;
    std::unique_ptr<TerminalThread> terminal_;
    std::unique_ptr<ControlServer> control_;
    bool wanted_window_ = false;
    bool was_told_to_end_ = false;
    Timestamp last_interrupt_ = kTimeZero;
    int events_saved_ = 0;
    AttentionList attention_ = options_.attention;
    std::optional<ConfigWatch> config_watch_;
    Benchmarks benchmarks_{options_, loop_, capture_,
                           [this](std::string line) { display_.notify(std::move(line)); }};
    Worker saver_;  // Last, so that its jobs end before what they use.
};

}  // namespace ringside
