// Runs the built programs as a user would: by shell lines, in a folder of their own, with no
// display and with a private place for control sockets.
#pragma once

#include <nlohmann/json.hpp>

#include <functional>
#include <optional>
#include <string>

#include "base/time.h"

namespace ringside {

using Json = nlohmann::json;

struct Outcome {
    int status = -1;
    std::string out;
    std::string err;

    [[nodiscard]] Json json() const;
};

// A shell line in a process group of its own, which is killed when this goes away.
class Job {
public:
    Job(int pid, std::string output_stem) : pid_(pid), output_stem_(std::move(output_stem)) {}
    Job(Job&& other) noexcept
        : pid_(std::exchange(other.pid_, 0)), output_stem_(std::move(other.output_stem_)) {}
    Job& operator=(Job&&) = delete;
    ~Job();

    [[nodiscard]] int pid() const { return pid_; }
    void send(int signal) const;
    void send_to_group(int signal) const;
    Outcome wait();

private:
    int pid_;
    std::string output_stem_;
    bool was_reaped_ = false;
};

class Sandbox {
public:
    Sandbox();
    Sandbox(const Sandbox&) = delete;
    Sandbox& operator=(const Sandbox&) = delete;
    ~Sandbox();

    // $CORPUS and $SOURCE name those folders.
    [[nodiscard]] Job start(const std::string& line);
    Outcome run(const std::string& line) { return start(line).wait(); }

    // Starts `ringside ARGUMENTS` as the job's own process, and waits until `ctl` reaches it.
    [[nodiscard]] Job start_ringside(const std::string& arguments);

    // `ringside report --format json ARGUMENTS`, which must succeed.
    Json report(const std::string& arguments);

    // What to put before a line to run it without rights. The programs are copied, because that
    // user
    // may not be able to reach the build folder.
    std::string as_nobody();

    void set_display(std::string display) { display_ = std::move(display); }

    [[nodiscard]] std::string path(const std::string& name) const { return folder_ + "/" + name; }
    [[nodiscard]] std::string read(const std::string& name) const;
    void write(const std::string& name, const std::string& contents) const;
    [[nodiscard]] bool has(const std::string& name) const;

private:
    std::string folder_;
    std::string display_;
    int jobs_ = 0;
};

// perf and trace-cmd mount tracefs if they can, so as root they get a mount namespace to do it in.
[[nodiscard]] std::string isolated(const std::string& line);

// Polls. The limit is only there to end a test that has failed.
[[nodiscard]] bool eventually(const std::function<bool()>& condition, Duration limit = 30s);

// The first item of a list with that value under `key`; the test fails if there is none.
[[nodiscard]] Json find_by(const Json& list, const std::string& key, const Json& value);

[[nodiscard]] std::int64_t window_of(const Json& report);
[[nodiscard]] std::int64_t sum_of(const Json& modes);
// And no time had to be cut to make them fit.
void expect_modes_fill_window(const Json& report);
void expect_within(double measured, double truth, double percent, const std::string& what);

// A command that keeps 32 processes switching on each CPU.
[[nodiscard]] std::string storm_of_switches();

}  // namespace ringside
