#include "capture/import/trace_text.h"

#define ZLIB_CONST
#include <zlib.h>

#include <array>

#include "base/text.h"
#include "capture/ftrace/ftrace_line.h"

namespace ringside {
namespace {

constexpr std::string_view kBanner = "TRACE:";
constexpr std::string_view kTextByteOrderMark = "\xEF\xBB\xBF";
constexpr char kZlibStart = 0x78;

// What atrace says as it works, and adb as it starts.
bool comes_before_banner(std::string_view words) {
    return words.empty() || words == "done" || words.starts_with("capturing trace...") ||
           words.starts_with("* daemon ");
}

bool starts_web_page(std::string_view line) {
    const std::string start = lower_case(line.substr(0, 16));
    return start.starts_with("<!doctype html") || start.starts_with("<html") ||
           start.starts_with("<!--");
}

}  // namespace

struct TraceText::Inflater {
    Inflater() { inflateInit(&stream); }
    Inflater(const Inflater&) = delete;
    Inflater& operator=(const Inflater&) = delete;
    ~Inflater() { inflateEnd(&stream); }

    z_stream stream{};
    bool has_ended = false;
};

TraceText::TraceText(TakeLine take) : take_(std::move(take)) {}

TraceText::~TraceText() = default;

bool TraceText::has_banner(std::string_view start) {
    return start.substr(0, std::min<std::size_t>(start.find('\0'), 256)).contains(kBanner);
}

// A page has other blocks too, such as a list of processes and JSON.
Result<> TraceText::take_from_page(std::string_view line) {
    if (place_ == Place::page) {
        const std::string_view tag = trim(line).substr(0, trim(line).find('>'));
        if (!tag.starts_with("<script") || !tag.contains("trace-data") || !line.contains('>')) {
            return {};
        }
        place_ = Place::block_start;
        line = split_once(line, '>').second;
    }
    // A marker's text may hold the closing tag too, but then an event has not ended with it.
    const bool is_last =
        trim(line).starts_with("</script>") ||
        (trim(line).ends_with("</script>") && !line.contains("tracing_mark_write"));
    line = is_last ? line.substr(0, line.rfind("</script>")) : line;
    if (place_ == Place::block_start && !trim(line).empty()) {
        place_ =
            line.starts_with("# tracer") || parse_ftrace_line(line) ? Place::block : Place::page;
    }
    const bool is_trace = place_ == Place::block;
    place_ = is_last ? Place::page : place_;
    return is_trace ? take_(line) : Result<>{};
}

// `rest` is the part of the line that has not been kept yet.
Result<> TraceText::end_line(std::string_view rest) {
    const std::string kept = std::exchange(line_, {});
    const std::string joined = kept.empty() ? "" : kept + std::string{rest};
    std::string_view line = (kept.empty() ? rest : joined).substr(0, kLineLimit);
    if (++line_number_ == 1 && line.starts_with(kTextByteOrderMark)) {
        line.remove_prefix(kTextByteOrderMark.size());
    }
    if (!has_content_) {
        const std::string_view words = trim(line);
        follows_banner_ = words.ends_with(kBanner);
        if (follows_banner_ || comes_before_banner(words)) {
            return {};
        }
        has_content_ = true;
        place_ = starts_web_page(words) ? Place::page : Place::text;
    }
    return place_ == Place::text ? take_(line) : take_from_page(line);
}

// Returns what follows the banner, if that is compressed.
Result<std::string_view> TraceText::cut_lines(std::string_view text) {
    while (!text.empty()) {
        if (std::exchange(follows_banner_, false) && !inflater_ && text.front() == kZlibStart) {
            return text;
        }
        // A carriage return ends lines only if the first has no line feed after it.
        if (!line_end_ && line_.ends_with('\r') && text.front() != '\r' && text.front() != '\n') {
            line_end_ = '\r';
            TRY(end_line(""));
            continue;
        }
        const std::size_t end = line_end_ == '\n' ? text.find('\n') : text.find_first_of("\r\n");
        if (end == std::string_view::npos || (!line_end_ && text[end] == '\r')) {
            const std::string_view part = text.substr(0, std::min(end, text.size() - 1) + 1);
            line_ += part.substr(0, kLineLimit - line_.size());
            text.remove_prefix(part.size());
            continue;
        }
        line_end_ = line_end_.value_or('\n');
        TRY(end_line(text.substr(0, end)));
        text.remove_prefix(end + 1);
    }
    return text;
}

Result<> TraceText::inflate(Bytes bytes) {
    z_stream& stream = inflater_->stream;
    stream.next_in = reinterpret_cast<const Bytef*>(bytes.data());
    stream.avail_in = static_cast<uInt>(bytes.size());
    std::array<char, 1 << 16> piece{};
    for (bool more = true; more && !inflater_->has_ended;) {
        stream.next_out = reinterpret_cast<Bytef*>(piece.data());
        stream.avail_out = piece.size();
        const int status = ::inflate(&stream, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR) {
            return fail(
                "it is compressed atrace output, and damaged; fetch it with `adb exec-out` or `adb "
                "pull`, which change no bytes");
        }
        inflater_->has_ended = status == Z_STREAM_END;
        TRY(cut_lines({piece.data(), piece.size() - stream.avail_out}));
        more = stream.avail_in > 0 || stream.avail_out == 0;
    }
    return {};
}

Result<> TraceText::feed(Bytes bytes) {
    if (!inflater_) {
        bytes = bytes_of(TRY(cut_lines(text_of(bytes))));
        if (bytes.empty()) {
            return {};
        }
        inflater_ = std::make_unique<Inflater>();
    }
    return inflate(bytes);
}

Result<> TraceText::finish() {
    return line_.empty() ? Result<>{} : end_line("");
}

bool TraceText::is_cut() const {
    return (inflater_ && !inflater_->has_ended) || place_ == Place::block;
}

bool TraceText::is_inside_line() const {
    return !trim(line_).empty() && !line_.ends_with('\r');
}

}  // namespace ringside
