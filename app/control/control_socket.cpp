#include "app/control/control_socket.h"

#include <sys/socket.h>
#include <sys/stat.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr const char* kServiceFolder = "/run/ringside/ringside";  // See ringside.service.

std::vector<std::string> candidate_folders() {
    std::vector<std::string> folders;
    struct stat status{};
    if (const auto runtime = environment("XDG_RUNTIME_DIR");
        runtime && stat(runtime->c_str(), &status) == 0 && status.st_uid == geteuid()) {
        folders.push_back(*runtime + "/ringside");
    }
    folders.push_back(fmt::format("/tmp/ringside-{}", geteuid()));
    return folders;
}

UniqueFd make_socket(int flags) {
    return UniqueFd{socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0)};
}

const sockaddr* generic(const sockaddr_un& address) {
    return reinterpret_cast<const sockaddr*>(&address);
}

}  // namespace

Result<ControlFolder> ControlFolder::open_private(const std::string& path) {
    UniqueFd fd = TRY(open_file(path, O_RDONLY | O_DIRECTORY | O_NOFOLLOW));
    struct stat status{};
    if (fstat(fd.get(), &status) != 0 || status.st_uid != geteuid() ||
        (status.st_mode & (S_IRWXG | S_IRWXO)) != 0) {
        return fail("{} is not private to you; remove it, or set XDG_RUNTIME_DIR", path);
    }
    return ControlFolder{std::move(fd)};
}

Result<ControlFolder> ControlFolder::create() {
    Result<ControlFolder> folder = fail("there is no folder for the control socket");
    for (const std::string& path : candidate_folders()) {
        if (!folder) {
            mkdir(path.c_str(), S_IRWXU);
            folder = open_private(path);
        }
    }
    return folder;
}

std::vector<ControlFolder> ControlFolder::existing() {
    std::vector<std::string> paths = candidate_folders();
    paths.emplace_back(kServiceFolder);
    std::vector<ControlFolder> folders;
    for (const std::string& path : paths) {
        if (auto folder = open_private(path)) {
            folders.push_back(std::move(*folder));
        }
    }
    return folders;
}

bool ControlFolder::has_service() {
    return exists(kServiceFolder);
}

bool ControlFolder::has_instances_of(uid_t user) {
    return std::ranges::any_of(std::array{fmt::format("/run/user/{}/ringside", user),
                                          fmt::format("/tmp/ringside-{}", user)},
                               [](const std::string& folder) {
                                   return std::ranges::any_of(
                                       numbered_entries(folder, ".sock"), [](int pid) {
                                           return exists(fmt::format("/proc/{}", pid));
                                       });
                               });
}

// A socket's path may have only 107 bytes, which the folder's real one can exceed.
std::string ControlFolder::short_path() const {
    return fmt::format("/proc/self/fd/{}", fd_.get());
}

sockaddr_un ControlFolder::address_of(Pid pid) const {
    sockaddr_un address{AF_UNIX, {}};
    fmt::format("{}/{}.sock", short_path(), number(pid))
        .copy(address.sun_path, sizeof address.sun_path - 1);
    return address;
}

std::vector<Pid> ControlFolder::listed_instances() const {
    std::vector<Pid> pids;
    for (const int pid : numbered_entries(short_path(), ".sock")) {
        pids.push_back(Pid{pid});
    }
    return pids;
}

void ControlFolder::remove(Pid pid) const {
    unlink(address_of(pid).sun_path);
}

Result<UniqueFd> ControlFolder::listen_as(Pid pid) const {
    remove(pid);  // Left by a killed instance that had the same pid.
    const sockaddr_un address = address_of(pid);
    UniqueFd listener = make_socket(SOCK_NONBLOCK);
    if (!listener || bind(listener.get(), generic(address), sizeof address) != 0 ||
        listen(listener.get(), SOMAXCONN) != 0) {
        return fail_system(errno, "cannot create the control socket");
    }
    return listener;
}

Result<UniqueFd> ControlFolder::connect_to(Pid pid) const {
    const sockaddr_un address = address_of(pid);
    UniqueFd connection = make_socket(SOCK_NONBLOCK);
    if (!connection || connect(connection.get(), generic(address), sizeof address) != 0) {
        const int code = errno;
        return fail_system(code, fmt::format("cannot reach ringside {}", number(pid)));
    }
    return connection;
}

std::string encode_request(std::span<const std::string> words) {
    std::string packet;
    for (const std::string& word : words) {
        packet += word + '\0';
    }
    return packet;
}

std::vector<std::string> decode_request(std::string_view packet) {
    const auto words = split(packet, '\0');
    return {words.begin(), words.end()};
}

std::string encode_answer(const Result<Answer>& outcome) {
    if (!outcome) {
        return (outcome.error().code == EAGAIN ? "2" : "1") + outcome.error().message;
    }
    return "0" + outcome->text + (outcome->remark.empty() ? "" : '\0' + outcome->remark);
}

Result<Answer> decode_answer(std::string_view packet) {
    if (packet.empty()) {
        return fail("the answer is empty");
    }
    if (packet.front() != '0') {
        return std::unexpected(
            Error{std::string{packet.substr(1)}, packet.front() == '2' ? EAGAIN : 0});
    }
    const auto [text, remark] = split_once(packet.substr(1), '\0');
    return Answer{std::string{text}, std::string{remark}};
}

}  // namespace ringside
