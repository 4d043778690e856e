// The interactive view in the terminal, on a thread of its own: a terminal that has stalled must
// hold up neither signals nor `ringside ctl`.
#pragma once

#include <future>
#include <thread>

#include "base/system/event_loop.h"
#include "overlay/terminal/curses_screen.h"
#include "overlay/terminal/overview_feed.h"
#include "report/terminal/pages.h"

namespace ringside {

struct TerminalSettings {
    std::string source;  // "live", or the file's name.
    Duration period;
    FileOptions closeups;
    std::function<void()> on_close;  // It is called on the view's thread.
};

class TerminalThread {
public:
    // Nothing is drawn until start(). Messages wait until it has gone, and are shown in it.
    static Result<std::unique_ptr<TerminalThread>> open(Capture& capture, ViewRange range,
                                                        TerminalSettings settings);
    TerminalThread(const TerminalThread&) = delete;
    TerminalThread& operator=(const TerminalThread&) = delete;
    ~TerminalThread();

    void start();
    void set_range(ViewRange range);
    // For SIGWINCH.
    void follow_resize();
    // For Ctrl-Z: gives the terminal back, and stops the process.
    void suspend();

private:
    TerminalThread(Capture& capture, TerminalSettings settings,
                   std::unique_ptr<CursesScreen> screen, Doorbell bell);

    void tick();
    void take_keys();
    void obey(terminal::Request request);
    void refresh();
    void draw(const std::string& notice);
    [[nodiscard]] bool is_interrupted() const;

    TerminalSettings settings_;
    std::unique_ptr<CursesScreen> screen_;
    OverviewFeed feed_;
    terminal::Browser browser_;
    terminal::Size size_;
    std::string notice_;
    Timestamp notice_ends_ = kTimeZero;
    EventLoop loop_;
    std::atomic<bool> is_ending_ = false;
    std::future<void> done_;
};

}  // namespace ringside
