#include "overlay/window/hotkeys.h"

#include <X11/XKBlib.h>
#include <X11/extensions/XInput2.h>
#include <X11/keysym.h>

#include <algorithm>
#include <array>
#include <numeric>

#include "overlay/window/x_connection.h"

namespace ringside {
namespace {

// The letters and digits of a US keyboard, from the evdev keycode 10 on.
constexpr std::string_view kUsKeys = "1234567890    qwertyuiop    asdfghjkl     zxcvbnm";
constexpr unsigned kFirstUsKey = 10;

unsigned modifier_of(KeySym symbol) {
    struct Pair {
        Chord::Modifier modifier;
        KeySym left;
        KeySym right;
    };
    constexpr std::array kPairs{
        Pair{Chord::control, XK_Control_L, XK_Control_R}, Pair{Chord::alt, XK_Alt_L, XK_Alt_R},
        Pair{Chord::shift, XK_Shift_L, XK_Shift_R}, Pair{Chord::super, XK_Super_L, XK_Super_R}};
    for (const auto& [modifier, left, right] : kPairs) {
        if (symbol == left || symbol == right) {
            return Chord::bits_of(modifier, symbol == left ? Chord::left : Chord::right);
        }
    }
    return 0;
}

class XHotkeys final : public Hotkeys {
public:
    ~XHotkeys() override;

    Result<> connect();

    [[nodiscard]] int fd() const override;
    [[nodiscard]] std::vector<int> sockets() const override;
    [[nodiscard]] bool is_lost() const override { return lost_; }
    [[nodiscard]] std::vector<Action> take(const KeyBindings& bindings) override;

private:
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

// Connections of its own, because GLFW discards the events that it does not know.
Result<> XHotkeys::connect() {
    for (XConnection** connection : {&connection_, &grabber_}) {
        *connection = XOpenDisplay(nullptr);
        if (*connection == nullptr) {
            return fail("the X server refuses another connection");
        }
        survive_loss_of(*connection, lost_);
    }
    TRY(select_raw_events());
    withhold_escape();
    return {};
}

XHotkeys::~XHotkeys() {
    for (XConnection* connection : {connection_, grabber_}) {
        if (connection != nullptr) {
            XCloseDisplay(connection);
        }
    }
}

// The workload sees every chord too, and Xlib turns Ctrl+3 into Escape, on which many programs
// quit. That one chord is grabbed as well. The server withholds raw events from a client while its
// own grab is active, so the grab has a connection to itself.
void XHotkeys::withhold_escape() {
    const int three = XKeysymToKeycode(grabber_, XK_3);
    for (const unsigned locks :
         std::array<unsigned, 4>{0, LockMask, Mod2Mask, LockMask | Mod2Mask}) {
        if (three != AnyKey) {
            XGrabKey(grabber_, three, ControlMask | Mod1Mask | locks, XDefaultRootWindow(grabber_),
                     False, GrabModeAsync, GrabModeAsync);
        }
    }
    XSync(grabber_, False);
}

int XHotkeys::fd() const {
    return XConnectionNumber(connection_);
}

std::vector<int> XHotkeys::sockets() const {
    return {fd(), XConnectionNumber(grabber_)};
}

Result<> XHotkeys::select_raw_events() {
    // Before version 2.1, a grab by another client silences raw events.
    int major = 2;
    int minor = 1;
    int unused = 0;
    if (XQueryExtension(connection_, "XInputExtension", &extension_, &unused, &unused) == 0 ||
        XIQueryVersion(connection_, &major, &minor) != Success) {
        return fail("the X server has no XInput 2");
    }
    std::array<unsigned char, XIMaskLen(XI_LASTEVENT)> bits{};
    XISetMask(bits.data(), XI_RawKeyPress);
    XISetMask(bits.data(), XI_RawKeyRelease);
    XIEventMask mask{XIAllMasterDevices, static_cast<int>(bits.size()), bits.data()};
    XISelectEvents(connection_, XDefaultRootWindow(connection_), &mask, 1);
    XSync(connection_, False);
    return {};
}

// The key's Latin letter or digit in any layout and level; AZERTY has its digits shifted. A key
// with none, as under a Cyrillic layout alone, goes by its position.
std::uint32_t XHotkeys::symbol_of(unsigned keycode) const {
    for (int group = 0; group < XkbNumKbdGroups; ++group) {
        for (const int level : {0, 1}) {
            const KeySym symbol =
                XkbKeycodeToKeysym(connection_, static_cast<KeyCode>(keycode), group, level);
            if ((symbol >= XK_a && symbol <= XK_z) || (symbol >= XK_0 && symbol <= XK_9)) {
                return static_cast<std::uint32_t>(symbol);
            }
        }
    }
    const auto symbol = static_cast<std::uint32_t>(
        XkbKeycodeToKeysym(connection_, static_cast<KeyCode>(keycode), 0, 0));
    const std::size_t place = keycode - kFirstUsKey;
    return symbol > XK_asciitilde && place < kUsKeys.size() && kUsKeys[place] != ' '
               ? static_cast<std::uint32_t>(kUsKeys[place])
               : symbol;
}

std::optional<Chord> XHotkeys::note_key(unsigned keycode, bool pressed) {
    if (keycode >= modifiers_down_.size()) {
        return std::nullopt;
    }
    // The state is followed here, because asking the server would answer for a later moment.
    const KeySym symbol = XkbKeycodeToKeysym(connection_, static_cast<KeyCode>(keycode), 0, 0);
    modifiers_down_.at(keycode) = pressed ? modifier_of(symbol) : 0;
    const unsigned modifiers =
        std::reduce(modifiers_down_.begin(), modifiers_down_.end(), 0U, std::bit_or<unsigned>{});
    return pressed ? std::optional{Chord{modifiers, symbol_of(keycode)}} : std::nullopt;
}

std::vector<Action> XHotkeys::take(const KeyBindings& bindings) {
    std::vector<Action> actions;
    while (!lost_ && XPending(connection_) > 0) {
        XEvent event{};
        XNextEvent(connection_, &event);
        if (event.type == MappingNotify) {
            XRefreshKeyboardMapping(&event.xmapping);
        }
        XGenericEventCookie& cookie = event.xcookie;
        if (event.type != GenericEvent || cookie.extension != extension_ ||
            XGetEventData(connection_, &cookie) == 0) {
            continue;
        }
        const auto keycode = static_cast<unsigned>(static_cast<XIRawEvent*>(cookie.data)->detail);
        const auto chord = note_key(keycode, cookie.evtype == XI_RawKeyPress);
        if (auto action = chord ? bindings.action_for(*chord) : std::nullopt) {
            actions.push_back(std::move(*action));
        }
        XFreeEventData(connection_, &cookie);
    }
    if (!actions.empty()) {
        XSync(grabber_, True);  // Discards what the grab has caught.
    }
    return actions;
}

}  // namespace

Result<std::unique_ptr<Hotkeys>> Hotkeys::listen() {
    auto hotkeys = std::make_unique<XHotkeys>();
    TRY(hotkeys->connect());
    return hotkeys;
}

}  // namespace ringside
