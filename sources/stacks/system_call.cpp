#include "sources/stacks/system_call.h"

#include <sys/syscall.h>

#include <algorithm>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

struct KnownCall {
    std::int64_t native;
    std::int64_t on_i386;
    WaitKind kind;
};

constexpr std::int64_t kNoCall = INT64_MIN;

// Calls from 403 on have the same number on every architecture, and older headers lack them.
constexpr auto kKnownCalls = std::to_array<KnownCall>({
    {SYS_futex, 240, WaitKind::lock},
    {kNoCall, 422, WaitKind::lock},  // futex_time64
    {449, 449, WaitKind::lock},      // futex_waitv
    {SYS_flock, 143, WaitKind::lock},
    {SYS_read, 3, WaitKind::read},
    {SYS_readv, 145, WaitKind::read},
    {SYS_pread64, 180, WaitKind::read},
    {SYS_preadv, 333, WaitKind::read},
    {SYS_preadv2, 378, WaitKind::read},
    {SYS_write, 4, WaitKind::write},
    {SYS_writev, 146, WaitKind::write},
    {SYS_pwrite64, 181, WaitKind::write},
    {SYS_pwritev, 334, WaitKind::write},
    {SYS_pwritev2, 379, WaitKind::write},
    {SYS_fsync, 118, WaitKind::fsync},
    {SYS_fdatasync, 148, WaitKind::fsync},
    {SYS_sync_file_range, 314, WaitKind::fsync},
    {SYS_recvfrom, 371, WaitKind::socket},
    {SYS_recvmsg, 372, WaitKind::socket},
    {SYS_sendto, 369, WaitKind::socket},
    {SYS_sendmsg, 370, WaitKind::socket},
    {SYS_connect, 362, WaitKind::socket},
    {SYS_accept4, 364, WaitKind::socket},
    {SYS_accept, 102, WaitKind::socket},  // On i386, socketcall.
    {SYS_ppoll, 309, WaitKind::poll},
    {SYS_pselect6, 308, WaitKind::poll},
    {SYS_epoll_pwait, 319, WaitKind::poll},
    {441, 441, WaitKind::poll},  // epoll_pwait2
#if defined(__x86_64__)
    {SYS_poll, 168, WaitKind::poll},
    {SYS_select, 142, WaitKind::poll},
    {SYS_epoll_wait, 256, WaitKind::poll},
    {SYS_vfork, 190, WaitKind::child},
#endif
    {SYS_wait4, 114, WaitKind::child},
    {SYS_waitid, 284, WaitKind::child},
    {kNoCall, 7, WaitKind::child},  // waitpid
    {SYS_nanosleep, 162, WaitKind::timer},
    {SYS_clock_nanosleep, 267, WaitKind::timer},
    {kNoCall, 407, WaitKind::timer},  // clock_nanosleep_time64
});

// Reading a socket or a pipe is no wait for a file.
Wait wait_on(const std::string& target, WaitKind kind) {
    if (target.starts_with("socket:")) {
        return {WaitKind::socket};
    }
    if (target.starts_with("pipe:")) {
        return {WaitKind::pipe};
    }
    if (target == "anon_inode:[timerfd]") {
        return {WaitKind::timer};
    }
    if (target == "anon_inode:[eventfd]") {
        return {WaitKind::lock};
    }
    if (!target.starts_with('/')) {
        return {};
    }
    return {kind, target.substr(0, target.rfind(" (deleted)"))};
}

// The freezer of version 1 has no tracepoint. It wakes a thread into the refrigerator, or makes
// a light sleep uninterruptible where it is.
bool is_frozen(const std::string& folder) {
    const std::string place = read_line(folder + "/wchan");
    if (is_listed(place, "__refrigerator do_freezer_trap")) {
        return true;
    }
    const bool is_light = place.contains("nanosleep") || place.starts_with("futex_");
    const std::string stat = is_light ? read_line(folder + "/stat") : "";
    return stat.substr(stat.rfind(')') + 1).starts_with(" D");
}

// `select` with no descriptors is how Wine, among others, sleeps.
bool selects_nothing(const SystemCall& call, bool is_32_bit) {
    return call.number == (is_32_bit ? 308 : SYS_pselect6) && call.first_argument == 0;
}

}  // namespace

// "NUMBER ARGUMENT... SP PC", with no arguments for the number -1.
std::optional<SystemCall> parse_system_call(std::string_view text) {
    const auto fields = split(trim(text), ' ');
    const auto number = fields.size() >= 3 ? parse_number<std::int64_t>(fields[0]) : std::nullopt;
    if (!number) {
        return std::nullopt;
    }
    const auto word = [&fields](std::size_t place) {
        return parse_integer(fields[place]).value_or(0);
    };
    return SystemCall{*number, word(1), word(fields.size() - 2), word(fields.size() - 1)};
}

Wait wait_in(const SystemCall& call, bool is_32_bit, const std::string& folder) {
    if (is_frozen(folder)) {
        return {WaitKind::frozen};
    }
    if (selects_nothing(call, is_32_bit)) {
        return {WaitKind::timer};
    }
    const auto* known = std::ranges::find(kKnownCalls, call.number,
                                          is_32_bit ? &KnownCall::on_i386 : &KnownCall::native);
    if (known == kKnownCalls.end()) {
        return {};
    }
    const WaitKind kind = known->kind;
    if (kind != WaitKind::read && kind != WaitKind::write && kind != WaitKind::fsync) {
        return {kind};
    }
    const auto descriptor = static_cast<std::uint32_t>(call.first_argument);
    return wait_on(link_target(fmt::format("{}/fd/{}", folder, descriptor)).value_or(""), kind);
}

}  // namespace ringside
