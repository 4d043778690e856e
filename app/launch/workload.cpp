#include "app/launch/workload.h"

#include <sys/stat.h>
#include <sys/wait.h>

#include <array>
#include <cerrno>
#include <tuple>
#include <vector>

#include "app/launch/exit_status.h"
#include "base/system/files.h"
#include "base/text.h"
#include "sources/proc/proc_files.h"

namespace ringside {
namespace {

std::unexpected<Error> cannot_run(const std::string& program, int code) {
    const bool searched = code == ENOENT && !program.contains('/');
    const std::string cause =
        searched ? "command not found; check its name and PATH" : describe_errno(code);
    const char* fix = code == EACCES ? "; it must be a file with execute permission" : "";
    return std::unexpected(Error{fmt::format("cannot run {}: {}{}", program, cause, fix), code});
}

// 0, or the errno that exec would give.
int check_executable(const std::string& path) {
    struct stat status{};
    if (stat(path.c_str(), &status) != 0) {
        return errno;
    }
    return S_ISREG(status.st_mode) && access(path.c_str(), X_OK) == 0 ? 0 : EACCES;
}

// Looks as execvp will, so that a typing mistake is reported before anything is opened.
int find_program(const std::string& program) {
    if (program.empty() || program.contains('/')) {
        return check_executable(program);
    }
    const std::string path = environment("PATH").value_or("/bin:/usr/bin") + ":";
    int verdict = ENOENT;
    for (std::string_view rest = path; !rest.empty(); rest = split_once(rest, ':').second) {
        const std::string folder{split_once(rest, ':').first};
        const std::string candidate = (folder.empty() ? "." : folder) + "/" + program;
        const int code = check_executable(candidate);
        if (code == 0) {
            return 0;
        }
        verdict = code == EACCES && access(candidate.c_str(), F_OK) == 0 ? EACCES : verdict;
    }
    return verdict;
}

[[noreturn]] void run_when_released(int gate, int failure, std::vector<std::string> command) {
    std::vector<char*> arguments;
    arguments.reserve(command.size() + 1);
    for (std::string& word : command) {
        arguments.push_back(word.data());
    }
    arguments.push_back(nullptr);
    char go = 0;
    if (read(gate, &go, 1) == 1) {
        execvp(arguments.front(), arguments.data());
        const int code = errno;
        std::ignore = write(failure, &code, sizeof code);
    }
    _exit(kExitNotFound);
}

}  // namespace

Result<Workload> Workload::launch(std::span<const std::string> command,
                                  const Environment& environment, const Redirections& streams,
                                  const Signals& signals, CommandTree tree) {
    const std::string& program = command.front();
    if (const int code = find_program(program); code != 0) {
        return cannot_run(program, code);
    }
    Pipe gate = TRY(make_pipe());
    Pipe failure = TRY(make_pipe());
    const pid_t child = fork();
    if (child < 0) {
        return fail("cannot start {}: {}", program, describe_errno(errno));
    }
    if (child == 0) {
        gate.write_end.reset();
        signals.restore_original();
        for (const auto& [name, value] : environment) {
            // NOLINTNEXTLINE(concurrency-mt-unsafe): the child has one thread.
            setenv(name.c_str(), value.c_str(), 1);
        }
        for (const auto& [stream, replacement] : streams) {
            dup2(replacement, stream);
        }
        run_when_released(gate.read_end.get(), failure.write_end.get(),
                          {command.begin(), command.end()});
    }
    Workload workload;
    workload.root_ = {Pid{child}, program.substr(program.rfind('/') + 1), true};
    workload.program_ = program;
    workload.is_child_ = true;
    workload.tree_ = std::move(tree);
    workload.gate_ = std::move(gate.write_end);
    workload.exec_failure_ = std::move(failure.read_end);
    return workload;
}

Result<Workload> Workload::attach(Pid pid) {
    const auto stat = read_task_stat(folder_of(pid));
    if (!stat || stat->has_ended()) {
        return fail("there is no running process {}; pgrep finds a process's id", number(pid));
    }
    // /proc answers for a thread's id too, without listing it.
    for (const std::string status = read_file(folder_of(pid) + "/status").value_or("");
         const std::string_view line : split(status, '\n')) {
        const auto [key, value] = split_once(line, ':');
        if (key == "Tgid" && parse_number<int>(trim(value)) != number(pid)) {
            return fail("{} is a thread; give its process, --pid {}", number(pid), trim(value));
        }
    }
    Workload workload;
    workload.root_ = {pid, stat->name, true};
    workload.start_ticks_ = stat->start_ticks;
    return workload;
}

Result<> Workload::release() {
    if (!is_child_) {
        return {};
    }
    // This fails only if a signal has killed the child, and that is reported as its end.
    std::ignore = write_all(gate_.get(), bytes_of("!"));
    gate_.reset();
    int code = 0;
    if (read(exec_failure_.get(), &code, sizeof code) == sizeof code) {
        return cannot_run(program_, code);
    }
    return {};
}

bool Workload::has_gone() const {
    const auto stat = read_task_stat(folder_of(root_.pid));
    return !stat || stat->start_ticks != start_ticks_ || stat->has_ended();
}

std::optional<CommandEnded> Workload::ending() const {
    siginfo_t info{};
    if (waitid(P_PID, static_cast<id_t>(root_.pid), &info, WEXITED | WNOHANG | WNOWAIT) != 0 ||
        info.si_pid == 0) {
        return std::nullopt;
    }
    if (info.si_code == CLD_EXITED) {
        return CommandEnded{.time = kTimeZero, .exit_status = info.si_status};
    }
    return CommandEnded{.time = kTimeZero,
                        .exit_status = kExitSignalBase + info.si_status,
                        .signal = info.si_status};
}

void Workload::reap_orphans(bool command_too) const {
    for (siginfo_t info{}; waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT) == 0; info = {}) {
        if (info.si_pid == 0 || (Pid{info.si_pid} == root_.pid && !command_too)) {
            return;
        }
        waitpid(info.si_pid, nullptr, 0);
    }
}

void Workload::terminate() const {
    kill(number(root_.pid), SIGTERM);
}

}  // namespace ringside
