#include "base/error.h"

#include <system_error>

namespace ringside {

std::string describe_errno(int code) {
    return std::generic_category().message(code);
}

std::unexpected<Error> fail_system(int code, std::string_view what) {
    return std::unexpected(Error{fmt::format("{}: {}", what, describe_errno(code)), code});
}

}  // namespace ringside
