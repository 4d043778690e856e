// Where the user is in the terminal view, and what each key does there.
#pragma once

#include "query/view/overview.h"
#include "report/terminal/listing.h"

namespace ringside::terminal {

// The last four are one domain's.
enum class Page : std::uint8_t {
    domains,
    gpu_processes,
    delays,
    threads,
    functions,
    off_cpu,
    stutters,
    count
};

enum class Key : std::uint8_t {
    text,
    up,
    down,
    left,
    right,
    page_up,
    page_down,
    home,
    end,
    enter,
    escape,
    backspace,
    tab,
    back_tab,
};

struct KeyPress {
    Key key;
    std::string text{};  // One character.
};

// What a key asks of the source of the figures, or of the program.
enum class Request : std::uint8_t { none, quit, pause, zoom_in, zoom_out, earlier, later };

class Browser {
public:
    static constexpr std::size_t kWideColumns = 120;

    struct PageState {
        Sorting sorting{};
        std::string filter{};
        std::string cursor{};  // The key of its row. With none, it is on the first.
    };

    // What the keys move about in.
    struct Context {
        const Overview& overview;
        Size size;
        Timestamp origin;  // The start of the run.
    };

    [[nodiscard]] Request press(const KeyPress& press, const Context& context);

    // The page's table, filtered and sorted.
    [[nodiscard]] Listing listing(const Context& context) const;
    [[nodiscard]] std::size_t cursor_in(const Listing& listing) const;

    [[nodiscard]] Page page() const { return page_; }
    [[nodiscard]] const PageState& state() const { return pages_[page_]; }
    [[nodiscard]] bool is_in_domain() const { return page_ >= Page::threads; }
    [[nodiscard]] const std::string& domain() const { return domain_; }
    [[nodiscard]] const std::string& about_domain() const { return about_domain_; }
    [[nodiscard]] bool is_typing() const { return is_typing_; }
    [[nodiscard]] bool shows_help() const { return shows_help_; }
    // Functions and stutters cost the most to copy.
    [[nodiscard]] bool needs_lists() const {
        return page_ == Page::functions || page_ == Page::stutters;
    }

private:
    void type(const KeyPress& press);
    void navigate(Key key, const Context& context);
    [[nodiscard]] Request obey(char letter, const Context& context);
    void move_cursor(std::ptrdiff_t rows, const Listing& listing);
    void shift_sorting(std::size_t columns, const Listing& listing);
    void open_domain(const Listing& listing);
    void go_back();

    Page page_ = Page::domains;
    EnumArray<Page, PageState> pages_{};
    std::string domain_;
    std::string about_domain_;
    bool is_typing_ = false;
    bool shows_help_ = false;
};

}  // namespace ringside::terminal
