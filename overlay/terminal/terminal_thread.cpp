#include "overlay/terminal/terminal_thread.h"

#include <pthread.h>
#include <termios.h>

#include <csignal>

#include "base/system/messages.h"

namespace ringside {
namespace {

constexpr Duration kTerminalNoticeTime = 5s;
// There is little to show before that, and a whole period would be long to wait.
constexpr Duration kFirstRefresh = 300ms;

}  // namespace

TerminalThread::TerminalThread(Capture& capture, TerminalSettings settings,
                               std::unique_ptr<CursesScreen> screen, Doorbell bell)
    : settings_(std::move(settings)),
      screen_(std::move(screen)),
      feed_(capture, settings_.closeups),
      loop_(std::move(bell)) {
    std::ignore = take_latest_message();
    defer_messages(isatty(STDERR_FILENO) != 0);
}

Result<std::unique_ptr<TerminalThread>> TerminalThread::open(Capture& capture, ViewRange range,
                                                             TerminalSettings settings) {
    Doorbell bell = TRY(Doorbell::create());
    auto screen = TRY(CursesScreen::open());
    std::unique_ptr<TerminalThread> view{
        new TerminalThread{capture, std::move(settings), std::move(screen), std::move(bell)}};
    view->feed_.set_range(range);
    return view;
}

// What a stalled terminal has not taken is thrown away, so that the thread's write returns.
TerminalThread::~TerminalThread() {
    constexpr Duration kPatience = 2s;
    is_ending_ = true;
    loop_.quit();
    while (done_.valid() && done_.wait_for(kPatience) == std::future_status::timeout) {
        tcflush(screen_->fd(), TCOFLUSH);
    }
    screen_.reset();
    defer_messages(false);
}

void TerminalThread::start() {
    done_ = std::async(std::launch::async, [this] {
        pthread_setname_np(pthread_self(), "ringside-term");
        loop_.watch(screen_->fd(), [this] { take_keys(); });
        loop_.after(0ns, [this] { refresh(); });
        loop_.after(kFirstRefresh, [this] { tick(); });
        loop_.run();
        screen_->step_aside();
    });
}

void TerminalThread::set_range(ViewRange range) {
    loop_.post([this, range] {
        feed_.set_range(range);
        refresh();
    });
}

void TerminalThread::follow_resize() {
    loop_.post([this] { refresh(); });
}

void TerminalThread::suspend() {
    loop_.post([this] {
        screen_->step_aside();
        std::ignore = raise(SIGSTOP);
        refresh();
    });
}

void TerminalThread::tick() {
    refresh();
    loop_.after(settings_.period, [this] { tick(); });
}

void TerminalThread::obey(terminal::Request request) {
    using enum terminal::Request;
    if (request == quit) {
        settings_.on_close();
    } else if (request == pause) {
        feed_.toggle_pause();
    } else if (request == zoom_in || request == zoom_out) {
        feed_.zoom(request == zoom_in);
    } else if (request == earlier || request == later) {
        feed_.pan(request == later);
    }
}

// Moving the cursor takes no new figures, so that the rows hold still under it.
void TerminalThread::take_keys() {
    if (isatty(screen_->fd()) == 0) {
        loop_.forget(screen_->fd());
        settings_.on_close();
        return;
    }
    const bool had_lists = browser_.needs_lists();
    bool has_asked = false;
    for (const terminal::KeyPress& press : screen_->take_keys()) {
        const auto request = browser_.press(press, {feed_.overview(), size_, feed_.origin()});
        obey(request);
        has_asked = has_asked || request != terminal::Request::none;
        notice_ends_ = kTimeZero;
    }
    if (has_asked || feed_.has_to_read() || (browser_.needs_lists() && !had_lists)) {
        refresh();
    } else {
        draw("");
    }
}

bool TerminalThread::is_interrupted() const {
    pollfd keys{screen_->fd(), POLLIN, 0};
    return is_ending_ || poll(&keys, 1, 0) > 0;
}

void TerminalThread::refresh() {
    size_ = screen_->measure();
    if (feed_.has_to_read()) {
        draw("reading…");
    }
    const auto updated = feed_.update(terminal::lane_columns(size_),
                                      browser_.needs_lists() ? Detail::all : Detail::totals,
                                      [this] { return is_interrupted(); });
    if (std::string message = updated ? take_latest_message() : updated.error().message;
        !message.empty()) {
        notice_ = std::move(message);
        notice_ends_ = monotonic_now() + kTerminalNoticeTime;
    }
    draw(monotonic_now() < notice_ends_ ? notice_ : "");
}

void TerminalThread::draw(const std::string& notice) {
    screen_->draw(terminal::draw_page(
        browser_, {feed_.overview(), size_, feed_.origin()},
        {settings_.source, feed_.follows_present(), feed_.is_paused(), notice}));
}

}  // namespace ringside
