// The members of a report that someone else may have written. A wrong type counts as absent.
#pragma once

#include <optional>
#include <string>

#include "report/data/document.h"

namespace ringside {

[[nodiscard]] inline const Document& field_at(const Document& object, std::string_view key) {
    static const Document absent;
    const auto found = object.find(std::string{key});
    return found == object.end() ? absent : *found;
}

[[nodiscard]] inline const Document& list_at(const Document& object, const char* key) {
    static const Document empty = Document::array();
    const Document& list = field_at(object, key);
    return list.is_array() ? list : empty;
}

// No figure of a report is negative, and none lies outside these bounds unless it is zero.
[[nodiscard]] inline std::optional<double> amount_in(const Document& value) {
    const double amount = value.is_number() ? value.get<double>() : -1;
    return amount == 0 || (amount >= 1e-9 && amount <= 1e19) ? std::optional{amount} : std::nullopt;
}

[[nodiscard]] inline std::optional<double> amount_at(const Document& object, const char* key) {
    return amount_in(field_at(object, key));
}

[[nodiscard]] inline std::optional<double> milliseconds_at(const Document& object,
                                                           const char* key_in_ns) {
    const std::optional<double> nanoseconds = amount_at(object, key_in_ns);
    return nanoseconds ? std::optional{*nanoseconds / 1e6} : std::nullopt;
}

[[nodiscard]] inline std::string text_in(const Document& value) {
    return value.is_string() ? value.get<std::string>() : "";
}

[[nodiscard]] inline std::string text_at(const Document& object, const char* key) {
    return text_in(field_at(object, key));
}

}  // namespace ringside
