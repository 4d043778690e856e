#include "sources/steps/workload_files.h"

#include <spawn.h>
#include <sys/stat.h>
#include <sys/wait.h>

#include <algorithm>
#include <set>

#include "base/system/plain_elf.h"
#include "base/text.h"
#include "sources/binaries/elf_file.h"
#include "sources/proc/proc_files.h"
#include "sources/symbols/code_files.h"
#include "sources/symbols/process_maps.h"

namespace ringside {
namespace {

WorkloadFile file_at_path(const std::string& path, const std::string& root = "") {
    return {path, root,
            [whole = root + path] { return open_regular_file(whole).value_or(UniqueFd{}); }};
}

// As a shell finds it, or nothing.
std::string path_of_program(std::string_view word) {
    const auto can_run = [](const std::string& path) {
        return access(path.c_str(), X_OK) == 0 && open_regular_file(path);
    };
    if (word.contains('/')) {
        return can_run(std::string{word}) ? std::string{word} : "";
    }
    const std::string folders = environment("PATH").value_or("/bin:/usr/bin");
    for (const std::string_view folder : split(folders, ':')) {
        if (std::string path = fmt::format("{}/{}", folder, word); can_run(path)) {
            return path;
        }
    }
    return "";
}

// What follows "#!", if it is a script.
std::string interpreter_line_of(int file) {
    std::array<char, 256> start{};
    const ssize_t size = pread(file, start.data(), start.size(), 0);
    const std::string_view text{start.data(), static_cast<std::size_t>(std::max<ssize_t>(size, 0))};
    return text.starts_with("#!") ? std::string{split_once(text.substr(2), '\n').first} : "";
}

// The program's own dynamic linker knows best where they are. With --list, it runs none of them.
std::string list_libraries(std::string linker, std::string program) {
    auto pipe = make_pipe();
    if (linker.empty() || !pipe) {
        return "";
    }
    std::string option = "--list";
    const std::array<char*, 4> arguments{linker.data(), option.data(), program.data(), nullptr};
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, pipe->write_end.get(), STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, pipe->write_end.get(), STDERR_FILENO);
    pid_t child = 0;
    const int code =
        posix_spawn(&child, linker.c_str(), &actions, nullptr, arguments.data(), environ);
    posix_spawn_file_actions_destroy(&actions);
    pipe->write_end.reset();
    if (code != 0) {
        return "";
    }
    std::string list = read_rest(pipe->read_end.get()).value_or("");
    waitpid(child, nullptr, 0);
    return list;
}

// Its lines are like "libc.so.6 => /lib/libc.so.6 (0x7f00)".
void add_libraries(std::vector<std::string>& paths, const std::string& program) {
    const UniqueFd file = open_regular_file(program).value_or(UniqueFd{});
    // Through a link, the linker would take $ORIGIN for the link's folder.
    const std::string list =
        list_libraries(interpreter_of(file.get()),
                       link_target(fmt::format("/proc/self/fd/{}", file.get())).value_or(program));
    for (const std::string_view line : split(list, '\n')) {
        const std::size_t arrow = line.find(" => ");
        const std::size_t address = line.rfind(" (0x");
        if (arrow < address && address != std::string_view::npos) {
            paths.emplace_back(trim(line.substr(0, address).substr(arrow + 3)));
        }
    }
}

std::vector<std::string> programs_in(std::span<const std::string> command) {
    std::vector<std::string> programs;
    const auto add_words = [&programs](std::string_view line) {
        for (const std::string_view word : split(line, ' ')) {
            programs.push_back(path_of_program(word.substr(0, word.find(';'))));
        }
    };
    for (const std::string& argument : command) {
        programs.push_back(path_of_program(argument));
        add_words(argument);
    }
    for (const std::string& program : std::vector{programs}) {
        add_words(interpreter_line_of(open_regular_file(program).value_or(UniqueFd{}).get()));
    }
    std::set<std::string> seen;
    std::erase_if(programs, [&seen](const std::string& program) {
        const auto file = open_regular_file(program);
        return !file || !is_elf(file->get()) || !seen.insert(program).second;
    });
    return programs;
}

bool goes_by(std::string_view path, std::string_view name) {
    const std::string_view own = path.substr(path.rfind('/') + 1);
    return path == name || own == name ||
           (own.starts_with(name) && std::string_view{".-"}.contains(own[name.size()]));
}

}  // namespace

std::vector<WorkloadFile> files_of_command(std::span<const std::string> command) {
    const std::vector<std::string> programs = programs_in(command);
    std::vector<std::string> paths = programs;
    for (const std::string& program : programs) {
        add_libraries(paths, program);
    }
    std::set<std::string> seen;
    std::vector<WorkloadFile> files;
    for (const std::string& path : paths) {
        if (seen.insert(path).second) {
            files.push_back(file_at_path(path));
        }
    }
    return files;
}

std::vector<WorkloadFile> files_of_processes(std::span<const Pid> processes, Rights& rights) {
    std::set<std::pair<std::string, std::uint64_t>> seen;
    std::vector<WorkloadFile> files;
    for (const Pid pid : processes) {
        for (const CodeMapped& mapped : read_mapped_code(pid, &rights)) {
            const CodeId& code = mapped.code;
            if (code.path.starts_with('/') && seen.emplace(code.path, code.inode).second) {
                files.push_back({code.path, folder_of(living_id_of(pid)) + "/root",
                                 [code, pid, &rights] { return open_code(code, pid, &rights); }});
            }
        }
    }
    return files;
}

std::vector<WorkloadFile> files_called(const std::string& name, std::vector<WorkloadFile> files,
                                       Pid process) {
    std::erase_if(files, [&name](const WorkloadFile& file) { return !goes_by(file.path, name); });
    if (!files.empty()) {
        return files;
    }
    if (process != kNoPid && name.starts_with('/')) {
        return {file_at_path(name, folder_of(living_id_of(process)) + "/root")};
    }
    const std::string program = exists(name) ? "" : path_of_program(name);
    return {file_at_path(program.empty() ? name : program)};
}

// Devices are not compared, because a mapping on overlayfs can have that of the layer below.
bool is_used_by_others(int file, std::span<const Pid> processes, Rights& rights) {
    struct stat status{};
    if (fstat(file, &status) != 0 || !proc_matches_namespace()) {
        return true;
    }
    const std::string link = link_target_name(fmt::format("/proc/self/fd/{}", file)).value_or("");
    const std::string name = link.substr(0, link.rfind(" (deleted)"));
    const auto is_it = [&](const CodeMapped& mapped) {
        return mapped.code.inode == (status.st_ino & UINT32_MAX) &&
               mapped.code.path.ends_with(name);
    };
    return std::ranges::any_of(numbered_entries("/proc"), [&](int pid) {
        return std::ranges::count(processes, Pid{pid}) == 0 &&
               std::ranges::any_of(read_mapped_code(Pid{pid}, &rights), is_it);
    });
}

}  // namespace ringside
