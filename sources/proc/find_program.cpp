#include "sources/proc/find_program.h"

#include <unistd.h>

#include <algorithm>
#include <array>

#include "base/system/files.h"
#include "base/text.h"
#include "sources/proc/proc_files.h"
#include "timeline/owners/process_name.h"

namespace ringside {
namespace {

std::string read_start_of_command_line(Pid pid) {
    const auto fd = open_file(folder_of(pid) + "/cmdline", O_RDONLY);
    std::array<char, 1024> text{};
    const ssize_t size = fd ? read(fd->get(), text.data(), text.size()) : 0;
    return {text.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
}

// It was run through a link, which the first argument names, or is a script, which follows its
// interpreter and at most one option. Shells and daemons add to the first, as in "-bash".
bool is_named_by_arguments(std::string_view name, std::span<const std::string_view> arguments) {
    const auto names_it = [name](std::string_view path) { return thread_name_for(path) == name; };
    if (arguments[0].contains(name) &&
        (!arguments[0].starts_with('/') || arguments[0].contains(' '))) {
        return true;
    }
    const bool has_option = arguments.size() > 2 && arguments[1].starts_with('-');
    return names_it(arguments[0]) ||
           (arguments.size() > 1 && names_it(arguments[has_option ? 2 : 1]));
}

}  // namespace

std::string find_program(Pid pid, const std::string& name) {
    const std::string link = link_target(folder_of(pid) + "/exe").value_or("");
    const std::string file{thread_name_for(link.substr(0, link.rfind(" (deleted)")))};
    // The first process is run as /sbin/init, and everyone knows it by the name that it takes.
    if (file == name || pid == Pid{1}) {
        return name;
    }
    const std::string command_line = read_start_of_command_line(pid);
    const std::vector<std::string_view> arguments = split(command_line, '\0');
    if (arguments.empty()) {
        return "";
    }
    if (is_named_by_arguments(name, arguments)) {
        return name;
    }
    const std::string first{thread_name_for(arguments[0])};
    if (is_loader(file)) {
        return is_loader(first) ? name : first;
    }
    const bool is_rewritten = first.contains(' ') || first == "exe";
    return is_rewritten ? file : first;
}

}  // namespace ringside
