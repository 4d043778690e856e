#include "sources/cgroups/guest_names.h"

#include <filesystem>

#include "base/guarded/command_words.h"

namespace ringside {
namespace {

// QEMU's options are separated by commas, and a comma in a value is doubled.
std::string qemu_name(std::string_view option) {
    std::vector<std::string> parts{""};
    for (std::size_t at = 0; at < option.size(); ++at) {
        if (option[at] == ',' && !option.substr(at).starts_with(",,")) {
            parts.emplace_back();
        } else {
            parts.back() += option[at];
            at += option[at] == ',' ? 1U : 0U;
        }
    }
    for (const std::string& part : parts) {
        if (part.starts_with("guest=")) {
            return std::string{split_once(part, '=').second};
        }
    }
    return parts.front().contains('=') ? "" : parts.front();
}

// It has no name of its own, but whoever starts it names its socket, or the socket's folder.
std::string name_of_socket(std::string_view option) {
    const std::filesystem::path path =
        split_once(option.starts_with("path=") ? option.substr(5) : option, ',').first;
    const bool is_generic =
        is_listed(path.stem().string(), "api ch clh clh-api cloud-hypervisor socket");
    const std::string name = is_generic ? path.parent_path().filename() : path.stem();
    return is_listed(name, "tmp run") || name.contains('=') ? "" : name;
}

}  // namespace

std::string guest_name_in(std::string_view command_line) {
    const CommandWords words{command_line};
    const std::string program = words.program();
    if (program.contains("qemu") || program.contains("kvm")) {
        return qemu_name(words.value_of("name"));
    }
    if (program.contains("firecracker")) {
        return words.value_of("id");
    }
    return program.contains("cloud-hypervisor") ? name_of_socket(words.value_of("api-socket")) : "";
}

}  // namespace ringside
