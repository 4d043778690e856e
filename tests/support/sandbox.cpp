#include "tests/support/sandbox.h"

#include <sys/wait.h>

#include <csignal>
#include <filesystem>
#include <thread>

#include "base/system/files.h"
#include "base/system/output_file.h"
#include "tests/support/environment.h"

namespace ringside {

Json Outcome::json() const {
    Json parsed = Json::parse(out, nullptr, false);
    EXPECT_FALSE(parsed.is_discarded()) << "not JSON: " << out.substr(0, 200) << err;
    return parsed;
}

Job::~Job() {
    if (pid_ == 0) {
        return;
    }
    // A server gets the chance to remove its socket.
    if (!was_reaped_) {
        send_to_group(SIGTERM);
        std::ignore = eventually([this] { return waitpid(pid_, nullptr, WNOHANG) != 0; }, 5s);
    }
    send_to_group(SIGKILL);
}

void Job::send(int signal) const {
    kill(pid_, signal);
}

void Job::send_to_group(int signal) const {
    kill(-pid_, signal);
}

Outcome Job::wait() {
    int status = 0;
    waitpid(pid_, &status, 0);
    was_reaped_ = true;
    return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status),
            read_file(output_stem_ + ".out").value_or(""),
            read_file(output_stem_ + ".err").value_or("")};
}

Sandbox::Sandbox() : folder_("/tmp/ringside-test-XXXXXX") {
    EXPECT_NE(mkdtemp(folder_.data()), nullptr);
    std::filesystem::create_directory(path(".private"));
}

Sandbox::~Sandbox() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
}

Job Sandbox::start(const std::string& line) {
    const std::string stem = path(fmt::format(".private/{}", ++jobs_));
    // scripts/races puts a build of its own first.
    const std::string programs =
        environment("RINGSIDE_FIRST_PATH").value_or(build_folder()) + ":" + build_folder();
    const std::string script = fmt::format(
        "cd '{0}'; unset WAYLAND_DISPLAY DEBUGINFOD_URLS; export PATH='{1}':$PATH DISPLAY='{2}' "
        "CORPUS='{3}' "
        "SOURCE='{4}' XDG_RUNTIME_DIR='{0}/.private' XDG_CONFIG_HOME='{0}/.config'; exec "
        "</dev/null >'{5}.out' 2>'{5}.err'\n{6}",
        folder_, programs, display_, corpus_path(""), source_path(""), stem, line);
    const int pid = fork();
    if (pid == 0) {
        setpgid(0, 0);
        // A test run in the background inherits this one as ignored.
        std::ignore = signal(SIGINT, SIG_DFL);
        execl("/bin/bash", "bash", "-o", "pipefail", "-c", script.c_str(), nullptr);
        _exit(127);
    }
    setpgid(pid, pid);
    return {pid, stem};
}

Job Sandbox::start_ringside(const std::string& arguments) {
    Job job = start("exec ringside " + arguments);
    const std::string ask = fmt::format("ringside ctl --instance {} status", job.pid());
    EXPECT_TRUE(eventually([&] { return run(ask).status == 0; })) << arguments;
    return job;
}

Json Sandbox::report(const std::string& arguments) {
    const Outcome outcome = run("ringside report --format json " + arguments);
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return outcome.json();
}

std::string Sandbox::as_nobody() {
    run("cp $(which ringside test-workload) . && chmod 777 .");
    return "PATH=$PWD:$PATH setpriv --reuid=65534 --regid=65534 --clear-groups ";
}

std::string Sandbox::read(const std::string& name) const {
    return read_file(path(name)).value_or("");
}

void Sandbox::write(const std::string& name, const std::string& contents) const {
    std::filesystem::create_directories(std::filesystem::path{path(name)}.parent_path());
    EXPECT_TRUE(save_replacing(path(name), bytes_of(contents), Readers::anyone));
}

bool Sandbox::has(const std::string& name) const {
    return std::filesystem::exists(path(name));
}

std::string isolated(const std::string& line) {
    return fmt::format(
        "unshare --mount true 2> /dev/null && private='unshare --mount'\n"
        "$private bash -ec \"$(cat <<'END'\n{}\nEND\n)\"",
        line);
}

bool eventually(const std::function<bool()>& condition, Duration limit) {
    const Timestamp deadline = monotonic_now() + limit;
    while (!condition()) {
        if (monotonic_now() > deadline) {
            return false;
        }
        std::this_thread::sleep_for(20ms);
    }
    return true;
}

Json find_by(const Json& list, const std::string& key, const Json& value) {
    for (const Json& item : list) {
        if (item.at(key) == value) {
            return item;
        }
    }
    throw std::runtime_error{
        fmt::format("no item with {} = {} in {:.2000}", key, value.dump(), list.dump())};
}

std::int64_t window_of(const Json& report) {
    const Json& window = report.at("window");
    return window.at("end_ns").get<std::int64_t>() - window.at("start_ns").get<std::int64_t>();
}

std::int64_t sum_of(const Json& modes) {
    std::int64_t sum = 0;
    for (const Json& time : modes) {
        EXPECT_GE(time, 0);
        sum += time.get<std::int64_t>();
    }
    return sum;
}

void expect_modes_fill_window(const Json& report) {
    for (const Json& cpu : report.at("cpus")) {
        EXPECT_EQ(sum_of(cpu.at("modes_ns")), window_of(report)) << cpu;
        EXPECT_EQ(cpu.at("trimmed_ns"), 0) << "time is charged twice in " << cpu;
    }
}

void expect_within(double measured, double truth, double percent, const std::string& what) {
    fmt::print("{}: {:.0f} against {:.0f}, {:+.2f} %\n", what, measured, truth,
               100 * (measured / truth - 1));
    EXPECT_NEAR(measured, truth, truth * percent / 100) << what;
}

std::string storm_of_switches() {
    return fmt::format("stress-ng --quiet --switch {}", 16 * sysconf(_SC_NPROCESSORS_ONLN));
}

}  // namespace ringside
