#include "capture/anonymise/stand_ins.h"

#include <fmt/core.h>

#include <array>
#include <optional>

#include "base/text.h"
#include "timeline/events/domain_events.h"
#include "timeline/events/vdso.h"
#include "timeline/owners/cgroup_owner.h"
#include "timeline/owners/process_name.h"
#include "timeline/profile/pe_images.h"
#include "timeline/store/domains.h"

namespace ringside {
namespace {

std::string_view without_folders(std::string_view path) {
    return path.substr(path.rfind('/') + 1);
}

bool is_digits(std::string_view text) {
    return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// The rules by which a process gets its name are asked, so that none is repeated here.
ProcessName after_exec_of(std::string_view name) {
    ProcessName naming;
    naming.exec(name);
    return naming;
}

// Every machine has these, or every program of some engine.
bool is_everyones_name(std::string_view name) {
    constexpr std::size_t kLongestDescriptor = 4;
    ProcessName titled;
    titled.find(name, "?", true);
    return is_listed(name, "ringside exe Domain-0 <idle> swapper") ||
           (name.starts_with("swapper/") && is_digits(split_once(name, '/').second)) ||
           (is_digits(name) && name.size() <= kLongestDescriptor) ||
           titled.choose(name).name != name;
}

std::string_view unit_suffix_of(std::string_view name) {
    for (const std::string_view suffix : {".service", ".scope", ".slice"}) {
        if (name.ends_with(suffix)) {
            return suffix;
        }
    }
    return "";
}

bool is_same_owner(const std::optional<CgroupOwner>& one, const std::optional<CgroupOwner>& other) {
    return one && other && one->kind == other->kind && one->key == other->key;
}

}  // namespace

// A domain may be named after any of these, and an option does not say which it means.
TextKind StandIns::table_for(TextKind kind) {
    const bool is_name = kind == TextKind::container || kind == TextKind::guest;
    return is_name ? TextKind::thread : kind;
}

void StandIns::hear(TextKind kind, std::string_view text) {
    if (kind != TextKind::hardware && !made_[kind].contains(text)) {
        logins_.learn_from(text);
        made_[kind].emplace(text, make(kind, text));
    }
}

void StandIns::keep(TextKind kind, std::string_view text) {
    if (Texts& kept = kept_[table_for(kind)]; !kept.contains(text)) {
        kept.emplace(text);
    }
}

bool StandIns::is_kept(TextKind kind, std::string_view text) const {
    return kept_[table_for(kind)].contains(text);
}

bool StandIns::has_heard_name(std::string_view name) const {
    return numbered_[TextKind::thread].contains(name);
}

// What was made while it was not yet known what stays has served only to give out the numbers.
void StandIns::end_survey() {
    made_ = {};
    for (const std::string& path : kept_[TextKind::code]) {
        kept_code_files_.emplace(without_folders(path));
    }
}

std::string_view StandIns::of(TextKind kind, std::string_view text) {
    if (kind == TextKind::hardware) {
        return text;
    }
    auto made = made_[kind].find(text);
    if (made == made_[kind].end()) {
        logins_.learn_from(text);
        made = made_[kind].emplace(text, make(kind, text)).first;
    }
    return made->second;
}

std::string StandIns::of_typed_domain(std::string_view word) {
    const bool may_name_one =
        has_heard_name(word) || word.find_first_of(":/(") != std::string_view::npos;
    return std::string{may_name_one ? of(TextKind::domain, word) : word};
}

const std::string& StandIns::numbered(TextKind kind, std::string_view word, std::string_view text) {
    auto found = numbered_[kind].find(text);
    if (found == numbered_[kind].end()) {
        const int serial = ++serials_[std::string{word}];
        found = numbered_[kind].emplace(text, fmt::format("{}-{}", word, serial)).first;
    }
    return found->second;
}

std::string StandIns::make(TextKind kind, std::string_view text) {
    if (text.empty()) {
        return "";
    }
    switch (kind) {
        case TextKind::hardware:
            return std::string{text};
        case TextKind::advice:
        case TextKind::command:
            return logins_.remove_from(text);
        case TextKind::thread:
            return for_name("task", text);
        case TextKind::container:
            return for_name("container", text);
        case TextKind::guest:
            return for_name("vm", text);
        case TextKind::cgroup:
            return for_cgroup(text);
        case TextKind::domain:
            return for_domain(text);
        case TextKind::code:
            return for_code(text);
        case TextKind::build_id:
            return for_build_id(text);
        case TextKind::function:
            return for_function(text);
        case TextKind::file:
            return for_plain(kind, "file", text);
        case TextKind::label:
            return for_plain(kind, "label", text);
        case TextKind::fence_line:
            return for_fence_line(text);
        case TextKind::count:
            break;
    }
    return "";
}

std::string StandIns::for_plain(TextKind kind, std::string_view word, std::string_view text) {
    const std::string& stand_in = numbered(kind, word, text);
    return is_kept(kind, text) ? logins_.remove_from(text) : stand_in;
}

// Where a name's form decides how processes are grouped, its stand-in has that form too.
std::string StandIns::for_name(std::string_view word, std::string_view name) {
    std::string stand_in = numbered(TextKind::thread, word, name);
    const bool holds_login = logins_.remove_from(name) != name;
    if (is_everyones_name(name) || (is_kept(TextKind::thread, name) && !holds_login)) {
        return std::string{name};
    }
    const ProcessName naming = after_exec_of(name);
    const std::string serial = stand_in.substr(stand_in.rfind('-') + 1);
    if (is_loader(name)) {
        stand_in = (name.starts_with("wine") ? "wine-" : "ld-linux-") + serial;
    } else if (naming.program().empty()) {
        stand_in = "memfd:" + stand_in.substr(0, 1) + serial;
    } else if (naming.goes_by_title() && titled_.contains(name)) {
        stand_in = fmt::format("{}-{}", name.substr(0, name.find_first_of("0123456789.-")), serial);
    }
    while (is_kept(TextKind::thread, stand_in)) {
        stand_in += '_';
    }
    return stand_in.append(unit_suffix_of(name));
}

// The part that makes a container or a guest becomes one that libvirt might have made for it.
std::string StandIns::for_cgroup(std::string_view path) {
    std::string walked;
    std::string made;
    std::optional<CgroupOwner> outer;
    for (const std::string_view part : split(path, '/')) {
        walked.append("/").append(part);
        const std::optional<CgroupOwner> owner = owner_of_cgroup(walked);
        if (owner && !is_same_owner(owner, outer)) {
            const bool is_guest = owner->kind == DomainKind::vm;
            made += fmt::format("/machine-{}{}-{}.scope", is_guest ? "qemu" : "lxc",
                                numbered(TextKind::cgroup, "", part),
                                for_name(is_guest ? "vm" : "container", owner->key));
        } else {
            const std::string name = name_of_cgroup(fmt::format("/{}", part));
            const std::string stand_in = for_name("cgroup", name);
            made.append("/").append(stand_in == name ? std::string{part} : stand_in);
        }
        outer = owner;
    }
    return made.empty() ? "/" : made;
}

// An id such as process:NAME, NAME:PID or cgroup:/PATH, or a name such as TITLE (PROGRAM).
std::string StandIns::for_domain(std::string_view word) {
    if (is_listed(word, "all kernel other workload")) {
        return std::string{word};
    }
    std::string made;
    for (const std::string_view kind : kDomainKindNames.values) {
        if (made.empty() && !has_heard_name(word) && word.starts_with(fmt::format("{}:", kind))) {
            made = word.substr(0, kind.size() + 1);
            word.remove_prefix(made.size());
        }
    }
    const std::size_t colon = word.rfind(':');
    const std::size_t bracket = word.rfind(" (");
    if (has_heard_name(word)) {
        return made + for_name("task", word);
    }
    if (colon != std::string_view::npos && is_digits(word.substr(colon + 1))) {
        return made + for_name("task", word.substr(0, colon)).append(word.substr(colon));
    }
    if (bracket != std::string_view::npos && word.ends_with(')')) {
        const std::string_view inside = word.substr(bracket + 2, word.size() - bracket - 3);
        return fmt::format("{}{} ({})", made, for_name("task", word.substr(0, bracket)),
                           is_digits(inside) ? std::string{inside} : for_name("task", inside));
    }
    if (word.contains('/')) {
        return made + for_cgroup(word).substr(word.starts_with('/') ? 0 : 1);
    }
    return made + for_name("task", word);
}

// The name without its folders. A program's is that of its thread, since perf's files say by the
// first mapping what a process runs.
std::string StandIns::for_code_file(std::string_view name) {
    const std::string& stand_in = numbered(TextKind::code, "code", name);
    if (kept_code_files_.contains(name)) {
        return logins_.remove_from(name);
    }
    if (name.contains(".so")) {
        return stand_in + ".so";
    }
    if (is_pe_header(name, 0, 0, 0)) {
        return stand_in + (name.ends_with(".dll") ? ".dll" : ".exe");
    }
    const std::string_view as_thread = thread_name_for(name);
    return has_heard_name(as_thread) ? for_name("task", as_thread) : stand_in;
}

std::string StandIns::for_code(std::string_view path) {
    if (path == kVdsoPath || is_digits(path)) {  // A process's own memory goes by its pid.
        return std::string{path};
    }
    const std::string& folder = numbered(TextKind::code, "folder", path);
    const std::string name = for_code_file(without_folders(path));
    return is_kept(TextKind::code, path) ? logins_.remove_from(path)
                                         : fmt::format("/{}/{}", folder, name);
}

std::string StandIns::for_build_id(std::string_view id) {
    const std::string& stand_in = numbered(TextKind::build_id, "build", id);
    return is_kept(TextKind::build_id, id)
               ? std::string{id}
               : fmt::format("{:0>40}", split_once(stand_in, '-').second);
}

// Code with no symbol is called "[FILE]" or "FILE+0x10", and the model knows it by that.
std::string StandIns::for_function(std::string_view name) {
    const std::string& stand_in = numbered(TextKind::function, "function", name);
    if (is_kept(TextKind::function, name)) {
        // A login may be any word, such as `max`, so only a script's path is searched for one.
        return name.contains('/') || name.starts_with('[') || name.contains("+0x")
                   ? logins_.remove_from(name)
                   : std::string{name};
    }
    if (name == kVdsoPath) {
        return std::string{name};
    }
    if (name.size() > 2 && name.starts_with('[') && name.ends_with(']')) {
        return fmt::format("[{}]", for_code_file(name.substr(1, name.size() - 2)));
    }
    const std::size_t plus = name.rfind("+0x");
    if (plus != std::string_view::npos && parse_integer(name.substr(plus + 1))) {
        return for_code_file(name.substr(0, plus)).append(name.substr(plus));
    }
    return stand_in + (name.ends_with("@plt") ? "@plt" : "");
}

// It is a ring's name, a process's, or a process's with its pid in square brackets.
std::string StandIns::for_fence_line(std::string_view line) {
    const std::size_t bracket = line.rfind('[');
    if (bracket != std::string_view::npos && bracket > 0) {
        return for_name("task", line.substr(0, bracket)).append(line.substr(bracket));
    }
    return has_heard_name(line) ? for_name("task", line) : std::string{line};
}

}  // namespace ringside
