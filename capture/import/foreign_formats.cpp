#include "capture/import/foreign_formats.h"

#include "base/system/isolated_work.h"

namespace ringside {

Result<std::vector<TracepointFormat>> parse_foreign_formats(std::span<const FormatText> texts) {
    IsolatedWork parsing = TRY(IsolatedWork::start([texts](const IsolatedWork::Send& send) {
        for (const FormatText& text : texts) {
            if (const auto format = parse_format(text)) {
                ByteBuffer bytes;
                append_format(bytes, *format);
                send(bytes);
            }
        }
    }));
    const std::string parsed = TRY(read_rest(parsing.take_output().get()));
    ByteReader reader{bytes_of(parsed)};
    std::vector<TracepointFormat> formats;
    while (auto format = take_format(reader)) {
        formats.push_back(std::move(*format));
    }
    return formats;
}

}  // namespace ringside
