#include "sources/binaries/debug_files.h"

#include <zlib.h>

#include "base/system/files.h"
#include "sources/binaries/elf_file.h"
#include "sources/binaries/file_window.h"

namespace ringside {
namespace {

// Empty if it is no id. It may come from a recording, and must not steer the path.
std::string build_id_as_path(const std::string& build_id) {
    if (build_id.size() < 4 ||
        build_id.find_first_not_of("0123456789abcdef") != std::string::npos) {
        return "";
    }
    return fmt::format(".build-id/{}/{}", build_id.substr(0, 2), build_id.substr(2));
}

std::uint32_t crc_of(int fd) {
    constexpr std::size_t kPiece = 64 << 10;
    FileWindow file{fd};
    uLong crc = 0;
    for (std::uint64_t offset = 0;; offset += kPiece) {
        const Bytes piece = file.at(offset, kPiece);
        if (piece.empty()) {
            return static_cast<std::uint32_t>(crc);
        }
        crc = crc32_z(crc, reinterpret_cast<const Bytef*>(piece.data()), piece.size());
    }
}

bool is_debug_file_of(int fd, const DebugFileClues& clues) {
    if (!has_symtab(fd)) {
        return false;
    }
    const std::string build_id = build_id_of(fd);
    if (!build_id.empty() && !clues.build_id.empty()) {
        return build_id == clues.build_id;
    }
    return !clues.link.empty() && crc_of(fd) == clues.link_crc;
}

// The places that gdb knows.
void add_debug_paths(std::vector<std::string>& paths, const std::string& root,
                     const DebugFileClues& clues) {
    if (const std::string by_id = build_id_as_path(clues.build_id); !by_id.empty()) {
        paths.push_back(fmt::format("{}/usr/lib/debug/{}.debug", root, by_id));
    }
    if (!clues.link.empty() && clues.path.starts_with('/')) {
        const std::string folder = clues.path.substr(0, clues.path.rfind('/'));
        paths.push_back(fmt::format("{}{}/{}", root, folder, clues.link));
        paths.push_back(fmt::format("{}{}/.debug/{}", root, folder, clues.link));
        paths.push_back(fmt::format("{}/usr/lib/debug{}/{}", root, folder, clues.link));
    }
}

}  // namespace

std::string path_in_perf_cache(const std::string& build_id) {
    const auto home = environment("HOME");
    const std::string by_id = build_id_as_path(build_id);
    return home && !by_id.empty() ? fmt::format("{}/.debug/{}", *home, by_id) : "";
}

UniqueFd open_debug_file(const DebugFileClues& clues) {
    std::vector<std::string> paths{clues.downloaded};
    add_debug_paths(paths, "", clues);
    if (!clues.root.empty()) {
        add_debug_paths(paths, clues.root, clues);
    }
    if (const std::string cached = path_in_perf_cache(clues.build_id); !cached.empty()) {
        paths.push_back(cached + "/debug");
        paths.push_back(cached + "/elf");  // It may have been copied before it was stripped.
    }
    for (const std::string& path : paths) {
        if (auto fd = open_regular_file(path); fd && is_debug_file_of(fd->get(), clues)) {
            return std::move(*fd);
        }
    }
    return {};
}

}  // namespace ringside
