#include "timeline/profile/stack_table.h"

#include <fmt/core.h>

namespace ringside {

std::string stand_in_for(const std::string& path) {
    return path.starts_with('[') ? path : fmt::format("[{}]", path.substr(path.rfind('/') + 1));
}

bool StackTable::is_named(const Stack& stack) const {
    const auto& functions = codes[stack.code].functions;
    return !is_real_code(stack.code) || range_at(functions, stack.place) != functions.end();
}

std::string StackTable::name_of(const Stack& stack) const {
    constexpr auto kStandIns =
        names_of<CodeKind>({"", kUnmapped, "[kernel]", "[guest kernel]", "[guest user]"});
    const Code& code = codes[stack.code];
    if (const auto function = range_at(code.functions, stack.place);
        function != code.functions.end() && !function->second.name.empty()) {
        return function->second.name;
    }
    return code.id.kind == CodeKind::file ? stand_in_for(code.id.path)
                                          : std::string{kStandIns[code.id.kind]};
}

}  // namespace ringside
