#include "overlay/render/settings.h"

#include <array>

#include "base/text.h"
#include "widgets/canvas/theme.h"

namespace ringside {
namespace {

constexpr int kScreenMargin = 12;
constexpr int kLongestSide = 16384;

std::string without_blanks(std::string_view text) {
    std::string plain = lower_case(text);
    std::erase_if(plain, [](char letter) { return letter == ' ' || letter == '\t'; });
    return plain;
}

std::optional<Size> size_in(std::string_view text) {
    const auto [across, down] = split_once(text, 'x');
    const Size size{parse_number<int>(across).value_or(0), parse_number<int>(down).value_or(0)};
    return std::min(size.width, size.height) >= 16 &&
                   std::max(size.width, size.height) <= kLongestSide
               ? std::optional{size}
               : std::nullopt;
}

}  // namespace

Spot WindowSettings::spot() const {
    if (geometry) {
        return {{0, 0}, geometry->left, geometry->top};
    }
    return position ? Spot{*position} : Spot{{}, kScreenMargin, kScreenMargin};
}

Sheet sheet_for(const WindowSettings& settings, const Monitor& monitor, HudShape shape) {
    const bool is_card = shape == HudShape::card;
    const float usual_width = is_card ? theme::kCardWidth : theme::kWidth;
    const auto fixed = settings.fixed_size();
    const float scale = settings.scale.value_or(monitor.scale);
    const Size wanted = fixed.value_or(
        Size{static_cast<int>(usual_width * scale * settings.size.across), kLongestSide});
    const int room = monitor.size.height - (settings.geometry ? 0 : 2 * settings.spot().from_end);
    const int width = std::min(wanted.width, monitor.size.width) / monitor.grain * monitor.grain;
    return {width, std::min(wanted.height, room) / monitor.grain * monitor.grain, fixed.has_value(),
            std::min(scale * (fixed ? 1 : settings.size.down),
                     static_cast<float>(width) / (is_card ? usual_width : theme::kNarrowestWidth)),
            monitor.grain};
}

Result<Anchor> parse_anchor(std::string_view text) {
    constexpr std::array kDown{"top", "middle", "bottom"};
    constexpr std::array kAcross{"left", "centre", "right"};
    std::string word = lower_case(trim(text));
    std::ranges::replace_if(word, [](char letter) { return letter == ' ' || letter == '_'; }, '-');
    word = word.ends_with("center") ? word.substr(0, word.size() - 2) + "re" : word;
    std::vector<std::string> names;
    for (int place = 0; place < 9; ++place) {
        names.push_back(
            fmt::format("{}-{}", kDown.at(names.size() / 3), kAcross.at(names.size() % 3)));
        if (word == names.back()) {
            return Anchor{place % 3, place / 3};
        }
    }
    return fail("there is no position '{}'; the nearest is {}", text, nearest(word, names));
}

Result<Geometry> parse_geometry(std::string_view text) {
    const std::string plain = without_blanks(text);
    const auto [extent, offsets] = split_once(plain, '+');
    const auto size = size_in(extent);
    const auto left =
        plain.contains('+') ? parse_number<std::int16_t>(split_once(offsets, '+').first) : 0;
    const auto top =
        plain.contains('+') ? parse_number<std::int16_t>(split_once(offsets, '+').second) : 0;
    if (!size || !left || !top) {
        return fail("'{}' is not like 640x480+20+20, with sides from 16 to {}", text, kLongestSide);
    }
    return Geometry{*size, *left, *top};
}

Result<float> parse_share(std::string_view text, float least, float most) {
    const bool is_percent = text.ends_with('%');
    const auto value = parse_decimal(trim(text.substr(0, text.size() - (is_percent ? 1 : 0))));
    const auto share = static_cast<float>(value.value_or(-1) / (is_percent ? 100 : 1));
    if (share >= least && share <= most) {
        return share;
    }
    return fail("'{}' is not from {:g} to {:g}, or from {:g}% to {:g}%", text, least, most,
                100 * least, 100 * most);
}

Result<WantedSize> parse_wanted_size(std::string_view text) {
    const std::string plain = without_blanks(text);
    if (plain.ends_with('%')) {
        const auto [across, down] = split_once(plain, 'x');
        return WantedSize{{},
                          TRY(parse_share(across, 0.25F, 4)),
                          TRY(parse_share(down.empty() ? across : down, 0.25F, 4))};
    }
    const auto size = size_in(plain);
    return size ? Result<WantedSize>{WantedSize{size}}
                : fail("'{}' is not like 640x480 or 75%, with sides from 16 to {}", text,
                       kLongestSide);
}

}  // namespace ringside
