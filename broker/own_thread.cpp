#include "broker/own_thread.h"

#include <sys/stat.h>

#include <cerrno>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

struct Credentials {
    std::string users;   // Real, effective, saved and for files.
    std::string groups;  // The same.
    std::uint64_t capabilities = UINT64_MAX;
    uid_t owner = 0;  // Of its files in /proc: root, if it may not be dumped.
};

Result<Credentials> credentials_of(const UniqueFd& folder) {
    const UniqueFd file = TRY(open_file("status", O_RDONLY, folder.get()));
    const std::string status = TRY(read_rest(file.get()));
    struct stat inode{};
    if (fstat(file.get(), &inode) != 0) {
        return fail_system(errno, "cannot read the thread's status");
    }
    Credentials credentials;
    credentials.owner = inode.st_uid;
    for (const std::string_view line : split(status, '\n')) {
        const auto [key, value] = split_once(line, ':');
        if (key == "Uid") {
            credentials.users = value;
        } else if (key == "Gid") {
            credentials.groups = value;
        } else if (key == "CapPrm") {
            credentials.capabilities =
                parse_number<std::uint64_t>(trim(value), 16).value_or(UINT64_MAX);
        }
    }
    return credentials;
}

Result<UniqueFd> open_task_folder(int id) {
    auto folder = open_file(fmt::format("/proc/{}", id), O_RDONLY | O_DIRECTORY);
    return folder ? std::move(folder) : fail_system(ESRCH, "there is no such thread");
}

}  // namespace

Result<OwnThread> OwnThread::find(Tid thread, Pid client) {
    if (!is_thread(thread)) {
        return fail_system(EPERM, "the broker does that only for single threads");
    }
    UniqueFd folder = TRY(open_task_folder(number(thread)));
    OwnThread found{std::move(folder), TRY(open_task_folder(number(client)))};
    TRY(found.check());
    return found;
}

Result<> OwnThread::check() const {
    const Credentials client = TRY(credentials_of(client_));
    const auto thread = credentials_of(thread_);
    if (!thread) {
        return fail_system(ESRCH, "the thread has exited");
    }
    const auto real_user = parse_number<uid_t>(split_once(trim(client.users), '\t').first);
    const bool is_own = thread->users == client.users && thread->groups == client.groups &&
                        thread->owner == real_user &&
                        (thread->capabilities & ~client.capabilities) == 0;
    return is_own ? Result<>{}
                  : fail_system(EPERM, "the broker does that only for your own processes");
}

Result<uid_t> OwnThread::user() const {
    return TRY(credentials_of(thread_)).owner;
}

}  // namespace ringside
