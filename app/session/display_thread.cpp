#include "app/session/display_thread.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <pthread.h>
#include <sys/ioctl.h>
#include <sys/socket.h>

#include <algorithm>

#include "app/launch/signals.h"
#include "base/system/files.h"
#include "base/system/messages.h"

namespace ringside {

DisplayThread::DisplayThread(Capture& capture, ViewRange range, const HudSettings& settings,
                             Hooks hooks, Doorbell bell)
    : loop_(std::move(bell)),
      presenter_(loop_, capture, range, settings, std::move(hooks.presenter)),
      on_hotkey_(std::move(hooks.on_hotkey)),
      thread_([this] {
          pthread_setname_np(pthread_self(), "ringside-draw");
          loop_.run();
      }) {}

std::future<void> DisplayThread::post(Job job) {
    const auto task = std::make_shared<std::packaged_task<void()>>([this, job = std::move(job)] {
        job(presenter_);
        Status status = describe_hud(presenter_);
        const std::scoped_lock lock{status_mutex_};
        status_ = std::move(status);
    });
    std::future<void> done = task->get_future();
    loop_.post([task] { (*task)(); });
    return done;
}

Status DisplayThread::status_after_last_job() {
    const std::scoped_lock lock{status_mutex_};
    return status_;
}

void DisplayThread::listen_for_hotkeys() {
    if (!environment("DISPLAY")) {
        return;  // The window has said that there are no hotkeys.
    }
    auto hotkeys = Hotkeys::listen();
    if (!hotkeys) {
        say("no hotkeys ({}); `ringside ctl` does all that they do", hotkeys.error().message);
        return;
    }
    hotkeys_ = std::move(*hotkeys);
    for (const int socket : hotkeys_->sockets()) {
        sockets_.emplace_back(fcntl(socket, F_DUPFD_CLOEXEC, 0));
    }
}

void DisplayThread::attend_to_hotkeys() {
    std::ranges::for_each(hotkeys_->take(bindings_), on_hotkey_);
    if (hotkeys_->is_lost()) {
        loop_.forget(hotkeys_->fd());
    }
}

Result<> DisplayThread::open_window(WindowKind kind) {
    Result<> opened;
    std::future<void> done = post([&](Presenter& presenter) {
        opened = presenter.open_window(kind);
        if (opened) {
            sockets_.emplace_back(fcntl(presenter.window()->surface().fd(), F_DUPFD_CLOEXEC, 0));
            listen_for_hotkeys();
        }
    });
    if (done.wait_for(3s) == std::future_status::timeout) {
        const Interruptible
            interruptible;  // There is no connection to cut yet, and nothing to lose.
        if (done.wait_for(7s) == std::future_status::timeout) {
            say("waiting for the display to answer; `ringside report` needs none");
        }
        done.wait();
    }
    done.get();
    return opened;
}

void DisplayThread::start_drawing() {
    post([this](Presenter& presenter) {
        if (hotkeys_) {
            loop_.watch(hotkeys_->fd(), [this] { attend_to_hotkeys(); });
        }
        presenter.start_drawing();
    });
}

void DisplayThread::bind_keys(KeyBindings bindings) {
    loop_.post([this, bindings = std::move(bindings)] { bindings_ = bindings; });
}

bool DisplayThread::has_unread_requests() const {
    return std::ranges::any_of(sockets_, [](const UniqueFd& socket) {
        int bytes = 0;
        return ioctl(socket.get(), SIOCOUTQ, &bytes) == 0 && bytes > 0;
    });
}

void DisplayThread::insist_on(Job job) {
    constexpr Duration kTimeBetweenLooks = 250ms;
    constexpr Duration kPatience = 3s;
    // Over TCP, requests count as read once they have arrived.
    constexpr Duration kLongestWait = 30s;
    std::future<void> done = post(std::move(job));
    const Timestamp began = monotonic_now();
    Timestamp last_well = began;
    while (done.wait_for(kTimeBetweenLooks) == std::future_status::timeout) {
        const Timestamp now = monotonic_now();
        last_well = has_unread_requests() ? last_well : now;
        if (now - last_well >= kPatience || now - began >= kLongestWait) {
            for (const UniqueFd& socket : sockets_) {
                shutdown(socket.get(), SHUT_RDWR);
            }
        }
    }
    done.get();
}

void DisplayThread::stop() {
    if (!thread_.joinable()) {
        return;
    }
    insist_on([this](Presenter& presenter) {
        presenter.close_window();
        if (hotkeys_) {
            loop_.forget(hotkeys_->fd());
        }
        hotkeys_.reset();
    });
    loop_.quit();
    thread_.join();
    sockets_.clear();
}

}  // namespace ringside
