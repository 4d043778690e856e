#include "perf/records/format_bytes.h"

namespace ringside {
namespace {

void append_word(ByteBuffer& bytes, std::string_view word) {
    append(bytes, std::uint64_t{word.size()});
    append_bytes(bytes, bytes_of(word));
}

std::string take_word(ByteReader& reader) {
    return std::string{text_of(reader.take(reader.read<std::uint64_t>()))};
}

// Reads a count, and calls `take_one` that often.
void take_each(ByteReader& reader, const auto& take_one) {
    for (auto left = reader.read<std::size_t>(); left > 0 && !reader.overran(); --left) {
        take_one();
    }
}

}  // namespace

void append_format(ByteBuffer& bytes, const TracepointFormat& format) {
    append_word(bytes, format.system);
    append_word(bytes, format.name);
    append(bytes, format.id);
    append(bytes, format.fields.size());
    for (const auto& [name, field] : format.fields) {
        append_word(bytes, name);
        append(bytes, static_cast<std::uint32_t>(field.offset));
        append(bytes, static_cast<std::uint32_t>(field.size));
        append(bytes, field.storage);
    }
    append(bytes, format.flags.size());
    for (const auto& [value, name] : format.flags) {
        append(bytes, value);
        append_word(bytes, name);
    }
    append(bytes, format.symbols.size());
    for (const auto& table : format.symbols) {
        append(bytes, table.size());
        for (const auto& [value, name] : table) {
            append(bytes, value);
            append_word(bytes, name);
        }
    }
}

std::optional<TracepointFormat> take_format(ByteReader& reader) {
    TracepointFormat format{take_word(reader), take_word(reader), reader.read<std::uint64_t>()};
    take_each(reader, [&] {
        Field& field = format.fields[take_word(reader)];
        field = {reader.read<std::uint32_t>(), reader.read<std::uint32_t>(),
                 reader.read<Field::Storage>()};
        format.size = std::max(format.size, field.offset + field.size);
    });
    take_each(reader,
              [&] { format.flags.push_back({reader.read<std::uint64_t>(), take_word(reader)}); });
    take_each(reader, [&] {
        auto& table = format.symbols.emplace_back();
        take_each(reader, [&] {
            const auto value = reader.read<std::uint64_t>();
            table.emplace(value, take_word(reader));
        });
    });
    return reader.overran() ? std::nullopt : std::optional{std::move(format)};
}

}  // namespace ringside
