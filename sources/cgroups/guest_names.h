// The names that people know their virtual machines by.
#pragma once

#include <string>
#include <string_view>

namespace ringside {

// From the arguments of QEMU, Firecracker or cloud-hypervisor, as /proc/PID/cmdline has them.
[[nodiscard]] std::string guest_name_in(std::string_view command_line);

}  // namespace ringside
