// Where instances listen, and what is said there.
//
// Each instance has a socket named PID.sock in a folder that only its user can enter. A request is
// one packet: the action's words, each ended by a NUL. The answer is one packet: '0' and what to
// print, '1' and an error, or '2' and the reason to ask again. What to print may be followed by a
// NUL and a remark, and may come with a descriptor, of a file to print.
#pragma once

#include <sys/un.h>

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/ids.h"
#include "base/unique_fd.h"
#include "overlay/actions/action.h"

namespace ringside {

class ControlFolder {
public:
    // In XDG_RUNTIME_DIR if that is the user's own, else in /tmp.
    static Result<ControlFolder> create();

    // Those that exist, of both. Under sudo or cron, the two sides may not share an environment.
    static std::vector<ControlFolder> existing();

    // Whether the systemd service is running, which anyone can tell and only root can reach.
    [[nodiscard]] static bool has_service();
    // For root: whether that user has started any.
    [[nodiscard]] static bool has_instances_of(uid_t user);

    [[nodiscard]] std::vector<Pid> listed_instances() const;
    [[nodiscard]] Result<UniqueFd> listen_as(Pid pid) const;
    [[nodiscard]] Result<UniqueFd> connect_to(Pid pid) const;
    void remove(Pid pid) const;

private:
    explicit ControlFolder(UniqueFd fd) : fd_(std::move(fd)) {}
    static Result<ControlFolder> open_private(const std::string& path);

    [[nodiscard]] std::string short_path() const;
    [[nodiscard]] sockaddr_un address_of(Pid pid) const;

    UniqueFd fd_;
};

inline constexpr std::size_t kPacketLimit = 16384;

[[nodiscard]] std::string encode_request(std::span<const std::string> words);
[[nodiscard]] std::vector<std::string> decode_request(std::string_view packet);
[[nodiscard]] std::string encode_answer(const Result<Answer>& outcome);
[[nodiscard]] Result<Answer> decode_answer(std::string_view packet);

}  // namespace ringside
