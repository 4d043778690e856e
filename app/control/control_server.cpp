#include "app/control/control_server.h"

#include <sys/socket.h>

#include "base/system/broker_wire.h"

namespace ringside {
namespace {

constexpr std::size_t kSilentLimit = 32;

}  // namespace

Result<std::unique_ptr<ControlServer>> ControlServer::start(EventLoop& loop, Handler handler) {
    ControlFolder folder = TRY(ControlFolder::create());
    UniqueFd listener = TRY(folder.listen_as(Pid{getpid()}));
    return std::make_unique<ControlServer>(loop, std::move(handler), std::move(folder),
                                           std::move(listener));
}

ControlServer::ControlServer(EventLoop& loop, Handler handler, ControlFolder folder,
                             UniqueFd listener)
    : loop_(loop),
      handler_(std::move(handler)),
      folder_(std::move(folder)),
      listener_(std::move(listener)) {
    loop_.watch(listener_.get(), [this] { accept_client(); });
}

ControlServer::~ControlServer() {
    folder_.remove(Pid{getpid()});
    loop_.forget(listener_.get());
    for (const Connection& client : silent_) {
        loop_.forget(client->get());
    }
}

void ControlServer::accept_client() {
    const auto client = std::make_shared<UniqueFd>(
        accept4(listener_.get(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
    ucred peer{};
    socklen_t size = sizeof peer;
    if (!*client || getsockopt(client->get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
        peer.uid != geteuid()) {
        return;
    }
    if (silent_.size() == kSilentLimit) {
        // Its request has either come by now, or cannot be sent, and then the client tries again.
        const Connection oldest = silent_.front();
        shutdown(oldest->get(), SHUT_RD);
        serve(oldest);
    }
    silent_.push_back(client);
    loop_.watch(client->get(), [this, client] { serve(client); });
}

void ControlServer::stop_waiting_for(const Connection& client) {
    loop_.forget(client->get());
    std::erase(silent_, client);
}

void ControlServer::serve(const Connection& client) {
    stop_waiting_for(client);
    const auto packet = receive_parcel(client->get(), kPacketLimit);
    if (!packet) {
        return;
    }
    const Reply reply = [client](const Result<Answer>& outcome) {
        send_parcel(client->get(), bytes_of(encode_answer(outcome)),
                    outcome && outcome->file ? outcome->file->get() : -1);
    };
    if (const auto action = parse_action(decode_request(text_of(packet->bytes)))) {
        handler_(*action, reply);
    } else {
        reply(std::unexpected(action.error()));
    }
}

}  // namespace ringside
