// Which chord does what.
#pragma once

#include <map>

#include "overlay/actions/action.h"

namespace ringside {

struct Chord {
    enum Modifier : std::uint8_t { control = 1, alt = 2, shift = 4, super = 8 };
    // A modifier of one side has its bit a second time, shifted by this much.
    enum Side : std::uint8_t { either = 0, left = 4, right = 8 };

    [[nodiscard]] static constexpr unsigned bits_of(Modifier modifier, Side side) {
        return modifier | unsigned{modifier} << side;
    }

    unsigned modifiers = 0;
    std::uint32_t key = 0;  // A keysym, in lower case. Zero is no key.

    // "Ctrl+Alt+H", "Shift_R+F12", "F9" or "none". With `modifiers_only`, "Ctrl+Shift".
    static Result<Chord> parse(std::string_view text, bool modifiers_only = false);
    [[nodiscard]] std::string text() const;
    bool operator==(const Chord&) const = default;
};

// Many games fire on Ctrl. Those for `games` are the right Shift with keys that few of them use.
enum class KeySet : std::uint8_t { usual, games };

class KeyBindings {
public:
    // Of the actions, as the configuration has them.
    [[nodiscard]] static std::vector<std::string> names();

    // For every chord that has not been set.
    void choose_set(KeySet set) { set_ = set; }
    void set_modifiers(unsigned modifiers) { modifiers_ = modifiers; }
    void set(const std::string& name, Chord chord) { chords_[name] = chord; }

    // Fails if another action has this one's chord.
    [[nodiscard]] Result<> check(const std::string& name) const;

    // That of the chord with the most modifiers, if all of them are down. Others may be down too.
    [[nodiscard]] std::optional<Action> action_for(Chord pressed) const;
    [[nodiscard]] std::vector<KeyHint> hints() const;

private:
    [[nodiscard]] Chord chord_of(const std::string& name) const;

    KeySet set_ = KeySet::usual;
    std::optional<unsigned> modifiers_;
    std::map<std::string, Chord> chords_;
};

}  // namespace ringside
