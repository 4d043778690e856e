// How failure travels: an error is made where it happens, with a message that is fit for the user.
#pragma once

#include <fmt/core.h>

#include <expected>
#include <string>
#include <string_view>
#include <utility>

namespace ringside {

struct Error {
    std::string message;  // One line that names the cause and, where there is one, the fix.
    int code = 0;         // The errno behind it, or 0.
};

template <class Value = void>
using Result = std::expected<Value, Error>;

template <class... Arguments>
[[nodiscard]] std::unexpected<Error> fail(fmt::format_string<Arguments...> format,
                                          Arguments&&... arguments) {
    return std::unexpected(Error{fmt::format(format, std::forward<Arguments>(arguments)...)});
}

// The system's words for an errno.
[[nodiscard]] std::string describe_errno(int code);

// Fails with "`what`: <the system's words for `code`>".
[[nodiscard]] std::unexpected<Error> fail_system(int code, std::string_view what);

}  // namespace ringside

// Yields the value of a Result, or returns its error from the enclosing function.
#define TRY(...)                                              \
    __extension__({                                           \
        auto tried = (__VA_ARGS__);                           \
        if (!tried) {                                         \
            return std::unexpected(std::move(tried.error())); \
        }                                                     \
        *std::move(tried);                                    \
    })
