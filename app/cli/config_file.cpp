#include "app/cli/config_file.h"

#include <ini.h>

#include <algorithm>
#include <cstring>
#include <filesystem>

#include "base/system/files.h"
#include "base/system/output_file.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr std::size_t kLargestConfig = 1 << 20;

// Each keeps its ending, which may be LF, CRLF or CR.
std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
        end += text.substr(end).starts_with("\r\n") ? 2U : 1U;
        lines.push_back(text.substr(0, end));
        text.remove_prefix(end);
    }
    return lines;
}

// What word processors and web pages make of blanks and quotes, and a byte order mark.
std::string plain_line(std::string_view line) {
    constexpr auto kReplacements =
        std::to_array<std::pair<std::string_view, std::string_view>>({{"\uFEFF", ""},
                                                                      {"\u200B", ""},
                                                                      {"\u00A0", " "},
                                                                      {"\u201C", "\""},
                                                                      {"\u201D", "\""},
                                                                      {"\u2018", "'"},
                                                                      {"\u2019", "'"}});
    std::string plain{line};
    for (const auto& [from, to] : kReplacements) {
        for (std::size_t at = 0; (at = plain.find(from, at)) != std::string::npos;) {
            plain.replace(at, from.size(), to);
        }
    }
    return std::string{trim(plain)};
}

std::string value_in(std::string_view text) {
    text = trim(text);
    if (text.starts_with('"') || text.starts_with('\'')) {
        const std::size_t end = text.find(text.front(), 1);
        if (const std::string_view rest =
                end == std::string_view::npos ? "?" : trim(text.substr(end + 1));
            rest.empty() || rest.find_first_of("#;") == 0) {
            return std::string{text.substr(1, end - 1)};
        }
    }
    for (std::size_t at = 0; (at = text.find_first_of("#;", at)) != std::string_view::npos; ++at) {
        if (at == 0 || trim(text.substr(at - 1, 1)).empty()) {
            return std::string{trim(text.substr(0, at))};
        }
    }
    return std::string{text};
}

// inih limits the length of a line, so it is given each one only up to where the value starts.
struct IniSource {
    std::vector<std::string_view> lines;
    std::size_t next = 0;
    std::string value{};
    std::vector<ConfigEntry> entries{};
    bool has_rest = false;
    std::vector<std::size_t> numbers{};  // Of each line that inih has been given.

    static char* read_line(char* buffer, int size, void* self) {
        IniSource& source = *static_cast<IniSource*>(self);
        if (source.next == source.lines.size() && !source.has_rest) {
            return nullptr;
        }
        // A key may follow its section's name on the same line.
        const bool goes_on = std::exchange(source.has_rest, false);
        const std::string line =
            goes_on ? std::string{trim(source.value)} : plain_line(source.lines[source.next++]);
        const std::size_t head =
            std::min(line.find_first_of(line.starts_with('[') ? "]" : "=:"), line.size() - 1) + 1;
        source.value = line.substr(head);
        source.has_rest = line.starts_with('[') && !value_in(source.value).empty();
        source.numbers.push_back(source.next);
        buffer[line.copy(buffer, std::min(head, static_cast<std::size_t>(size) - 2))] = '\0';
        return buffer;
    }

    static int take(void* self, const char* section, const char* key, const char* /*value*/) {
        IniSource& source = *static_cast<IniSource*>(self);
        std::string name = lower_case(key);
        std::ranges::replace_if(
            name, [](char letter) { return letter == '-' || letter == ' '; }, '_');
        source.entries.push_back({std::string{trim(section)}, name, value_in(source.value),
                                  static_cast<int>(source.next)});
        return 1;
    }
};

}  // namespace

std::string default_config_path() {
    const auto folder = environment("XDG_CONFIG_HOME");
    return (folder && folder->starts_with('/') ? *folder
                                               : environment("HOME").value_or("") + "/.config") +
           "/ringside/ringside.conf";
}

bool is_special_file(const std::string& path) {
    std::error_code ignored;
    return std::filesystem::is_other(path, ignored) &&
           std::filesystem::canonical(path, ignored) != "/dev/null";
}

bool looks_like_mangohud_config(std::string_view text, const std::string& path) {
    constexpr std::string_view kItsKeys =
        "fps fps_limit frametime frame_timing gpu_stats gpu_temp cpu_stats cpu_temp ram vram "
        "toggle_hud toggle_logging background_alpha legacy_layout no_display output_folder";
    const auto is_its_line = [&](std::string_view line) {
        return is_listed(trim(split_once(plain_line(line), '=').first), kItsKeys);
    };
    const auto count = std::ranges::count_if(lines_of(text), is_its_line);
    return count >= 2 || (!text.contains('[') && lower_case(path).contains("mangohud"));
}

Result<std::string> read_config_text(const std::string& path, bool may_be_special) {
    if (!may_be_special && is_special_file(path)) {
        return fail("{} is a FIFO or a device, and no configuration file; remove it", path);
    }
    std::error_code error;
    if (const std::uintmax_t size = std::filesystem::file_size(path, error);
        !error && size > kLargestConfig) {
        return fail("{} is over {}, so it is hardly a configuration file", path,
                    format_bytes(kLargestConfig));
    }
    // After `su` or `setpriv`, HOME can be another user's, where nothing can be looked for.
    const bool is_absent = error == std::errc::no_such_file_or_directory ||
                           error == std::errc::not_a_directory ||
                           error == std::errc::permission_denied;
    return is_absent ? "" : read_file(path);
}

Result<std::vector<ConfigEntry>> parse_config(std::string_view text, const std::string& name) {
    if (text.contains('\0')) {
        return fail("{}: it is UTF-16 or not text; save it as UTF-8", name);
    }
    IniSource source{lines_of(text)};
    if (const int line = ini_parse_stream(IniSource::read_line, &source, IniSource::take, &source);
        line != 0) {
        return fail("{}:{}: this is neither `[section]` nor `key = value`", name,
                    source.numbers.at(static_cast<std::size_t>(std::max(line, 1) - 1)));
    }
    return source.entries;
}

Result<> save_config_key(const std::string& path, const std::string& section,
                         const std::string& key, const std::string& value) {
    const std::string text = TRY(read_config_text(path));
    const std::string ending = text.contains("\r\n") ? "\r\n" : "\n";
    const bool needs_quotes = value.find_first_of("#;") != std::string::npos;
    const std::string setting =
        fmt::format(fmt::runtime(needs_quotes ? "{} = \"{}\"{}" : "{} = {}{}"), key, value, ending);
    int found = 0;
    for (const ConfigEntry& entry : TRY(parse_config(text, path))) {
        found = lower_case(entry.section) == section && entry.key == key ? entry.line : found;
    }

    std::string changed;
    for (int number = 0; const std::string_view line : lines_of(text)) {
        changed += ++number == found ? setting : line;
    }
    if (found == 0) {
        changed += fmt::format("{}[{}]{}{}", text.empty() ? "" : ending, section, ending, setting);
    }
    std::error_code ignored;
    std::filesystem::create_directories(std::filesystem::path{path}.parent_path(), ignored);
    return save_replacing(path, bytes_of(changed), Readers::anyone);
}

}  // namespace ringside
