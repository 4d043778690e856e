// The user's terminal, through ncurses. One thread at a time may use it.
#pragma once

#include <memory>

#include "base/error.h"
#include "report/terminal/browser.h"

namespace ringside {

class CursesScreen {
public:
    // Takes over the controlling terminal, whatever the standard streams are. It is put back as it
    // was when this goes, and also if ringside is killed.
    static Result<std::unique_ptr<CursesScreen>> open();
    CursesScreen(const CursesScreen&) = delete;
    CursesScreen& operator=(const CursesScreen&) = delete;
    ~CursesScreen();

    // Readable when there are keys, and once the terminal has gone.
    [[nodiscard]] int fd() const;
    [[nodiscard]] std::vector<terminal::KeyPress> take_keys();

    // Asks the terminal for its size.
    terminal::Size measure();
    void draw(const terminal::Screen& screen);
    // Gives the terminal back until the next picture.
    void step_aside();

private:
    struct State;

    explicit CursesScreen(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace ringside
