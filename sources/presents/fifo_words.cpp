#include "sources/presents/fifo_words.h"

#include <cmath>

#include "base/text.h"

namespace ringside {
namespace {

std::optional<double> parse_plotted(std::string_view text) {
    double value = 0;
    const char* end = std::to_address(text.end());
    const auto result = std::from_chars(std::to_address(text.begin()), end, value);
    const bool is_number = result.ec == std::errc{} && result.ptr == end;
    return is_number && std::abs(value) < ValuePlotted::kTooLarge ? std::optional{value}
                                                                  : std::nullopt;
}

}  // namespace

std::optional<Note> zone_or_plot_in_line(std::string_view line, const Present& origin) {
    std::vector<std::string_view> words = split(trim(line), ' ');
    std::erase_if(words, [](std::string_view word) {
        return word.contains('=') && is_listed(split_once(word, '=').first, "pid tid time_ns");
    });
    if (words.size() < 3) {
        return std::nullopt;
    }
    std::string name{words[1]};
    for (const std::string_view word : std::span{words}.subspan(2, words.size() - 3)) {
        name.append(" ").append(word);
    }
    if (words.front() == "@plot") {
        const auto value = parse_plotted(words.back());
        return value ? std::optional<Note>{ValuePlotted{origin.at, name, *value}} : std::nullopt;
    }
    if (words.front() != "@zone") {
        return std::nullopt;
    }
    const auto length = parse_duration(words.back());
    if (!length) {
        return std::nullopt;
    }
    return ZoneEnded{{std::max(origin.at - *length, kTimeZero), origin.at},
                     origin.task,
                     name,
                     origin.is_relayed};
}

}  // namespace ringside
