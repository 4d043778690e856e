// The drawing vocabulary of the panels: headings, legends, lanes and lines, laid out from the top
// down on one ImGui draw list. It knows nothing of windows.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "widgets/canvas/hud_state.h"
#include "widgets/canvas/lane_atlas.h"

struct ImDrawList;
struct ImFont;

namespace ringside {

enum class Face : std::uint8_t { regular, bold, small, small_bold, title, large, count };

struct FaceStyle {
    float size;
    bool bold;
};

inline constexpr auto kFaceStyles = table_of<Face, FaceStyle>({{theme::kFontSize, false},
                                                               {theme::kFontSize, true},
                                                               {theme::kSmallFontSize, false},
                                                               {theme::kSmallFontSize, true},
                                                               {theme::kTitleFontSize, true},
                                                               {theme::kLargeFontSize, true}});

// What the renderer lends to a canvas.
struct CanvasTools {
    ImDrawList* list;
    EnumArray<Face, ImFont*> fonts;
    LaneAtlas* atlas;
    std::uintptr_t atlas_texture;
    float scale;
    float width;      // At a scale of 1.
    bool is_compact;  // Thin lanes, and no rows of details.
    float stretch;    // Lanes are so many times as tall as usual.
    bool only_lanes;  // All around them is on screen already.
    // Gives text as it is to be drawn from left to right, and sees to it that its glyphs get
    // loaded.
    std::function<std::string(const std::string&)> shape;
};

// Any text may be given: it is made printable before it is drawn.
struct Text {
    std::string text;
    Colour colour = theme::kText;
    Face face = Face::regular;
    float space_before = 0;
    std::optional<Colour> swatch{};  // A square in front, for legends.
};
using Texts = std::vector<Text>;

[[nodiscard]] Text legend_entry(std::string name, Colour colour);

// A panel's first line.
struct Heading {
    std::string title;
    int key;
    Texts legend{};         // Over the lanes.
    std::string caption{};  // Over their figures.
    std::string second_caption{};
};

struct Lane {
    std::string label;
    float height = theme::kLaneHeight;
    std::vector<Layer> layers{};
    float full = 1;
    std::vector<bool> hatched{};  // For each column: something here is not known.
    std::string message{};        // In the middle of the lane, or of its widest hatching.
    std::string corner{};         // Beside its label: its scale, or what is special.
    Text figure{};
    Text second_figure{};
    std::string key{};  // See DomainLane.
    // How a layer's value reads under the pointer. Without it, a value is a share of the time.
    std::function<std::string(float)> describe{};
    const JobLane* jobs = nullptr;    // In place of layers.
    std::span<const HeatRow> heat{};  // The same.
};

// Positions and lengths are in pixels at a scale of 1.
class Canvas {
public:
    struct Box {
        float left, top, right, bottom;
    };

    Canvas(const CanvasTools& tools, const View& view, const HudState& state);

    [[nodiscard]] const HudState& state() const { return state_; }

    void skip(float height) { y_ += height; }
    [[nodiscard]] float y() const { return y_; }
    [[nodiscard]] float left() const { return left_; }
    [[nodiscard]] float right() const { return right_; }

    // What follows goes between these two, from `top` down, with no room for labels or figures.
    void confine(float left, float right, float top);
    // What follows has the whole width again.
    void release(float top);

    // Draws what lies over everything: arrows, the selection and the pointer's tip.
    [[nodiscard]] Layout finish();

    // A line with one run of texts from the left margin and one up to the right margin.
    void line(const Texts& left, const Texts& right = {}, float height = theme::kLineHeight);

    void heading(const Heading& heading);
    // Texts where a lane would be, with a label.
    void row(std::string label, const Texts& texts);

    // Wraps between the start of the lanes and the right margin.
    void paragraph(std::string_view text, Colour colour);
    // Wraps between the margins, and no tip covers it. Given `rows`, it takes exactly so many.
    void sentence(std::string_view text, Colour colour, std::optional<std::size_t> rows = {});

    void lane(const Lane& lane);

    // A lane that is hatched from end to end, with the reason.
    void unknown_lane(std::string label, const std::string& reason);

    void rule();
    // From here down, a line goes through every lane at this moment.
    void point_at(Timestamp time) { pointed_at_ = time; }

    // Under the lanes: texts centred on their times. One that would touch the one before is left
    // out.
    void labels_at(const std::vector<std::pair<Timestamp, Text>>& labels);

    [[nodiscard]] bool has_lanes() const { return !layout_.rows.empty(); }

    // These draw anywhere, and do not move on.
    [[nodiscard]] float x_of(Timestamp time) const;
    [[nodiscard]] float width_of(const Text& text) const;
    void fill(Box box, Colour colour, std::uint8_t alpha = 0xFF);
    // What does not fit before `limit` is cut.
    void draw_run(const Texts& texts, float x, float middle, float limit);
    void add_entry(StutterKey key, Box box);

private:
    [[nodiscard]] float pixels(float length) const;
    [[nodiscard]] std::uint32_t packed(Colour colour, std::uint8_t alpha = 0xFF) const {
        return colour.in(state_.theme).packed(alpha);
    }
    [[nodiscard]] std::size_t characters_in(float width, Face face) const;
    void draw(const Text& text, float x, float middle);
    void draw_rows(std::vector<std::string> rows, Colour colour, float x);
    [[nodiscard]] float height_of(const Lane& lane) const;
    [[nodiscard]] bool draw_label(const Lane& lane, Box box, Face face);
    void draw_figures(const Text& first, const Text& second, float middle);
    void draw_on_lane(const Text& text, float x, float middle);
    [[nodiscard]] bool is_bare(const Lane& lane) const;
    void draw_inside(const Lane& lane, Box box);
    void draw_chart(const Lane& lane, Box box);
    Box draw_hatching(const std::vector<bool>& hatched, Box box);
    void hatch(Box box);
    void draw_jobs(const JobLane& jobs, Box box);
    void draw_moments(Box box);

    // These are in canvas_inspection.cpp.
    void note_pointer_on(const Lane& lane, Box box);
    [[nodiscard]] std::optional<Point> place_of(const Arrow::End& end) const;
    void draw_arrows(std::optional<Point> pointer);
    void draw_tip(Point pointer);

    const CanvasTools& tools_;
    const View& view_;
    const HudState& state_;
    float left_ = 0;
    float right_ = 0;
    float lanes_left_ = 0;
    float lanes_right_ = 0;
    float y_ = 0;
    Layout layout_;
    Texts tip_;
    std::vector<Box> sentences_;
    std::optional<Timestamp> pointed_at_;
};

}  // namespace ringside
