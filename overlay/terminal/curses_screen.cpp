#include "overlay/terminal/curses_screen.h"

#include <langinfo.h>
#include <sys/ioctl.h>
#include <termios.h>

#include <csignal>
#include <map>

#include "base/owned.h"
#include "base/system/cleanup_process.h"
#include "base/system/files.h"

#define NCURSES_NOMACROS
#include <curses.h>

namespace ringside {
namespace {

using terminal::Ink;
using terminal::Key;

constexpr short kOwnColour = -1;  // The terminal's.

struct Look {
    short colour;
    attr_t in_colour;
    attr_t without_colour;
};

constexpr auto kLooks = table_of<Ink, Look>({{kOwnColour, A_NORMAL, A_NORMAL},
                                             {kOwnColour, A_DIM, A_DIM},
                                             {kOwnColour, A_BOLD, A_BOLD},
                                             {COLOR_GREEN, A_REVERSE, A_UNDERLINE | A_BOLD},
                                             {COLOR_CYAN, A_REVERSE, A_REVERSE},
                                             {COLOR_GREEN, A_NORMAL, A_NORMAL},
                                             {COLOR_RED, A_NORMAL, A_NORMAL},
                                             {COLOR_CYAN, A_NORMAL, A_NORMAL},
                                             {COLOR_MAGENTA, A_NORMAL, A_NORMAL},
                                             {COLOR_YELLOW, A_BOLD, A_BOLD},
                                             {COLOR_RED, A_BOLD, A_BOLD}});

// The function keys are htop's.
std::optional<terminal::KeyPress> key_press_of(int code) {
    static const std::map<int, terminal::KeyPress> presses{{KEY_UP, {Key::up}},
                                                           {KEY_DOWN, {Key::down}},
                                                           {KEY_LEFT, {Key::left}},
                                                           {KEY_RIGHT, {Key::right}},
                                                           {KEY_PPAGE, {Key::page_up}},
                                                           {KEY_NPAGE, {Key::page_down}},
                                                           {KEY_HOME, {Key::home}},
                                                           {KEY_END, {Key::end}},
                                                           {KEY_ENTER, {Key::enter}},
                                                           {'\n', {Key::enter}},
                                                           {'\r', {Key::enter}},
                                                           {'\x1b', {Key::escape}},
                                                           {KEY_BACKSPACE, {Key::backspace}},
                                                           {'\b', {Key::backspace}},
                                                           {'\x7f', {Key::backspace}},
                                                           {'\t', {Key::tab}},
                                                           {KEY_BTAB, {Key::back_tab}},
                                                           {KEY_F(1), {Key::text, "?"}},
                                                           {KEY_F(3), {Key::text, "/"}},
                                                           {KEY_F(4), {Key::text, "/"}},
                                                           {KEY_F(6), {Key::text, "s"}},
                                                           {KEY_F(10), {Key::text, "q"}}};
    if (const auto found = presses.find(code); found != presses.end()) {
        return found->second;
    }
    // The bytes of a longer character come one by one.
    return known_if(code >= ' ' && code <= UCHAR_MAX,
                    terminal::KeyPress{Key::text, std::string(1, static_cast<char>(code))});
}

// Empty if the terminal lacks it.
std::string sequence_for(const char* capability) {
    const char* sequence = tigetstr(capability);
    const std::string text = sequence == nullptr ? "" : sequence;
    return text.substr(0, text.find("$<"));  // A delay follows that.
}

// ncurses would handle these in whichever thread they reach. ringside reads them from a descriptor.
class KeptDispositions {
public:
    KeptDispositions() {
        for (const int signal : {SIGINT, SIGTERM, SIGTSTP, SIGWINCH}) {
            sigaction(signal, nullptr, &actions_[signal]);
        }
    }
    KeptDispositions(const KeptDispositions&) = delete;
    KeptDispositions& operator=(const KeptDispositions&) = delete;
    ~KeptDispositions() {
        for (const auto& [signal, action] : actions_) {
            sigaction(signal, &action, nullptr);
        }
    }

private:
    std::map<int, struct sigaction> actions_;
};

// By then a shell may have set the modes that it wants.
Result<CleanupProcess> restore_if_killed(int fd, const termios& original) {
    termios ours{};
    tcgetattr(fd, &ours);
    const std::string leaving =
        sequence_for("sgr0") + sequence_for("rmkx") + sequence_for("cnorm") + sequence_for("rmcup");
    return CleanupProcess::start({fd}, [&] {
        if (termios now{}; tcgetattr(fd, &now) == 0 && now.c_lflag == ours.c_lflag &&
                           now.c_iflag == ours.c_iflag) {
            tcsetattr(fd, TCSANOW, &original);
        }
        std::ignore = write_all(fd, bytes_of(leaving));
    });
}

bool start_colours() {
    if (environment("NO_COLOR") || !has_colors() || start_color() == ERR ||
        use_default_colors() == ERR) {
        return false;
    }
    for (const Ink ink : kEvery<Ink>) {
        init_pair(static_cast<short>(number(ink) + 1), kLooks[ink].colour, kOwnColour);
    }
    return true;
}

// Ctrl-C still sends its signal. Ctrl-S would stall the picture, and the end of the run with it.
void take_keys_at_once(int fd) {
    constexpr int kEscapeMilliseconds = 25;
    cbreak();
    noecho();
    keypad(stdscr, true);
    nodelay(stdscr, true);
    set_escdelay(kEscapeMilliseconds);
    curs_set(0);
    if (termios modes{}; tcgetattr(fd, &modes) == 0) {
        modes.c_iflag &= ~tcflag_t{IXON};
        tcsetattr(fd, TCSANOW, &modes);
        def_prog_mode();
    }
}

int close_stream(FILE* stream) {
    return fclose(stream);
}

}  // namespace

struct CursesScreen::State {
    KeptDispositions dispositions{};
    Owned<FILE, close_stream> tty{fopen("/dev/tty", "r+e")};
    Owned<SCREEN, delscreen> screen{};
    std::optional<CleanupProcess> restorer{};
    bool has_colours = false;
    // NOLINTNEXTLINE(concurrency-mt-unsafe): the locale is set before there are threads.
    bool has_utf8 = std::string_view{nl_langinfo(CODESET)} == "UTF-8";
};

CursesScreen::CursesScreen(std::unique_ptr<State> state) : state_(std::move(state)) {}

Result<std::unique_ptr<CursesScreen>> CursesScreen::open() {
    auto state = std::make_unique<State>();
    termios original{};
    if (!state->tty || tcgetattr(fileno(state->tty.get()), &original) != 0) {
        return fail("there is no terminal; with ssh or docker, add -t");
    }
    use_env(false);  // LINES and COLUMNS would hold after a resize too.
    use_tioctl(true);
    state->screen.reset(newterm(nullptr, state->tty.get(), state->tty.get()));
    const auto unusable =
        fail("the terminal '{}' is unknown or cannot move its cursor; try TERM=xterm",
             environment("TERM").value_or(""));
    if (!state->screen) {
        return unusable;
    }
    std::unique_ptr<CursesScreen> screen{new CursesScreen{std::move(state)}};
    if (sequence_for("cup").empty()) {
        return unusable;
    }
    screen->state_->has_colours = start_colours();
    take_keys_at_once(screen->fd());
    screen->state_->restorer = TRY(restore_if_killed(screen->fd(), original));
    return screen;
}

CursesScreen::~CursesScreen() {
    step_aside();
    if (auto& restorer = state_->restorer) {
        restorer->cancel();
    }
}

int CursesScreen::fd() const {
    return fileno(state_->tty.get());
}

std::vector<terminal::KeyPress> CursesScreen::take_keys() {
    set_term(state_->screen.get());
    std::vector<terminal::KeyPress> presses;
    for (int code = wgetch(stdscr); code != ERR; code = wgetch(stdscr)) {
        if (const auto press = key_press_of(code)) {
            presses.push_back(*press);
        } else if (code == '\f') {
            clearok(curscr, true);  // Ctrl-L, after something else has written to the terminal.
        }
    }
    return presses;
}

terminal::Size CursesScreen::measure() {
    set_term(state_->screen.get());
    if (winsize size{}; ioctl(fd(), TIOCGWINSZ, &size) == 0 && size.ws_row > 0 && size.ws_col > 0 &&
                        is_term_resized(size.ws_row, size.ws_col)) {
        resize_term(size.ws_row, size.ws_col);
        clearok(curscr, true);
    }
    return {static_cast<std::size_t>(COLS), static_cast<std::size_t>(LINES)};
}

void CursesScreen::draw(const terminal::Screen& screen) {
    for (int row = 0; const terminal::Line& line : screen) {
        wmove(stdscr, row++, 0);
        for (const auto& [text, ink] : line) {
            const bool has_colours = state_->has_colours;
            wattr_set(stdscr, has_colours ? kLooks[ink].in_colour : kLooks[ink].without_colour,
                      static_cast<short>(has_colours ? number(ink) + 1 : 0), nullptr);
            waddstr(stdscr, (state_->has_utf8 ? text : terminal::to_ascii(text)).c_str());
        }
    }
    wrefresh(stdscr);
}

void CursesScreen::step_aside() {
    set_term(state_->screen.get());
    endwin();
}

}  // namespace ringside
