#include "sources/symbols/process_maps.h"

#include "base/system/files.h"
#include "base/text.h"
#include "sources/proc/proc_files.h"
#include "timeline/events/vdso.h"
#include "timeline/profile/pe_images.h"

namespace ringside {
namespace {

struct MapsLine {
    std::uint64_t start = 0;
    std::uint64_t end = 0;
    bool is_executable = false;
    std::uint64_t offset = 0;
    std::uint64_t inode = 0;
    std::string_view path{};
};

// start-end, permissions, offset, device, inode, and a path that may hold spaces.
MapsLine parse_maps_line(std::string_view rest) {
    const auto next_field = [&rest](char separator) {
        const auto [field, after] = split_once(rest, separator);
        rest = after;
        return field;
    };
    MapsLine line;
    line.start = parse_number<std::uint64_t>(next_field('-'), 16).value_or(0);
    line.end = parse_number<std::uint64_t>(next_field(' '), 16).value_or(0);
    line.is_executable = next_field(' ').contains('x');
    line.offset = parse_number<std::uint64_t>(next_field(' '), 16).value_or(0);
    next_field(' ');
    line.inode = parse_number<std::uint64_t>(next_field(' ')).value_or(0);
    rest = trim(rest);
    line.path = rest.substr(0, rest.rfind(" (deleted)"));
    return line;
}

CodeMapped mapping_of(Pid pid, const MapsLine& line) {
    return {pid,
            line.start,
            line.end,
            line.offset,
            {CodeKind::file, std::string{line.path},
             is_compat_vdso(line.path, line.end) ? kCompatVdso : line.inode & UINT32_MAX}};
}

std::string read_maps_text(Pid living, Rights* rights) {
    auto own = read_file(folder_of(living) + "/maps");
    if (own) {
        return std::move(*own);
    }
    return rights == nullptr ? "" : rights->read_guarded({GuardedFile::Kind::process_maps, living});
}

}  // namespace

Pid living_id_of(Pid pid) {
    const auto is_alive = [](Pid id) {
        const auto stat = read_task_stat(fmt::format("/proc/{0}/task/{0}", number(id)));
        return stat && !stat->is_zombie;
    };
    if (is_alive(pid)) {
        return pid;
    }
    for (const int tid : numbered_entries(folder_of(pid) + "/task")) {
        if (is_alive(Pid{tid})) {
            return Pid{tid};
        }
    }
    return pid;
}

std::vector<CodeMapped> read_mapped_code(Pid pid, Rights* rights) {
    const std::string maps = read_maps_text(living_id_of(pid), rights);
    std::vector<CodeMapped> mapped;
    MapsLine image;  // A PE header, stretched over all that follows it with no gap.
    for (const std::string_view text : split(maps, '\n')) {
        MapsLine line = parse_maps_line(text);
        if (is_pe_header(line.path, line.start, line.end, line.offset)) {
            image = line;
        } else if (line.start == image.end && (line.path.empty() || line.path == image.path)) {
            image.end = line.end;
            if (line.path.empty()) {
                line.offset = kImageOffset + line.start - image.start;
                line.inode = image.inode;
                line.path = image.path;
            }
        }
        if (line.is_executable && is_file_of_code(line.path)) {
            mapped.push_back(mapping_of(pid, line));
        }
    }
    return mapped;
}

std::vector<CodeMapped> read_mapped_files(Pid pid, Rights* rights) {
    const Pid living = living_id_of(pid);
    const std::string maps = read_maps_text(living, rights);
    std::vector<CodeMapped> mapped;
    for (const std::string_view text : split(maps, '\n')) {
        if (const MapsLine line = parse_maps_line(text); is_file_of_code(line.path)) {
            mapped.push_back(mapping_of(living, line));
        }
    }
    return mapped;
}

}  // namespace ringside
