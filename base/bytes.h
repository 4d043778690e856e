// Reading and writing binary data in this machine's byte order, at any alignment.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <string_view>
#include <type_traits>
#include <vector>

namespace ringside {

using Bytes = std::span<const std::byte>;
using ByteBuffer = std::vector<std::byte>;

[[nodiscard]] inline Bytes bytes_of(std::string_view text) {
    return std::as_bytes(std::span{text});
}

[[nodiscard]] inline std::string_view text_of(Bytes bytes) {
    return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

// The text up to the first NUL, or all of it.
[[nodiscard]] inline std::string_view c_string_in(Bytes bytes) {
    const std::string_view text = text_of(bytes);
    return text.substr(0, text.find('\0'));
}

// The caller has checked that the value lies inside `bytes`.
template <class Value>
    requires std::is_trivially_copyable_v<Value>
[[nodiscard]] Value load(Bytes bytes, std::size_t offset = 0) {
    Value value;
    std::memcpy(&value, bytes.data() + offset, sizeof value);
    return value;
}

inline void append_bytes(ByteBuffer& buffer, Bytes bytes) {
    buffer.insert(buffer.end(), bytes.begin(), bytes.end());
}

template <class Value>
    requires std::is_trivially_copyable_v<Value>
void append(ByteBuffer& buffer, const Value& value) {
    const std::size_t offset = buffer.size();
    buffer.resize(offset + sizeof value);
    std::memcpy(buffer.data() + offset, &value, sizeof value);
}

// Walks through bytes that cannot be trusted. Reading past the end gives zeros and empty spans,
// and is remembered, so that a parser can read a whole structure and check once.
class ByteReader {
public:
    explicit ByteReader(Bytes bytes) : rest_(bytes) {}

    Bytes take(std::uint64_t size) {
        if (size > rest_.size()) {
            overran_ = true;
            rest_ = {};
            return {};
        }
        const Bytes taken = rest_.first(size);
        rest_ = rest_.subspan(size);
        return taken;
    }

    template <class Value>
    Value read() {
        const Bytes bytes = take(sizeof(Value));
        return bytes.size() == sizeof(Value) ? load<Value>(bytes) : Value{};
    }

    std::string_view read_c_string() {
        const std::string_view text = c_string_in(rest_);
        take(text.size() + 1);
        return text;
    }

    [[nodiscard]] Bytes rest() const { return rest_; }
    [[nodiscard]] bool overran() const { return overran_; }

private:
    Bytes rest_;
    bool overran_ = false;
};

}  // namespace ringside
