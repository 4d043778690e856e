// Taking text apart, and making other people's text safe to show. Nothing here uses the locale.
#pragma once

#include <charconv>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace ringside {

[[nodiscard]] std::string_view trim(std::string_view text);

// The non-empty pieces between separators.
[[nodiscard]] std::vector<std::string_view> split(std::string_view text, char separator);

// What comes before and after the first separator. With no separator, all comes before.
[[nodiscard]] std::pair<std::string_view, std::string_view> split_once(std::string_view text,
                                                                       char separator);

// The number that is the whole of `text`, if it is one and fits.
template <class Number>
[[nodiscard]] std::optional<Number> parse_number(std::string_view text, int base = 10) {
    Number value{};
    const char* end = std::to_address(text.end());
    const auto result = std::from_chars(std::to_address(text.begin()), end, value, base);
    if (result.ec != std::errc{} || result.ptr != end) {
        return std::nullopt;
    }
    return value;
}

// With a decimal point or a decimal comma.
[[nodiscard]] std::optional<double> parse_decimal(std::string_view text);

// Whether `word` is one of the words of `list`, which are separated by spaces.
[[nodiscard]] bool is_listed(std::string_view word, std::string_view list);

// The same as parse_number(), and also with "0x" in front.
[[nodiscard]] std::optional<std::uint64_t> parse_integer(std::string_view text);

// "a, b, c", from what `name_of` gives for each item.
template <class Items, class NameOf>
[[nodiscard]] std::string list_names(const Items& items, NameOf name_of) {
    std::string list;
    for (const auto& item : items) {
        list += list.empty() ? "" : ", ";
        list += name_of(item);
    }
    return list;
}

// How many letters must be added, dropped or replaced, whatever their case.
[[nodiscard]] std::size_t edit_distance(std::string_view word, std::string_view other);

// The candidate that the fewest edits turn `word` into.
[[nodiscard]] std::string nearest(std::string_view word,
                                  const std::vector<std::string>& candidates);

[[nodiscard]] std::string lower_case(std::string_view text);

// Of UTF-8, as the backspace key does.
void drop_last_character(std::string& text);

// "950", "12.3k", "4.5M".
[[nodiscard]] std::string format_count(double count);

// A C++ function's name without its parameters, the arguments of templates, and unnamed namespaces.
[[nodiscard]] std::string brief_function_name(std::string_view name);

// In powers of 1024: "512 KiB", "3.2 GiB".
[[nodiscard]] std::string format_bytes(double bytes);

// `text` with each byte that is not part of valid UTF-8 replaced by U+FFFD.
[[nodiscard]] std::string valid_utf8(std::string_view text);

// Valid UTF-8 on one line: what could steer a terminal is spelled out, as in "\x1b".
[[nodiscard]] std::string printable(std::string_view text);

// The terminal columns that printable text takes.
[[nodiscard]] std::size_t display_width(std::string_view text);

// Printable text cut to at most `columns`, ending in an ellipsis where it was cut.
[[nodiscard]] std::string shorten(std::string_view text, std::size_t columns);

}  // namespace ringside
