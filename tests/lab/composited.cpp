// test-composited COUNT: a game on the lab's GPU, arranged as on a desktop. It hands each frame's
// fence through "xwayland" to "compositor", and waits only for its buffer to come back the same
// way. Both are event loops, which a mouse also wakes.
//
// COUNT frames stall, by turns on the game's own long job and on a rival's. Each gets a line of
// JSON, as from test-stalls.
#include <drm.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/socket.h>

#include <csignal>
#include <cstring>
#include <thread>

#include "base/system/files.h"
#include "base/text.h"
#include "base/time.h"
#include "inject/wire_writer.h"
#include "tests/lab/src/fakegpu/fakegpu.h"

namespace ringside {
namespace {

// All is slow, so that the stalls stand out from the delays of an emulator on a busy host.
constexpr Duration kFramePeriod = 50ms;
constexpr Duration kLongJob = 500ms;
constexpr Duration kUsualJob = 4ms;
constexpr Duration kMousePeriod = 35ms;

// Both ends of a connection. A message is one byte, which may bring a descriptor.
struct Link {
    Link() { socketpair(AF_UNIX, SOCK_SEQPACKET, 0, ends.data()); }
    [[nodiscard]] int client() const { return ends[0]; }
    [[nodiscard]] int server() const { return ends[1]; }

    std::array<int, 2> ends{};
};

struct Message {
    char byte = 0;
    iovec data{&byte, 1};
    alignas(cmsghdr) std::array<char, CMSG_SPACE(sizeof(int))> control{};
    msghdr header{nullptr, 0, &data, 1, control.data(), control.size(), 0};
};

void send_on(int socket, const UniqueFd& fence = {}) {
    Message message;
    const cmsghdr rights{CMSG_LEN(sizeof(int)), SOL_SOCKET, SCM_RIGHTS};
    const int fd = fence.get();
    std::memcpy(message.control.data(), &rights, sizeof rights);
    std::memcpy(&message.control.at(sizeof rights), &fd, sizeof fd);
    message.header.msg_controllen = fence ? message.control.size() : 0;
    sendmsg(socket, &message.header, 0);
}

UniqueFd receive_on(int socket) {
    Message message;
    int fd = -1;
    if (recvmsg(socket, &message.header, 0) > 0 && message.header.msg_controllen > 0) {
        std::memcpy(&fd, &message.control.at(sizeof(cmsghdr)), sizeof fd);
    }
    return UniqueFd{fd};
}

// The first of them that can be read.
int await_either(int first, int second) {
    std::array<pollfd, 2> watched{{{first, POLLIN, 0}, {second, POLLIN, 0}}};
    while (poll(watched.data(), watched.size(), -1) <= 0) {
    }
    return watched[0].revents != 0 ? first : second;
}

// Returns the job's fence. Each process opens the device for itself, because the kernel stalls
// whenever another one uses a descriptor.
UniqueFd submit_job(Duration length) {
    static const UniqueFd device = open_file("/dev/dri/renderD128", O_RDWR).value();
    fakegpu_submit job{FAKEGPU_GFX, static_cast<unsigned>(length / 1us), -1, 0};
    ioctl(device.get(), DRM_IOCTL_FAKEGPU_SUBMIT, &job);
    return UniqueFd{job.out_fd};
}

// Repeats `turn` in a process that ends with this one.
int spawn(const char* name, const auto& turn) {
    const int pid = fork();
    if (pid != 0) {
        return pid;
    }
    prctl(PR_SET_NAME, name);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    while (true) {
        turn();
    }
}

void relay_once(int game, int compositor) {
    const int ready = await_either(game, compositor);
    send_on(ready == game ? compositor : game, receive_on(ready));
}

// Waits for a picture, then for its fence, then for its own job, and gives the buffer back.
void composite_once(int client, int mouse) {
    const auto serve_until = [mouse](int fd) {
        while (await_either(fd, mouse) == mouse) {
            receive_on(mouse);
        }
    };
    serve_until(client);
    serve_until(receive_on(client).get());
    serve_until(submit_job(kUsualJob / 2).get());
    send_on(client);
}

class Desktop {
public:
    Desktop() {
        spawn("xwayland", [this] { relay_once(x11_.server(), wayland_.client()); });
        spawn("compositor", [this] { composite_once(wayland_.server(), mouse_.server()); });
        spawn("mouse", [this] {
            std::this_thread::sleep_for(kMousePeriod);
            send_on(mouse_.client());
        });
        wire_.attach();
    }

    void draw_frame(Duration job) {
        const Timestamp start = monotonic_now();
        send_on(x11_.client(), submit_job(job));
        receive_on(x11_.client());
        std::this_thread::sleep_until(start + kFramePeriod);
        wire_.present(WireSource::program, 0);
    }

    // Returns the rival's pid, once its job is queued.
    int let_rival_submit() {
        send_on(orders_.client());
        receive_on(orders_.client());
        return rival_;
    }

private:
    Link x11_;
    Link wayland_;
    Link mouse_;
    Link orders_;
    int rival_ = spawn("rival", [this] {
        receive_on(orders_.server());
        submit_job(kLongJob);
        send_on(orders_.server());
    });
    WireWriter wire_;
};

void play(int stalls) {
    Desktop desktop;
    std::string log;
    for (int stall = 0; stall < stalls; ++stall) {
        for (int frame = 0; frame < (stall == 0 ? 40 : 5); ++frame) {
            desktop.draw_frame(kUsualJob);
        }
        const Timestamp start = monotonic_now();
        const bool is_own = stall % 2 == 0;
        const int culprit = is_own ? gettid() : desktop.let_rival_submit();
        desktop.draw_frame(is_own ? kLongJob : kUsualJob);
        log += fmt::format(R"({{"kind": "{}", "at": {}, "cause": "{}", "culprit": {}}})",
                           is_own ? "gpu" : "rival", nanoseconds_of(start + kLongJob / 2),
                           is_own ? "gpu_bound" : "gpu_contended", culprit) +
               "\n";
    }
    std::ignore = write_all(STDOUT_FILENO, bytes_of(log));
}

}  // namespace
}  // namespace ringside

// NOLINTNEXTLINE(bugprone-exception-escape): a failure fails the test.
int main(int count, char** arguments) {
    const auto stalls =
        count == 2 ? ringside::parse_number<int>(std::span{arguments, 2}[1]) : std::nullopt;
    if (stalls) {
        ringside::play(*stalls);
    }
    return stalls ? 0 : 2;
}
