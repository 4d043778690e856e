// Chords, seen through XInput2's raw events, so that they work whoever has the focus and
// even while a game grabs the keyboard. Raw events show every key that is typed: nothing is kept of
// them but which modifiers are down.
#pragma once

#include <array>
#include <memory>
#include <optional>
#include <vector>

#include "overlay/actions/key_bindings.h"
#include "overlay/window/x_connection.h"

namespace ringside {

class Hotkeys {
public:
    static Result<std::unique_ptr<Hotkeys>> listen();

    Hotkeys(const Hotkeys&) = delete;
    Hotkeys& operator=(const Hotkeys&) = delete;
    ~Hotkeys();

    [[nodiscard]] int fd() const;
    [[nodiscard]] std::vector<int> sockets() const;
    [[nodiscard]] bool is_lost() const { return lost_; }

    // What the chords pressed since the last call ask for.
    [[nodiscard]] std::vector<Action> take(const KeyBindings& bindings);

private:
    Hotkeys() = default;

    Result<> select_raw_events();
    void withhold_escape();
    [[nodiscard]] std::uint32_t symbol_of(unsigned keycode) const;
    std::optional<Chord> note_key(unsigned keycode, bool pressed);

    XConnection* connection_ = nullptr;
    XConnection* grabber_ = nullptr;
    bool lost_ = false;
    int extension_ = 0;
    std::array<unsigned, 256> modifiers_down_{};  // By keycode.
};

}  // namespace ringside
