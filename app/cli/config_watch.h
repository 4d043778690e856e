// Notices when the configuration file has changed, and reads the options again.
#pragma once

#include <sys/stat.h>

#include <tuple>

#include "app/cli/config_file.h"
#include "app/cli/options.h"
#include "base/system/event_loop.h"

namespace ringside {

// It looks rather than asks to be told: the file may be a link, be replaced, or have no folder yet.
class ConfigWatch {
public:
    using Listener = std::function<void(const Result<Options>&)>;

    ConfigWatch(EventLoop& loop, const Options& options, Listener listener)
        : loop_(loop), options_(options), listener_(std::move(listener)) {
        look();
    }

private:
    using Stamp = std::tuple<ino_t, off_t, time_t, long>;

    [[nodiscard]] Stamp stamp() const {
        struct stat status{};
        stat(options_.config_path.c_str(), &status);
        return {status.st_ino, status.st_size, status.st_ctim.tv_sec, status.st_ctim.tv_nsec};
    }

    // A pipe that was named with -c has been read to its end, and another could block for ever.
    void read_again(bool is_another_file) const {
        if (!is_special_file(options_.config_path)) {
            listener_(parse_command_line(options_.arguments));
        } else if (is_another_file) {
            listener_(fail("{} is a FIFO or a device now", options_.config_path));
        }
    }

    // A file is read only once it has stopped changing, because an editor empties it first.
    void look() {
        const Stamp now = stamp();
        const bool is_steady = std::exchange(seen_, now) == now;
        if (is_steady && read_ != now) {
            read_again(std::get<0>(read_) != std::get<0>(now));
            read_ = now;
        }
        loop_.after(is_steady ? 500ms : 100ms, [this] { look(); });
    }

    EventLoop& loop_;
    const Options& options_;
    Listener listener_;
    Stamp seen_ = stamp();
    Stamp read_ = seen_;
};

}  // namespace ringside
