#include "base/text.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <numeric>

namespace ringside {
namespace {

struct Character {
    char32_t code;
    std::string_view bytes;
};

constexpr Character kReplacement{0xFFFD, "\xEF\xBF\xBD"};

struct CodeRange {
    char32_t first;
    char32_t last;
};

// C0 and C1 controls, line separators, and the marks that reverse the direction of text.
constexpr std::array<CodeRange, 4> kSteering{
    {{0x00, 0x1F}, {0x7F, 0x9F}, {0x2028, 0x202E}, {0x2066, 0x2069}}};

// The main blocks of East Asian scripts and of emoji.
constexpr std::array<CodeRange, 7> kDoubleWidth{{{0x1100, 0x115F},
                                                 {0x2E80, 0xA4CF},
                                                 {0xAC00, 0xD7A3},
                                                 {0xF900, 0xFAFF},
                                                 {0xFF01, 0xFF60},
                                                 {0x1F300, 0x1FAFF},
                                                 {0x20000, 0x3FFFD}}};

bool is_among(char32_t code, const auto& ranges) {
    return std::ranges::any_of(
        ranges, [code](CodeRange range) { return code >= range.first && code <= range.last; });
}

std::optional<Character> decode_first(std::string_view text) {
    const auto lead = static_cast<unsigned char>(text.front());
    const auto length = static_cast<std::size_t>(std::countl_one(lead));
    if (length == 0) {
        return Character{lead, text.substr(0, 1)};
    }
    if (length == 1 || length > 4 || length > text.size()) {
        return std::nullopt;
    }
    char32_t code = lead & (0x7FU >> length);
    for (const char byte : text.substr(1, length - 1)) {
        if (std::countl_one(static_cast<unsigned char>(byte)) != 1) {
            return std::nullopt;
        }
        code = (code << 6U) | (static_cast<unsigned char>(byte) & 0x3FU);
    }
    constexpr std::array<char32_t, 5> kSmallest{0, 0, 0x80, 0x800, 0x10000};
    if (code < kSmallest.at(length) || code > 0x10FFFF || (code >= 0xD800 && code <= 0xDFFF)) {
        return std::nullopt;
    }
    return Character{code, text.substr(0, length)};
}

Character take_character(std::string_view& text) {
    const auto character = decode_first(text);
    text.remove_prefix(character ? character->bytes.size() : 1);
    return character.value_or(kReplacement);
}

std::size_t width_of(Character character) {
    return is_among(character.code, kDoubleWidth) ? 2 : 1;
}

bool is_plain(std::string_view text) {
    return std::ranges::all_of(text, [](char byte) { return byte >= ' ' && byte <= '~'; });
}

}  // namespace

std::string_view trim(std::string_view text) {
    constexpr std::string_view kBlanks = " \t\r\n";
    text.remove_prefix(std::min(text.find_first_not_of(kBlanks), text.size()));
    return text.substr(0, text.find_last_not_of(kBlanks) + 1);
}

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> pieces;
    while (!text.empty()) {
        const auto [piece, rest] = split_once(text, separator);
        if (!piece.empty()) {
            pieces.push_back(piece);
        }
        text = rest;
    }
    return pieces;
}

std::pair<std::string_view, std::string_view> split_once(std::string_view text, char separator) {
    const std::size_t position = text.find(separator);
    if (position == std::string_view::npos) {
        return {text, {}};
    }
    return {text.substr(0, position), text.substr(position + 1)};
}

bool is_listed(std::string_view word, std::string_view list) {
    while (!list.empty() && !word.empty()) {
        const auto [first, rest] = split_once(list, ' ');
        if (first == word) {
            return true;
        }
        list = rest;
    }
    return false;
}

std::optional<std::uint64_t> parse_integer(std::string_view text) {
    return text.starts_with("0x") ? parse_number<std::uint64_t>(text.substr(2), 16)
                                  : parse_number<std::uint64_t>(text);
}

std::optional<double> parse_decimal(std::string_view text) {
    std::string digits{trim(text)};
    std::ranges::replace(digits, ',', '.');
    double value = 0;
    const auto result = std::from_chars(digits.data(), digits.data() + digits.size(), value,
                                        std::chars_format::fixed);
    const bool is_whole = result.ec == std::errc{} && result.ptr == digits.data() + digits.size();
    return is_whole && std::isfinite(value) ? std::optional{value} : std::nullopt;
}

void drop_last_character(std::string& text) {
    while (!text.empty() && (static_cast<unsigned char>(text.back()) & 0xC0U) == 0x80) {
        text.pop_back();
    }
    text.resize(text.empty() ? 0 : text.size() - 1);
}

std::string lower_case(std::string_view text) {
    std::string lower{text};
    for (char& letter : lower) {
        letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
    }
    return lower;
}

std::size_t edit_distance(std::string_view word, std::string_view other) {
    const std::string typed = lower_case(word.substr(0, 100));
    std::vector<std::size_t> row(typed.size() + 1);
    std::ranges::generate(row, [edits = std::size_t{0}]() mutable { return edits++; });
    for (const char letter : lower_case(other)) {
        std::size_t diagonal = row[0]++;
        for (std::size_t column = 1; column < row.size(); ++column) {
            const std::size_t replaced = diagonal + (typed[column - 1] == letter ? 0 : 1);
            diagonal = std::exchange(row[column],
                                     std::min({replaced, row[column] + 1, row[column - 1] + 1}));
        }
    }
    return row.back();
}

std::string nearest(std::string_view word, const std::vector<std::string>& candidates) {
    const auto edits_to = [word](const std::string& candidate) {
        return edit_distance(word, candidate);
    };
    return candidates.empty() ? "" : std::ranges::min(candidates, {}, edits_to);
}

std::string brief_function_name(std::string_view name) {
    constexpr std::string_view kUnnamed = "(anonymous namespace)::";
    if (!name.contains('(') || name.contains("operator") || name.starts_with('[')) {
        return std::string{name};
    }
    std::string brief;
    for (int depth = 0;
         !name.empty() && (depth > 0 || name.front() != '(' || name.starts_with(kUnnamed));) {
        const bool is_unnamed = name.starts_with(kUnnamed);
        depth += name.front() == '<' ? 1 : 0;
        brief += depth == 0 && !is_unnamed ? name.substr(0, 1) : "";
        depth -= name.front() == '>' && depth > 0 ? 1 : 0;
        name.remove_prefix(is_unnamed ? kUnnamed.size() : 1);
    }
    return brief;
}

std::string format_count(double count) {
    for (const char* suffix : {"", "k", "M", "G"}) {
        if (count < 999.5) {
            return fmt::format("{:.{}f}{}", count, *suffix != '\0' && count < 99.95 ? 1 : 0,
                               suffix);
        }
        count /= 1000;
    }
    return fmt::format("{:.1f}T", count);
}

std::string format_bytes(double bytes) {
    constexpr std::array kUnits{"B", "KiB", "MiB", "GiB", "TiB"};
    std::size_t unit = 0;
    for (; bytes >= 1000 && unit + 1 < kUnits.size(); ++unit) {
        bytes /= 1024;
    }
    return fmt::format("{:.{}f} {}", bytes, unit > 0 && bytes < 100 ? 1 : 0, kUnits.at(unit));
}

std::string valid_utf8(std::string_view text) {
    if (is_plain(text)) {
        return std::string{text};
    }
    std::string result;
    while (!text.empty()) {
        result += take_character(text).bytes;
    }
    return result;
}

std::string printable(std::string_view text) {
    if (is_plain(text)) {
        return std::string{text};
    }
    std::string result;
    while (!text.empty()) {
        const Character character = take_character(text);
        const auto code = static_cast<unsigned>(character.code);
        if (!is_among(character.code, kSteering)) {
            result += character.bytes;
        } else if (code <= 0xFF) {
            result += fmt::format("\\x{:02x}", code);
        } else {
            result += fmt::format("\\u{:04x}", code);
        }
    }
    return result;
}

std::size_t display_width(std::string_view text) {
    if (is_plain(text)) {
        return text.size();
    }
    std::size_t width = 0;
    while (!text.empty()) {
        width += width_of(take_character(text));
    }
    return width;
}

std::string shorten(std::string_view text, std::size_t columns) {
    if (display_width(text) <= columns) {
        return std::string{text};
    }
    std::string result;
    for (std::size_t width = 0; !text.empty();) {
        const Character character = take_character(text);
        width += width_of(character);
        if (width >= columns) {
            break;
        }
        result += character.bytes;
    }
    return result + "…";
}

}  // namespace ringside
