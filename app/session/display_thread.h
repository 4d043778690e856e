// The HUD's window and its hotkeys, on a thread of their own.
//
// Calls to a display block while it is stalled. That must hold up neither signals nor `ringside
// ctl`. A stall is waited out until ringside has to end, and then the connections are cut.
#pragma once

#include <future>
#include <thread>

#include "app/control/status.h"
#include "overlay/presenter.h"
#include "overlay/window/hotkeys.h"

namespace ringside {

class DisplayThread {
public:
    using Job = std::function<void(Presenter&)>;

    // They are called on this thread.
    struct Hooks {
        Presenter::Hooks presenter;
        std::function<void(const Action&)> on_hotkey;
    };

    DisplayThread(Capture& capture, ViewRange range, const HudSettings& settings, Hooks hooks,
                  Doorbell bell);
    DisplayThread(const DisplayThread&) = delete;
    DisplayThread& operator=(const DisplayThread&) = delete;
    ~DisplayThread() { stop(); }

    [[nodiscard]] Result<> open_window(WindowKind kind);
    void start_drawing();
    void bind_keys(KeyBindings bindings);

    // Jobs run in the order in which they were posted.
    std::future<void> post(Job job);
    // For the end of a run: waits for the job, and cuts off a display that stalls it.
    void insist_on(Job job);
    // Closes the window. No job runs after this.
    void stop();

    // Any thread may call these.
    [[nodiscard]] bool has_window() const { return presenter_.has_window(); }
    void notify(std::string text) { presenter_.notify(std::move(text)); }
    [[nodiscard]] Status status_after_last_job();

    // A display that works has read them in a moment.
    [[nodiscard]] bool has_unread_requests() const;

private:
    void listen_for_hotkeys();
    void attend_to_hotkeys();

    EventLoop loop_;
    Presenter presenter_;
    std::function<void(const Action&)> on_hotkey_;
    std::unique_ptr<Hotkeys> hotkeys_;
    KeyBindings bindings_;
    std::vector<UniqueFd> sockets_;  // Copies, which outlive the connections.
    std::mutex status_mutex_;
    Status status_ = describe_hud(presenter_);
    std::jthread thread_;
};

}  // namespace ringside
