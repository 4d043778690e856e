#include <array>
#include <cerrno>
#include <csignal>
#include <map>
#include <thread>

#include "app/cli/config_file.h"
#include "app/cli/saved_counters.h"
#include "app/commands/commands.h"
#include "app/control/control_socket.h"
#include "app/launch/exit_status.h"
#include "app/session/outputs.h"
#include "base/system/broker_wire.h"
#include "base/system/doorbell.h"
#include "base/system/files.h"
#include "base/system/messages.h"
#include "base/system/output_file.h"
#include "base/text.h"
#include "overlay/actions/action.h"

namespace ringside {
namespace {

constexpr Duration kPatience = 60s;
constexpr Duration kPatienceForABenchmark = 30min;  // Hours of it are read for its report.

Result<UniqueFd> find_instance(std::optional<Pid> wanted) {
    std::map<Pid, UniqueFd> running;
    for (const ControlFolder& folder : ControlFolder::existing()) {
        for (const Pid pid : folder.listed_instances()) {
            if (auto connection = folder.connect_to(pid)) {
                running.emplace(pid, std::move(*connection));
            } else if (connection.error().code == EAGAIN) {
                running.emplace(pid, UniqueFd{});  // Too many are waiting for it.
            } else if (connection.error().code == ECONNREFUSED && kill(number(pid), 0) != 0) {
                folder.remove(pid);  // It was killed.
            }
        }
    }
    const std::string pids =
        list_names(running, [](const auto& entry) { return std::to_string(number(entry.first)); });
    if (running.empty() && ControlFolder::has_service() && geteuid() != 0) {
        return fail("no ringside of yours is running; for the service, use `sudo ringside ctl`");
    }
    if (running.empty()) {
        return fail(
            "no ringside of yours is running; for one of root's, use `sudo ringside ctl "
            "--as-root`");
    }
    if (wanted && !running.contains(*wanted)) {
        return fail("process {} is not a running ringside of yours; choose from {}",
                    number(*wanted), pids);
    }
    if (!wanted && running.size() > 1) {
        return fail("several ringsides are running; choose one with --instance, from {}", pids);
    }
    return std::move(wanted ? running[*wanted] : running.begin()->second);
}

Result<Answer> ask(int connection, std::span<const std::string> words, Timestamp deadline) {
    if (!send_parcel(connection, bytes_of(encode_request(words)), -1)) {
        return std::unexpected(Error{"ringside takes no requests; it may be stopped", EAGAIN});
    }
    for (pollfd answer{connection, POLLIN, 0}; answer.revents == 0;) {
        if (monotonic_now() >= deadline) {
            return fail("ringside does not answer; it may be stopped");
        }
        wait_for_any({&answer, 1}, deadline - monotonic_now());
    }
    auto packet = receive_parcel(connection, kPacketLimit);
    if (!packet) {
        return fail("ringside ended before it answered");
    }
    Answer answer = TRY(decode_answer(text_of(packet->bytes)));
    if (packet->fd) {
        answer.file = std::make_shared<UniqueFd>(std::move(packet->fd));
    }
    return answer;
}

Result<Answer> ask_until_served(std::optional<Pid> instance, std::span<const std::string> words,
                                Duration patience) {
    // Those who were turned away together come back at different times.
    const Duration pause = 50ms + getpid() % 200 * 1ms;
    for (const Timestamp deadline = monotonic_now() + patience;;
         std::this_thread::sleep_for(pause)) {
        auto answer = ask(TRY(find_instance(instance)).get(), words, deadline);
        if (answer || answer.error().code != EAGAIN || monotonic_now() + 1s >= deadline) {
            return answer;
        }
    }
}

Result<> print_file(int file) {
    std::array<char, 1 << 16> piece{};
    for (ssize_t size = 0; (size = read(file, piece.data(), piece.size())) > 0;) {
        TRY(print({piece.data(), static_cast<std::size_t>(size)}));
    }
    return {};
}

}  // namespace

Result<int> run_ctl(const Options& options) {
    const auto action = parse_action(options.action);
    if (!action) {
        say_line(action.error().message);
        return kExitUsage;
    }
    std::vector<std::string> words = options.action;
    const bool streams = action->kind == ActionKind::dump && action->text == "-";
    if (streams && isatty(STDOUT_FILENO) != 0) {
        return fail("a recording is not for a terminal; pipe it on, or name a file");
    }
    if ((action->kind == ActionKind::screenshot || action->kind == ActionKind::dump) &&
        !action->text.empty() && !streams) {
        words.back() = absolute_path(action->text);
    }
    if (!action->changes_live) {
        TRY(change_saved_counters(default_config_path(), action->choice()));
        return kExitSuccess;
    }
    const bool may_save_benchmark =
        action->kind == ActionKind::bench && action->bench != BenchStep::start;
    const Answer answer = TRY(ask_until_served(
        options.instance, words, may_save_benchmark ? kPatienceForABenchmark : kPatience));
    if (!answer.remark.empty()) {
        say_line(answer.remark);
    }
    if (answer.file) {
        TRY(print_file(answer.file->get()));
    } else if (!answer.text.empty()) {
        TRY(print(answer.text + "\n"));
    }
    return kExitSuccess;
}

}  // namespace ringside
