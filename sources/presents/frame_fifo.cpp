#include "sources/presents/frame_fifo.h"

#include <sys/ioctl.h>
#include <sys/stat.h>

#include <algorithm>
#include <atomic>

#include "base/system/files.h"
#include "base/text.h"
#include "sources/presents/fifo_words.h"

namespace ringside {
namespace {

constexpr std::size_t kLongestLine = 256;
constexpr int kReadBytes = 1 << 16;
constexpr int kPipeBytes = 1 << 20;  // The most that a user may ask for by default.

std::atomic_ref<std::uint64_t> counter_in(const Mapping& memory) {
    return std::atomic_ref{*reinterpret_cast<std::uint64_t*>(memory.memory().data())};
}

// Keeps the pipe from filling. It runs in the discarder.
class Overflow {
public:
    Overflow(int fifo, const Mapping& discards) : fifo_(fifo), discards_(discards) {}

    // Returns when to look again.
    Duration operator()() {
        int unread = 0;
        ioctl(fifo_, FIONREAD, &unread);
        if (unread >= fcntl(fifo_, F_GETPIPE_SZ) / 2) {
            std::string text(static_cast<std::size_t>(unread), '\0');
            std::ignore = read(fifo_, text.data(), text.size());
            counter_in(discards_) += static_cast<std::uint64_t>(std::ranges::count(text, '\n'));
            last_discard_ = monotonic_now();
        }
        return monotonic_now() - last_discard_ < 1s ? 1ms : 50ms;
    }

private:
    int fifo_;
    const Mapping& discards_;
    Timestamp last_discard_ = kTimeZero;
};

void discard_until_writers_leave(const std::string& path, int fifo) {
    // With no reader left, opening it would block.
    struct stat held{};
    struct stat named{};
    if (fstat(fifo, &held) == 0 && stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino) {
        unlink(path.c_str());
    }
    fcntl(fifo, F_SETFL, 0);
    std::array<char, 4096> discarded{};
    while (read(fifo, discarded.data(), discarded.size()) > 0) {
    }
}

}  // namespace

Present present_in_line(std::string_view line, Timestamp now, Timing timing) {
    Present present{now, {Pid{getpid()}, Tid{gettid()}}, FrameSource::fifo, 0, true, timing};
    Task named;
    for (const std::string_view word : split(trim(line), ' ')) {
        const auto [key, text] = split_once(word, '=');
        const std::int64_t value = parse_number<std::int64_t>(text).value_or(-1);
        named.pid = key == "pid" && value < kPidLimit
                        ? static_cast<Pid>(std::max<std::int64_t>(value, -1))
                        : named.pid;
        named.tid = key == "tid" && value < kPidLimit
                        ? static_cast<Tid>(std::max<std::int64_t>(value, -1))
                        : named.tid;
        if (const Timestamp at{Duration{value}}; key == "time_ns" && at <= now && at > now - 10s) {
            present.at = at;
            present.timing = Timing::exact;
        }
    }
    if (is_process(named.pid)) {
        present.task = {named.pid, is_thread(named.tid) ? named.tid : main_thread_of(named.pid)};
        present.is_relayed = false;
    }
    return present;
}

Result<std::shared_ptr<FrameFifo>> FrameFifo::create(const std::string& path) {
    struct stat status{};
    if (mkfifo(path.c_str(), 0600) != 0 && errno != EEXIST) {
        return fail_system(errno, "cannot make the FIFO " + path);
    }
    if (stat(path.c_str(), &status) != 0 || !S_ISFIFO(status.st_mode)) {
        return fail("{} is there already and is no FIFO; choose another path", path);
    }
    const UniqueFd spare = TRY(open_file(path, O_RDONLY | O_NONBLOCK));
    fcntl(spare.get(), F_SETPIPE_SZ, kPipeBytes);
    Mapping discards = TRY(Mapping::create(-1, sizeof(std::uint64_t), PROT_READ | PROT_WRITE));
    CleanupProcess discarder = TRY(CleanupProcess::start(
        {spare.get()}, [&] { discard_until_writers_leave(path, spare.get()); },
        Overflow{spare.get(), discards}));
    // Being a writer too keeps it from reading as ended between two others.
    return std::make_shared<FrameFifo>(TRY(open_file(path, O_RDWR | O_NONBLOCK)),
                                       std::move(discards), std::move(discarder),
                                       TRY(Doorbell::create()));
}

// `timing` is that of the next frame's end among the lines of one read.
Note FrameFifo::take_line(Timestamp now, Timing& timing) {
    const Present present = present_in_line(line_, now, timing);
    const std::optional<Note> words = zone_or_plot_in_line(line_, present);
    line_.clear();
    timing = words && timing != Timing::unknown ? Timing::after_words : Timing::unknown;
    return words.value_or(present);
}

// True if there may be more.
bool FrameFifo::read_lines(const Listener& listener) {
    std::array<char, kReadBytes> buffer{};
    const ssize_t count = read(fifo_.get(), buffer.data(), buffer.size());
    const Timestamp now = monotonic_now();
    Timing timing = Timing::when_read;
    const Timestamp read_before = std::exchange(last_read_, now);
    if (const std::uint64_t discarded = counter_in(discards_).exchange(0); discarded > 0) {
        listener.on_loss(read_before, discarded);
        timing = Timing::unknown;
        line_.clear();
    }
    for (const char letter :
         std::string_view{buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))}) {
        if (letter == '\n') {
            listener.on_line(take_line(now, timing));
        } else if (line_.size() < kLongestLine) {
            line_ += letter;
        }
    }
    return count == std::ssize(buffer);
}

void FrameFifo::start(Listener listener) {
    thread_ = std::jthread{[this, listener = std::move(listener)](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "ringside-fifo");
        std::array<pollfd, 2> watched{{{fifo_.get(), POLLIN, 0}, {stop_bell_.fd(), POLLIN, 0}}};
        while (!stop.stop_requested()) {
            wait_for_any(watched, 1h);
            read_lines(listener);
        }
        // A writer that goes on must not keep this going.
        for (int left = kPipeBytes; left > 0 && read_lines(listener);) {
            left -= kReadBytes;
        }
    }};
}

void FrameFifo::stop() {
    thread_.request_stop();
    stop_bell_.ring();
    thread_ = {};
}

}  // namespace ringside
