// The socket to which processes bring their wires. It admits ringside's own user, root, and the
// command's processes, whichever user they have become.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <optional>
#include <string>
#include <thread>
#include <vector>

#include "base/ids.h"
#include "base/system/cleanup_process.h"
#include "base/system/doorbell.h"
#include "base/system/mapping.h"

namespace ringside {

// What is known of a process as it brings its wire. It may end before anyone looks again.
struct WireOwner {
    Pid pid;
    std::string name;
    bool is_of_command;
    Timestamp arrived;
    Duration clock_offset{};  // Of its time namespace.
};

struct WireArrival {
    WireOwner owner;
    Mapping memory;
};

class WireListener {
public:
    // It may be called on any thread.
    using CommandTest = std::function<bool(Pid)>;

    // This forks, so call it before any thread is started.
    static Result<std::unique_ptr<WireListener>> create(CommandTest is_of_command);
    WireListener(const WireListener&) = delete;
    WireListener& operator=(const WireListener&) = delete;
    ~WireListener();

    // The value of kWireVariable.
    [[nodiscard]] std::string address() const { return secret_ + ":" + name_; }

    // It is given the easel of each of the command's processes, on any thread. Call it first.
    using EaselTaker = std::function<void(const WireOwner&, Mapping)>;
    void give_easels_to(EaselTaker taker) { take_easel_ = std::move(taker); }

    // Answers on a thread of its own, because a process of another user waits for that.
    void start();

    // The wires that have come since the last call.
    [[nodiscard]] std::vector<WireArrival> take_arrivals();

private:
    struct Caller {
        UniqueFd socket;
        WireOwner owner;
    };

    WireListener(CommandTest is_of_command, Doorbell stop_bell)
        : is_of_command_(std::move(is_of_command)), stop_bell_(std::move(stop_bell)) {}

    void admit(UniqueFd socket);
    void receive_wire(Caller& caller);
    void attend();
    [[nodiscard]] std::vector<pollfd> attend_and_list_sockets();

    CommandTest is_of_command_;
    EaselTaker take_easel_;
    Doorbell stop_bell_;
    std::string name_;
    std::string secret_;
    std::vector<UniqueFd> listeners_;
    std::optional<CleanupProcess> remover_;  // Of the socket's file, if there is one.

    std::mutex mutex_;  // Guards the two below.
    std::vector<Caller> callers_;
    std::vector<WireArrival> arrivals_;

    std::jthread thread_;
};

}  // namespace ringside
