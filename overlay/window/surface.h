// What the HUD needs of a window system: a place to show pictures, and its input.
#pragma once

#include <memory>
#include <utility>

#include "overlay/render/picture.h"
#include "widgets/canvas/layout.h"

namespace ringside {

enum class WindowKind : std::uint8_t {
    overlay,   // Above everything, never focused, and clicks pass through it.
    ordinary,  // Managed like any other, for a replay.
};

class Easels;

inline constexpr std::string_view kInGameSystem = "in-game";

enum class Key : std::uint8_t { none, left, right, up, down, home, escape, enter, backspace };

struct Input {
    enum class Kind : std::uint8_t { move, leave, press, release, wheel, key, text };

    Kind kind;
    Point at{};  // In the picture's pixels.
    bool is_main_button = true;
    float steps = 0;  // Of the wheel, away from the user.
    Key key = Key::none;
    std::string text{};
};

class Surface {
public:
    Surface() = default;
    Surface(const Surface&) = delete;
    Surface& operator=(const Surface&) = delete;
    virtual ~Surface() = default;

    [[nodiscard]] virtual std::string_view system() const = 0;
    // What will not work here, for the user.
    [[nodiscard]] virtual std::string limits() const = 0;
    [[nodiscard]] virtual bool blends() const = 0;
    // Whether the game takes each new picture over with no GPU.
    [[nodiscard]] virtual bool is_costly() const { return false; }
    // Of an ordinary window, once the user or the window manager has changed that.
    [[nodiscard]] virtual std::optional<Size> chosen_size() const { return std::nullopt; }

    [[nodiscard]] virtual std::vector<std::string> monitor_names() const = 0;
    // By its place in that list, or with none the system's choice.
    virtual void choose_monitor(std::optional<std::size_t> position) = 0;
    [[nodiscard]] virtual Monitor monitor() const = 0;

    // Brings it on screen. False if it cannot be drawn on now.
    virtual bool prepare(Size size, Spot spot) = 0;
    // All outside `part` is as in the picture before.
    virtual void present(const Picture& picture, Geometry part) = 0;
    virtual void hide() = 0;

    // Takes the mouse and the keyboard from whatever lies under an overlay, or gives them back.
    virtual Result<> take_input(bool takes) = 0;

    // False if there is no clipboard.
    virtual bool copy(const std::string& /*text*/) { return false; }

    // The whole monitor, with `hud` in its place.
    [[nodiscard]] virtual Result<Image> photograph_around(const Image& /*hud*/) {
        return fail("Wayland does not show one program's picture to another");
    }

    // attend() handles the server's events, which wait when this is readable.
    [[nodiscard]] virtual int fd() const = 0;
    virtual void attend() = 0;

    struct PendingEvents {
        std::vector<Input> inputs;
        bool is_damaged = false;
        bool was_closed = false;
        bool is_lost =
            false;  // The server has gone. Nothing but destruction is allowed after that.
    };
    [[nodiscard]] PendingEvents& pending() { return pending_; }
    [[nodiscard]] const PendingEvents& pending() const { return pending_; }

private:
    PendingEvents pending_;
};

// They stay off screen until prepare(). There can be one in a process.
[[nodiscard]] Result<std::unique_ptr<Surface>> open_x11_surface(WindowKind kind);
[[nodiscard]] Result<std::unique_ptr<Surface>> open_wayland_surface(WindowKind kind);
[[nodiscard]] Result<std::unique_ptr<Surface>> open_gamescope_surface();
[[nodiscard]] Result<std::unique_ptr<Surface>> open_in_game_surface(std::shared_ptr<Easels> easels,
                                                                    float opacity);

}  // namespace ringside
