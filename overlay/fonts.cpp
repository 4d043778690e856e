#include "overlay/fonts.h"

#include <fontconfig/fontconfig.h>
#include <imgui.h>
#include <unistd.h>

#include <array>
#include <cmath>

#include "base/owned.h"

namespace ringside {
namespace {

// Pairs of first and last: Latin, Greek, Cyrillic, dashes to the ellipsis, and U+FFFD.
constexpr std::array<ImWchar, 11> kGlyphRanges{0x20,   0x17F,  0x370,  0x3FF,  0x400, 0x45F,
                                               0x2013, 0x2026, 0xFFFD, 0xFFFD, 0};

std::optional<std::string> find_font_file(FcConfig* config, bool bold) {
    const char* name = bold ? "JetBrains Mono,monospace:bold" : "JetBrains Mono,monospace:regular";
    const Owned<FcPattern, FcPatternDestroy> wanted{
        FcNameParse(reinterpret_cast<const FcChar8*>(name))};
    if (config == nullptr || !wanted) {
        return std::nullopt;
    }
    FcConfigSubstitute(config, wanted.get(), FcMatchPattern);
    FcDefaultSubstitute(wanted.get());
    FcResult result = FcResultNoMatch;
    const Owned<FcPattern, FcPatternDestroy> match{FcFontMatch(config, wanted.get(), &result)};
    FcChar8* file = nullptr;
    if (!match || FcPatternGetString(match.get(), FC_FILE, 0, &file) != FcResultMatch) {
        return std::nullopt;
    }
    // ImGui asserts on a file that it cannot read or parse.
    const std::string path = reinterpret_cast<const char*>(file);
    const bool usable =
        (path.ends_with(".ttf") || path.ends_with(".otf")) && access(path.c_str(), R_OK) == 0;
    return usable ? std::optional{path} : std::nullopt;
}

}  // namespace

EnumArray<Face, ImFont*> load_fonts(float scale) {
    const Owned<FcConfig, FcConfigDestroy> config{FcInitLoadConfigAndFonts()};
    const auto regular = find_font_file(config.get(), false);
    const auto bold = find_font_file(config.get(), true);

    ImFontAtlas& atlas = *ImGui::GetIO().Fonts;
    EnumArray<Face, ImFont*> fonts;
    for (const Face face : kEvery<Face>) {
        ImFontConfig settings;
        settings.SizePixels = std::round(kFaceStyles[face].size * scale);
        settings.OversampleH = 2;
        const auto& file = kFaceStyles[face].bold ? bold : regular;
        fonts[face] = file ? atlas.AddFontFromFileTTF(file->c_str(), settings.SizePixels, &settings,
                                                      kGlyphRanges.data())
                           : atlas.AddFontDefault(&settings);
    }
    return fonts;
}

}  // namespace ringside
