// Cuts ftrace text into lines, and takes it out of what Android's tools wrap it in: atrace's banner
// and compression, and systrace's web page.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "base/bytes.h"
#include "base/error.h"

namespace ringside {

class TraceText {
public:
    static constexpr std::size_t kLineLimit = 1 << 20;  // The rest of a longer one is dropped.

    using TakeLine = std::function<Result<>(std::string_view)>;

    explicit TraceText(TakeLine take);
    TraceText(const TraceText&) = delete;
    TraceText& operator=(const TraceText&) = delete;
    ~TraceText();

    // Whether this starts as atrace's output does. What follows its banner may not be text.
    [[nodiscard]] static bool has_banner(std::string_view start);

    [[nodiscard]] Result<> feed(Bytes bytes);
    // Passes on a last line that has no end.
    [[nodiscard]] Result<> finish();

    // Of the line that was passed on last, from 1.
    [[nodiscard]] std::int64_t line_number() const { return line_number_; }
    [[nodiscard]] bool is_web_page() const { return place_ != Place::text; }
    // Whether its wrapping ends early.
    [[nodiscard]] bool is_cut() const;
    [[nodiscard]] bool is_inside_line() const;

private:
    struct Inflater;

    enum class Place : std::uint8_t { text, page, block_start, block };

    Result<> inflate(Bytes bytes);
    Result<std::string_view> cut_lines(std::string_view text);
    Result<> end_line(std::string_view rest);
    Result<> take_from_page(std::string_view line);

    TakeLine take_;
    std::unique_ptr<Inflater> inflater_;
    std::string line_;
    std::int64_t line_number_ = 0;
    std::optional<char> line_end_;  // It is that of the first line.
    bool has_content_ = false;
    bool follows_banner_ = false;
    Place place_ = Place::text;
};

}  // namespace ringside
