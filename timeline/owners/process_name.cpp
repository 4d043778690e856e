#include "timeline/owners/process_name.h"

#include "base/text.h"

namespace ringside {
namespace {

// A script that gives itself a title is better known by that than by its interpreter.
bool is_interpreter(std::string_view program) {
    const std::string_view unversioned = program.substr(0, program.find_first_of("0123456789.-"));
    return is_listed(unversioned,
                     "python pypy perl ruby php lua luajit node nodejs deno bun electron java mono "
                     "dotnet beam gjs tclsh julia R sh bash dash zsh");
}

// An exec of /proc/self/exe or of a descriptor names no program.
bool is_nameless_exec(std::string_view name) {
    return name == "exe" || parse_number<int>(name) || name.starts_with("memfd:");
}

// Runtimes and engines give these to every program of theirs.
bool is_common_title(std::string_view title) {
    return is_listed(lower_case(title), "main mainthread main-thread main_thread gamethread");
}

}  // namespace

std::string_view thread_name_for(std::string_view path) {
    constexpr std::size_t kLongestName = 15;
    return path.substr(path.find_last_of("/\\") + 1).substr(0, kLongestName);
}

bool is_loader(std::string_view program) {
    return is_listed(split_once(program, '-').first, "wine wine32 wine64") ||
           program.starts_with("ld-linux");
}

void ProcessName::exec(std::string_view name) {
    const bool is_nameless = is_nameless_exec(name);
    find(name, is_nameless ? std::string{program_} : std::string{name}, is_nameless);
    is_only_forked_ = false;
    awaits_mapping_ = false;
}

void ProcessName::rename(std::string_view name) {
    if (name == told_) {
        return;
    }
    told_ = name;
    if (is_loader(program_)) {
        program_ = name;
        goes_by_title_ = false;
    } else if (is_only_forked_) {
        goes_by_title_ = true;  // A worker says what its job is.
    }
}

void ProcessName::find(std::string_view name, std::string_view program, bool goes_by_title) {
    told_ = name;
    program_ = program;
    goes_by_title_ = goes_by_title || is_interpreter(program);
    awaits_mapping_ = program.empty() && goes_by_title;
}

ProcessName ProcessName::forked(std::string_view name) const {
    ProcessName child = *this;
    child.told_ = name;
    child.is_only_forked_ = true;
    child.awaits_mapping_ = false;
    return child;
}

bool ProcessName::take_first_mapping(std::string_view path) {
    if (!awaits_mapping_ || !path.starts_with('/')) {
        return false;
    }
    awaits_mapping_ = false;
    const std::string_view file = thread_name_for(path);
    if (path.contains(".so") || path.ends_with(".dll") || is_loader(file)) {
        return false;
    }
    program_ = file;
    return true;
}

ProcessName::Choice ProcessName::choose(std::string_view thread_name) const {
    if (program_.empty() || thread_name == program_ || thread_name != told_) {
        return {thread_name};
    }
    if (goes_by_title_ && !is_common_title(thread_name)) {
        return {thread_name, program_};
    }
    return {program_};
}

}  // namespace ringside
