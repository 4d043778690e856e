// Chords, seen through XInput2's raw events, so that they work whoever has the focus and
// even while a game grabs the keyboard. Raw events show every key that is typed: nothing is kept of
// them but which modifiers are down.
#pragma once

#include <memory>
#include <vector>

#include "overlay/actions/key_bindings.h"

namespace ringside {

class Hotkeys {
public:
    static Result<std::unique_ptr<Hotkeys>> listen();

    Hotkeys() = default;
    Hotkeys(const Hotkeys&) = delete;
    Hotkeys& operator=(const Hotkeys&) = delete;
    virtual ~Hotkeys() = default;

    [[nodiscard]] virtual int fd() const = 0;
    [[nodiscard]] virtual std::vector<int> sockets() const = 0;
    [[nodiscard]] virtual bool is_lost() const = 0;

    // What the chords pressed since the last call ask for.
    [[nodiscard]] virtual std::vector<Action> take(const KeyBindings& bindings) = 0;
};

}  // namespace ringside
