#include "capture/live/broker_rights.h"

#include <poll.h>
#include <spawn.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include <algorithm>
#include <cerrno>

namespace ringside {
namespace {

using RequestKind = BrokerRequest::Kind;

Result<pid_t> spawn_on(int input, std::vector<std::string> words) {
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    pid_t child = 0;
    const int code =
        posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    return code == 0 ? Result<pid_t>{child} : fail_system(code, "cannot run " + words.front());
}

}  // namespace

Result<std::unique_ptr<BrokerRights>> BrokerRights::start(std::vector<std::string> prefix) {
    const std::string program = helpers_folder() + "/ringside-broker";
    if (!exists(program)) {
        return fail("{} is missing; install all of ringside", program);
    }
    std::array<int, 2> ends{};
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends.data()) != 0) {
        return fail_system(errno, "cannot make a socket for the broker");
    }
    std::unique_ptr<BrokerRights> rights{new BrokerRights{UniqueFd{ends[0]}}};
    UniqueFd theirs{ends[1]};
    // The first request may be sent before the broker has asked for its sender's name.
    const int on = 1;
    setsockopt(theirs.get(), SOL_SOCKET, SO_PASSCRED, &on, sizeof on);

    const bool is_direct = prefix.empty();
    prefix.push_back(program);
    const pid_t child = TRY(spawn_on(theirs.get(), prefix));
    theirs.reset();
    const bool has_answered = rights->ask({}).has_value();
    waitpid(child, nullptr, is_direct || has_answered ? WNOHANG : 0);
    if (!has_answered) {
        return fail("{} did not start the broker", prefix.front());
    }
    // A broker that is stuck must not hold ringside up for ever.
    const timeval patience{5, 0};
    setsockopt(rights->socket_.get(), SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    return rights;
}

bool BrokerRights::is_root() const {
    pollfd hangup{socket_.get(), 0, 0};
    return is_there_ && poll(&hangup, 1, 0) <= 0;
}

Result<UniqueFd> BrokerRights::ask(const BrokerRequest& request, int fd) {
    const std::scoped_lock lock{mutex_};
    auto answer = is_there_ && send_parcel(socket_.get(), std::as_bytes(std::span{&request, 1}), fd)
                      ? receive_parcel(socket_.get())
                      : std::nullopt;
    is_there_ = answer.has_value();
    return answer ? answer_in(std::move(*answer))
                  : fail_system(EPIPE, "the broker has gone; start ringside again");
}

Result<UniqueFd> BrokerRights::open_event(const perf_event_attr& attributes, Tid thread,
                                          CpuId cpu) {
    return ask({RequestKind::open_event, thread, cpu, attributes});
}

Result<UniqueFd> BrokerRights::open_member(const perf_event_attr& attributes, CpuId cpu,
                                           int leader) {
    return ask({RequestKind::open_member, kNoTid, cpu, attributes}, leader);
}

Result<UniqueFd> BrokerRights::open_probe(const perf_event_attr& attributes, Tid thread, CpuId cpu,
                                          int file) {
    return ask({RequestKind::open_probe, thread, cpu, attributes}, file);
}

Result<std::string> BrokerRights::read_format(std::string_view system, std::string_view name) {
    BrokerRequest request{RequestKind::read_format};
    system.copy(request.system.data(), request.system.size());
    name.copy(request.name.data(), request.name.size());
    return read_rest(TRY(ask(request)).get());
}

Result<UniqueFd> BrokerRights::open_guarded(const GuardedFile& file) {
    return ask({.kind = RequestKind::open_guarded, .file = file});
}

Result<> BrokerRights::raise_priority(Tid thread) {
    TRY(ask({RequestKind::raise_priority, thread}));
    return {};
}

}  // namespace ringside
