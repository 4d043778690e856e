#include "sources/presents/wire_listener.h"

#include <sys/stat.h>

#include <random>

#include "base/system/broker_wire.h"
#include "base/system/files.h"
#include "inject/easel.h"
#include "inject/wire.h"
#include "sources/proc/proc_files.h"

namespace ringside {
namespace {

// Of those that have connected and have not sent their wire yet.
constexpr std::size_t kMostCallers = 64;
constexpr std::size_t kWireWithEaselBytes = Easel::kOffset + sizeof(Easel);

std::string random_digits(std::size_t count) {
    std::random_device source;
    std::string digits;
    while (digits.size() < count) {
        digits += fmt::format("{:08x}", source());
    }
    return digits;
}

Result<UniqueFd> listen_at(const std::string& name, SocketPlace place) {
    UniqueFd listener{socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0)};
    const WireAddress address{name.c_str(), place};
    if (!listener || bind(listener.get(), address.get(), address.size) != 0 ||
        listen(listener.get(), SOMAXCONN) != 0) {
        return fail_system(errno, "cannot make the socket for frames");
    }
    return listener;
}

// Zero unless it is a whole one. Reading memory that could shrink would raise SIGBUS.
std::size_t size_of_wire(int fd) {
    struct stat status{};
    const int seals = fcntl(fd, F_GET_SEALS);
    const bool is_whole = seals >= 0 && (seals & F_SEAL_SHRINK) != 0 && fstat(fd, &status) == 0 &&
                          (status.st_size == sizeof(Wire) || status.st_size == kLongWireBytes ||
                           status.st_size == kWireWithEaselBytes);
    return is_whole ? static_cast<std::size_t>(status.st_size) : 0;
}

}  // namespace

Result<std::unique_ptr<WireListener>> WireListener::create(CommandTest is_of_command) {
    std::unique_ptr<WireListener> listener{
        new WireListener{std::move(is_of_command), TRY(Doorbell::create())}};
    // Sandboxes that share a folder with the host share /tmp, whatever TMPDIR says.
    const std::string name = "/tmp/ringside-frames-" + random_digits(16);
    listener->name_ = name;
    listener->secret_ = random_digits(kWireSecretLength);
    listener->listeners_.push_back(TRY(listen_at(name, SocketPlace::abstract)));
    if (auto file = listen_at(name, SocketPlace::file)) {
        listener->listeners_.push_back(std::move(*file));
        chmod(name.c_str(), 0666);  // Callers are told apart by their credentials.
        listener->remover_ = TRY(CleanupProcess::start({}, [&name] { unlink(name.c_str()); }));
    }
    return listener;
}

WireListener::~WireListener() {
    thread_.request_stop();
    stop_bell_.ring();
    if (remover_) {
        unlink(name_.c_str());
        remover_->cancel();
    }
}

void WireListener::admit(UniqueFd socket) {
    ucred peer{};
    socklen_t size = sizeof peer;
    if (getsockopt(socket.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        !is_process(Pid{peer.pid})) {
        return;
    }
    const bool is_of_command = is_of_command_(Pid{peer.pid});
    if (!is_of_command && peer.uid != geteuid() && peer.uid != 0) {
        return;
    }
    WireOwner owner{Pid{peer.pid}, read_line(fmt::format("/proc/{}/comm", peer.pid)), is_of_command,
                    monotonic_now(), clock_offset_of(folder_of(Pid{peer.pid}))};
    send_parcel(socket.get(), bytes_of(secret_), -1);
    if (callers_.size() == kMostCallers) {
        callers_.erase(callers_.begin());
    }
    callers_.push_back({std::move(socket), std::move(owner)});
    receive_wire(callers_.back());
}

// Closes the caller's socket once it has had its say.
void WireListener::receive_wire(Caller& caller) {
    pollfd readable{caller.socket.get(), POLLIN, 0};
    if (poll(&readable, 1, 0) <= 0) {
        return;
    }
    auto parcel = receive_parcel(caller.socket.get());
    if (!parcel) {
        // A caller that left without reading the greeting has an error in front of its message.
        parcel = receive_parcel(caller.socket.get());
    }
    caller.socket.reset();
    const std::size_t size = parcel ? size_of_wire(parcel->fd.get()) : 0;
    if (!parcel || size == 0) {
        return;
    }
    const int fd = parcel->fd.get();
    const bool has_easel = size == kWireWithEaselBytes;
    if (auto memory = Mapping::create(fd, has_easel ? sizeof(Wire) : size, PROT_READ)) {
        arrivals_.push_back({caller.owner, std::move(*memory)});
    }
    if (!has_easel || !take_easel_ || !caller.owner.is_of_command) {
        return;
    }
    if (auto easel = Mapping::create(fd, sizeof(Easel), PROT_READ | PROT_WRITE, Easel::kOffset)) {
        take_easel_(caller.owner, std::move(*easel));
    }
}

void WireListener::attend() {
    for (const UniqueFd& listener : listeners_) {
        for (std::size_t count = 0; count < SOMAXCONN; ++count) {
            UniqueFd socket{
                accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK)};
            if (!socket) {
                break;
            }
            admit(std::move(socket));
        }
    }
    for (Caller& caller : callers_) {
        receive_wire(caller);
    }
    std::erase_if(callers_, [](const Caller& caller) { return !caller.socket; });
}

std::vector<pollfd> WireListener::attend_and_list_sockets() {
    const std::scoped_lock lock{mutex_};
    attend();
    std::vector<pollfd> sockets{{stop_bell_.fd(), POLLIN, 0}};
    for (const UniqueFd& listener : listeners_) {
        sockets.push_back({listener.get(), POLLIN, 0});
    }
    for (const Caller& caller : callers_) {
        sockets.push_back({caller.socket.get(), POLLIN, 0});
    }
    return sockets;
}

void WireListener::start() {
    thread_ = std::jthread{[this](const std::stop_token& stop) {
        pthread_setname_np(pthread_self(), "ringside-wires");
        while (!stop.stop_requested()) {
            std::vector<pollfd> sockets = attend_and_list_sockets();
            // With no descriptor left to accept a caller, the listener stays readable.
            std::this_thread::sleep_for(1ms);
            wait_for_any(sockets, 1h);
        }
    }};
}

std::vector<WireArrival> WireListener::take_arrivals() {
    const std::scoped_lock lock{mutex_};
    attend();
    return std::exchange(arrivals_, {});
}

}  // namespace ringside
