#include "overlay/actions/key_names.h"

#include <xkbcommon/xkbcommon.h>

#include <array>

namespace ringside {

KeySymbol key_called(const std::string& name) {
    return xkb_keysym_from_name(name.c_str(), XKB_KEYSYM_CASE_INSENSITIVE);
}

std::string name_of_key(KeySymbol key) {
    std::array<char, 64> name{};
    xkb_keysym_get_name(xkb_keysym_to_upper(key), name.data(), name.size());
    return name.data();
}

}  // namespace ringside
