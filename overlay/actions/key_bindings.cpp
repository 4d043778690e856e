#include "overlay/actions/key_bindings.h"

#include <bit>
#include <ranges>

#include "base/text.h"
#include "overlay/actions/key_names.h"

namespace ringside {
namespace {

struct Bindable {
    std::string name;
    char key;
    KeySymbol key_for_games;
    Action action;
    std::string meaning;
    bool gives_way = false;  // Configurations that are older than it may use its chord.
};

const std::vector<Bindable>& bindables() {
    static const std::vector<Bindable> all = [] {
        std::vector<Bindable> list{{"hide",
                                    'h',
                                    function_key(12),
                                    {ActionKind::toggle},
                                    "hide or show the HUD; measuring goes on"}};
        const auto add = [&list](const char* name, char key, KeySymbol key_for_games,
                                 ActionKind kind, const char* meaning) {
            list.push_back({name, key, key_for_games, {kind}, meaning});
        };
        add("preset", 'v', function_key(10), ActionKind::preset, "show the next preset");
        list.back().gives_way = true;
        for (const Panel panel : kEvery<Panel>) {
            list.push_back({std::string{kPanelNames[panel]},
                            static_cast<char>('0' + hotkey_of(panel)),
                            function_key(1U + number(panel)),
                            {ActionKind::toggle, panel},
                            fmt::format("the {} panel", kPanelNames[panel]),
                            panel == Panel::system});
        }
        add("freeze", 'p', kKeyPause, ActionKind::toggle_freeze,
            "freeze or unfreeze the picture; measuring goes on");
        add("screenshot", 's', function_key(11), ActionKind::screenshot, "save a screenshot");
        add("dump", 'd', function_key(9), ActionKind::dump, "save the recent past as a recording");
        add("bench", 'b', kKeyScrollLock, ActionKind::bench,
            "start a benchmark, or stop and save it");
        list.back().gives_way = true;
        add("inspect", 'i', kKeyInsert, ActionKind::inspect,
            "list the stutters, and zoom with the mouse; or give it back");
        add("event", 'e', kKeyEnd, ActionKind::profile, "show the next event's profile");
        list.back().gives_way = true;
        add("keys", 'k', kKeyHome, ActionKind::keys, "open or close this list");
        return list;
    }();
    return all;
}

struct ModifierName {
    Chord::Modifier modifier;
    std::string_view shown;
    std::string_view spellings;
};

constexpr std::array kModifierNames{ModifierName{Chord::control, "Ctrl", "ctrl control"},
                                    ModifierName{Chord::alt, "Alt", "alt"},
                                    ModifierName{Chord::shift, "Shift", "shift"},
                                    ModifierName{Chord::super, "Super", "super win logo"}};

// "shift", or "shift_r" for the right one alone. Zero for any other word.
unsigned modifier_called(std::string_view word) {
    Chord::Side side = Chord::either;
    if (word.ends_with("_l") || word.ends_with("_r")) {
        side = word.ends_with("_l") ? Chord::left : Chord::right;
        word.remove_suffix(2);
    }
    for (const ModifierName& name : kModifierNames) {
        if (is_listed(word, name.spellings)) {
            return Chord::bits_of(name.modifier, side);
        }
    }
    return 0;
}

}  // namespace

Result<Chord> Chord::parse(std::string_view text, bool modifiers_only) {
    Chord chord;
    const std::string plain = lower_case(trim(text));
    if (is_listed(plain, "none off") && !modifiers_only) {
        return chord;
    }
    const std::vector<std::string_view> parts = split(plain, '+');
    const bool has_plain_key = std::ranges::any_of(
        parts, [](std::string_view part) { return modifier_called(trim(part)) == 0; });
    for (const std::string_view& part : parts) {
        const std::string word{trim(part)};
        const KeySymbol key = key_called(word);
        // In "Ctrl+Shift_R", the last is the key.
        const bool is_key =
            !has_plain_key && !modifiers_only && &part == &parts.back() && key != kNoKey;
        if (modifier_called(word) != 0 && !is_key) {
            chord.modifiers |= modifier_called(word);
        } else if (key == kNoKey || std::exchange(chord.key, key) != 0 || modifiers_only) {
            return fail("'{}' does not belong in '{}'; write it like {}", word, text,
                        modifiers_only ? "Ctrl+Alt" : "Ctrl+Alt+H, F9 or none");
        }
    }
    if (modifiers_only ? chord.modifiers == 0 : chord.key == 0) {
        return fail("'{}' names no key; write it like {}", text,
                    modifiers_only ? "Ctrl+Alt" : "Ctrl+Alt+H, F9 or none");
    }
    return chord;
}

std::string Chord::text() const {
    std::string text;
    for (const ModifierName& name : kModifierNames) {
        const auto has = [&](Side side) { return (modifiers >> side & name.modifier) != 0; };
        text += has(left) ? fmt::format("{}_L+", name.shown) : "";
        text += has(right) ? fmt::format("{}_R+", name.shown) : "";
        text += has(either) && !has(left) && !has(right) ? fmt::format("{}+", name.shown) : "";
    }
    return text + name_of_key(key);
}

std::vector<std::string> KeyBindings::names() {
    std::vector<std::string> names(bindables().size());
    std::ranges::transform(bindables(), names.begin(), &Bindable::name);
    return names;
}

Chord KeyBindings::chord_of(const std::string& name) const {
    const auto set = chords_.find(name);
    if (set != chords_.end()) {
        return set->second;
    }
    const Bindable& bindable = *std::ranges::find(bindables(), name, &Bindable::name);
    const Chord usual = set_ == KeySet::games
                            ? Chord{modifiers_.value_or(Chord::bits_of(Chord::shift, Chord::right)),
                                    bindable.key_for_games}
                            : Chord{modifiers_.value_or(Chord::control | Chord::alt),
                                    static_cast<std::uint32_t>(bindable.key)};
    const bool is_taken = std::ranges::count(std::views::values(chords_), usual) != 0;
    return bindable.gives_way && is_taken ? Chord{} : usual;
}

Result<> KeyBindings::check(const std::string& name) const {
    const Chord chord = chord_of(name);
    for (const std::string& other : names()) {
        if (chord.key != 0 && other != name && chord_of(other) == chord) {
            return fail("{} is the chord of {} too; give that another, or none", chord.text(),
                        other);
        }
    }
    return {};
}

std::optional<Action> KeyBindings::action_for(Chord pressed) const {
    std::optional<Action> action;
    for (int most = -1; const Bindable& bindable : bindables()) {
        const Chord chord = chord_of(bindable.name);
        if (chord.key != 0 && chord.key == pressed.key &&
            (chord.modifiers & ~pressed.modifiers) == 0 && std::popcount(chord.modifiers) > most) {
            most = std::popcount(chord.modifiers);
            action = bindable.action;
        }
    }
    return action;
}

std::vector<KeyHint> KeyBindings::hints() const {
    const bool panels_are_usual = std::ranges::none_of(
        kPanelNames.values,
        [this](std::string_view name) { return chords_.contains(std::string{name}); });
    std::vector<KeyHint> hints;
    for (const Bindable& bindable : bindables()) {
        const Chord chord = chord_of(bindable.name);
        if (bindable.action.panel == Panel::frames && panels_are_usual) {
            hints.push_back({fmt::format("{}-{}", chord.text(), kEvery<Panel>.size()), "panels",
                             list_names(kPanelNames.values, std::identity{})});
        } else if (chord.key != 0 && (!bindable.action.panel || !panels_are_usual)) {
            hints.push_back({chord.text(), bindable.name == "screenshot" ? "shot" : bindable.name,
                             bindable.meaning});
        }
    }
    return hints;
}

}  // namespace ringside
