// Ctrl+Alt chords, seen through XInput2's raw events, so that they work whoever has the focus and
// even while a game grabs the keyboard. Raw events show every key that is typed: nothing is kept of
// them but which Ctrl and Alt keys are down.
#pragma once

#include <bitset>
#include <memory>
#include <optional>
#include <vector>

#include "overlay/action.h"
#include "overlay/x_connection.h"

namespace ringside {

class Hotkeys {
public:
    static Result<std::unique_ptr<Hotkeys>> listen();

    Hotkeys(const Hotkeys&) = delete;
    Hotkeys& operator=(const Hotkeys&) = delete;
    ~Hotkeys();

    [[nodiscard]] int fd() const;
    [[nodiscard]] bool is_lost() const { return lost_; }

    // What the chords pressed since the last call ask for.
    [[nodiscard]] std::vector<Action> take();

private:
    using KeySet = std::bitset<256>;

    Hotkeys() = default;

    Result<> select_raw_events();
    void withhold_escape();
    [[nodiscard]] char character_of(unsigned keycode) const;
    std::optional<Action> note_key(unsigned keycode, bool pressed);

    XConnection* connection_ = nullptr;
    XConnection* grabber_ = nullptr;
    bool lost_ = false;
    int extension_ = 0;
    KeySet controls_down_;
    KeySet alts_down_;
};

}  // namespace ringside
