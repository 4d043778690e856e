// An array with one element for each value of an enum whose last enumerator is `count`.
#pragma once

#include <array>
#include <cstddef>

namespace ringside {

template <class Enum>
inline constexpr auto kCountOf = static_cast<std::size_t>(Enum::count);

template <class Enum, class Value>
struct EnumArray {
    std::array<Value, kCountOf<Enum>> values{};

    constexpr Value& operator[](Enum key) { return values[static_cast<std::size_t>(key)]; }
    constexpr const Value& operator[](Enum key) const {
        return values[static_cast<std::size_t>(key)];
    }
    bool operator==(const EnumArray&) const = default;
};

// Every value of the enum, in order.
template <class Enum>
inline constexpr auto kEvery = [] {
    std::array<Enum, kCountOf<Enum>> keys{};
    for (std::size_t index = 0; index < keys.size(); ++index) {
        keys[index] = static_cast<Enum>(index);
    }
    return keys;
}();

}  // namespace ringside
