#include "base/system/broker_wire.h"

#include <sys/socket.h>

#include <cerrno>
#include <cstring>

#include "base/text.h"

namespace ringside {
namespace {

struct alignas(cmsghdr) Ancillary {
    std::array<char, CMSG_SPACE(sizeof(ucred)) + CMSG_SPACE(sizeof(int))> bytes{};
};

void take_ancillary(const cmsghdr& header, Parcel& parcel) {
    const Bytes data{reinterpret_cast<const std::byte*>(CMSG_DATA(&header)),
                     header.cmsg_len - CMSG_LEN(0)};
    ByteReader reader{data};
    if (header.cmsg_type == SCM_CREDENTIALS) {
        parcel.sender = Pid{reader.read<ucred>().pid};
        return;
    }
    // Only the last is kept, so that nobody can fill the table of descriptors.
    for (std::size_t count = data.size() / sizeof(int); count > 0; --count) {
        parcel.fd.reset(reader.read<int>());
    }
}

}  // namespace

bool send_parcel(int socket, Bytes bytes, int fd) {
    ByteBuffer copy{bytes.begin(), bytes.end()};
    iovec part{copy.data(), copy.size()};
    Ancillary ancillary;
    msghdr message{nullptr, 0, &part, 1, ancillary.bytes.data(), fd < 0 ? 0 : CMSG_SPACE(sizeof fd),
                   0};
    if (cmsghdr* header = CMSG_FIRSTHDR(&message)) {
        header->cmsg_level = SOL_SOCKET;
        header->cmsg_type = SCM_RIGHTS;
        header->cmsg_len = CMSG_LEN(sizeof fd);
        std::memcpy(CMSG_DATA(header), &fd, sizeof fd);
    }
    return TEMP_FAILURE_RETRY(sendmsg(socket, &message, MSG_NOSIGNAL)) > 0;
}

std::optional<Parcel> receive_parcel(int socket, std::size_t largest) {
    Parcel parcel{ByteBuffer(largest)};
    iovec part{parcel.bytes.data(), parcel.bytes.size()};
    Ancillary ancillary;
    msghdr message{nullptr, 0, &part, 1, ancillary.bytes.data(), ancillary.bytes.size(), 0};
    const long size = TEMP_FAILURE_RETRY(recvmsg(socket, &message, MSG_CMSG_CLOEXEC));
    if (size < 0) {
        return std::nullopt;
    }
    for (cmsghdr* header = CMSG_FIRSTHDR(&message); header != nullptr;
         header = CMSG_NXTHDR(&message, header)) {
        take_ancillary(*header, parcel);
    }
    parcel.bytes.resize(static_cast<std::size_t>(size));
    return size > 0 ? std::optional{std::move(parcel)} : std::nullopt;
}

bool send_answer(int socket, const Result<UniqueFd>& answer) {
    const std::string text =
        answer ? "0 "
               : fmt::format("{} {}", answer.error().code == 0 ? EINVAL : answer.error().code,
                             answer.error().message);
    return send_parcel(socket, bytes_of(text), answer ? answer->get() : -1);
}

Result<UniqueFd> answer_in(Parcel parcel) {
    const auto [code, message] = split_once(text_of(parcel.bytes), ' ');
    if (code != "0") {
        return std::unexpected(
            Error{std::string{message}, parse_number<int>(code).value_or(EINVAL)});
    }
    // The kernel drops a descriptor that the receiver has no room for.
    return parcel.fd ? Result<UniqueFd>{std::move(parcel.fd)}
                     : fail_system(EMFILE, "cannot take a descriptor");
}

}  // namespace ringside
