#include "report/terminal/pages.h"

#include <algorithm>

#include "base/text.h"
#include "report/terminal/listings.h"

namespace ringside::terminal {
namespace {

using Hint = std::pair<std::string_view, std::string_view>;

constexpr std::array<Hint, 18> kHelp{{
    {"Up Down j k", "move the cursor; also PgUp, PgDn, Home, End"},
    {"Enter", "open a domain: a VM, a container, a service or a program"},
    {"Tab 1 2 3 4", "its threads, functions, off-CPU reasons and stutters"},
    {"g", "the processes on the GPUs"},
    {"d", "all of who delayed whom"},
    {"Esc", "clear the filter, or go back"},
    {"s < > F6", "sort by the next or the previous column"},
    {"P M W", "sort by CPU, by memory, by waiting"},
    {"r I", "reverse the order"},
    {"/ F4", "filter by name, kind, namespace, pod or image"},
    {"Space p", "pause or go on; measuring does not stop"},
    {"+ -", "zoom in and out"},
    {"Left Right", "move in time, once paused or in a recording"},
    {"? h F1", "this list"},
    {"q F10", "leave"},
    {"CPU% WAIT%", "time on a CPU, and waiting for one; 100 is one thread's time"},
    {"THROT%", "time held back by a CPU quota; – is unknown, never zero"},
    {"Lanes", "· was not measured, ╱ is unknown, yellow is waiting"},
}};

constexpr std::array<Hint, 8> kDomainsHints{{{"Enter", "open"},
                                             {"s", "sort"},
                                             {"/", "filter"},
                                             {"Space", "pause"},
                                             {"+-", "zoom"},
                                             {"g", "GPUs"},
                                             {"?", "help"},
                                             {"q", "quit"}}};
constexpr std::array<Hint, 8> kInnerHints{{{"Esc", "back"},
                                           {"Tab", "next"},
                                           {"s", "sort"},
                                           {"/", "filter"},
                                           {"Space", "pause"},
                                           {"+-", "zoom"},
                                           {"?", "help"},
                                           {"q", "quit"}}};

void append(Screen& screen, const Screen& more) {
    screen.insert(screen.end(), more.begin(), more.end());
}

Line joined(Line line, const Line& more) {
    line.insert(line.end(), more.begin(), more.end());
    return line;
}

Line remark(std::string_view text, Ink ink = Ink::faint) {
    return {{fmt::format(" {}", printable(text)), ink}};
}

class PageLayout {
public:
    PageLayout(const Browser& browser, const Browser::Context& context, const Status& status)
        : browser_(browser), context_(context), status_(status) {}

    [[nodiscard]] Screen draw() const;

private:
    [[nodiscard]] Screen draw_top() const;
    [[nodiscard]] Line draw_bottom() const;
    [[nodiscard]] Line draw_time_axis() const;
    [[nodiscard]] Line draw_row(const Listing& listing, const Row& row, bool has_lanes) const;
    [[nodiscard]] Screen draw_timeline(const Listing& listing, bool has_axis) const;
    [[nodiscard]] Screen draw_table(std::size_t rows) const;
    [[nodiscard]] Screen draw_worst_delays(std::size_t rows) const;
    [[nodiscard]] Screen draw_machine(std::size_t rows) const;
    [[nodiscard]] Screen draw_domain(std::size_t rows) const;
    [[nodiscard]] Screen draw_body(std::size_t rows) const;

    const Browser& browser_;
    const Browser::Context& context_;
    const Status& status_;
    const Summary& summary_ = context_.overview.summary;
    const View& view_ = context_.overview.lanes.view;
    std::size_t width_ = context_.size.columns;
    std::size_t lane_width_ = lane_columns(context_.size);
    std::size_t figures_width_ = width_ - std::min(lane_width_ + 1, width_);
};

Screen PageLayout::draw_top() const {
    const HealthSummary& health = summary_.health;
    const bool is_latest = status_.follows_present && summary_.window.start > view_.measured.start;
    Line title{{" ringside", Ink::strong},
               {fmt::format("  {}", shorten(printable(status_.source), 24))}};
    if (status_.is_paused) {
        title.push_back({"  PAUSED", Ink::wait});
    }
    title.push_back({fmt::format("  figures of {}{}", is_latest ? "the last " : "",
                                 format_duration(summary_.window.length()))});
    if (const std::int64_t lost = health.counters[Counter::lost]; lost > 0) {
        title.push_back({fmt::format("  {} records lost", lost), Ink::alert});
    }
    const auto& sensors = summary_.system.sensors;
    if (const auto used = sensors[SystemSensor::memory_used]) {
        title.push_back({fmt::format("  memory {} of {}", format_bytes(*used),
                                     bytes_cell(sensors[SystemSensor::memory_total]).text)});
    }
    Screen top{title};
    std::vector<SourceStatus> missing;
    std::ranges::copy_if(health.sources, std::back_inserter(missing), is_mendable);
    if (const std::vector<std::string> lines = explain_sources(missing); !lines.empty()) {
        top.push_back(remark(fmt::format("without {}", lines.front()), Ink::wait));
    }
    return top;
}

Line PageLayout::draw_bottom() const {
    const std::string filter = printable(browser_.state().filter);
    if (browser_.is_typing()) {
        return {{" Filter:", Ink::heading},
                {fmt::format(" {}_", filter)},
                {"   Enter keeps it, Esc clears it", Ink::faint}};
    }
    if (!status_.notice.empty()) {
        return remark(status_.notice, Ink::wait);
    }
    Line line;
    if (!filter.empty()) {
        line.push_back({fmt::format(" /{}", filter), Ink::wait});
    }
    for (const auto& [key, word] : browser_.page() == Page::domains ? kDomainsHints : kInnerHints) {
        if (key != "Tab" || browser_.is_in_domain()) {
            line.insert(line.end(),
                        {{fmt::format(" {}", key), Ink::strong}, {fmt::format(" {} ", word)}});
        }
    }
    return line;
}

Line PageLayout::draw_time_axis() const {
    const Interval shown = view_.grid.interval();
    const int decimals = shown.length() < 100ms ? 6 : 2;
    const auto from_origin = [&](Timestamp time) {
        return fmt::format("{:.{}f} s", seconds_of(std::max(time - context_.origin, 0ns)),
                           decimals);
    };
    const bool is_now = status_.follows_present && !status_.is_paused;
    const std::string first =
        is_now ? fmt::format("{} ago", format_duration(shown.length())) : from_origin(shown.start);
    const std::string last = is_now ? "now" : from_origin(shown.end);
    const std::size_t room = lane_width_ - std::min(display_width(first), lane_width_);
    return {{fmt::format(" {}{:>{}}", first, last, room), Ink::heading}};
}

Line PageLayout::draw_row(const Listing& listing, const Row& row, bool has_lanes) const {
    if (row.cells.size() == 1) {
        return remark(row.cells.front().text, row.cells.front().ink);
    }
    if (!has_lanes) {
        return listing.draw_cells(row, width_);
    }
    return joined(joined(listing.draw_cells(row, figures_width_), {{" "}}),
                  draw_lane(row.lane, view_, lane_width_));
}

Screen PageLayout::draw_timeline(const Listing& listing, bool has_axis) const {
    if (listing.rows.empty()) {
        return {remark(fmt::format("{}: {}", listing.columns.front().heading, listing.if_empty))};
    }
    const Line axis = has_axis ? draw_time_axis() : Line{};
    Screen screen{fit(joined(listing.draw_headings(figures_width_), axis), width_, Ink::heading)};
    for (const Row& row : listing.rows) {
        screen.push_back(draw_row(listing, row, true));
    }
    return screen;
}

// The page's own table, which has the cursor. It takes all of the rows.
Screen PageLayout::draw_table(std::size_t rows) const {
    const Listing listing = browser_.listing(context_);
    const bool has_lanes = browser_.page() == Page::domains;
    const std::size_t cursor = browser_.cursor_in(listing);
    Screen detail;
    if (!has_lanes && !listing.rows.empty()) {
        detail = wrap(printable(listing.rows[cursor].detail), width_, Ink::plain);
        detail.resize(std::min(detail.size(), rows / 3));
    }
    const std::size_t room = std::max<std::size_t>(rows - detail.size(), 2) - 1;
    Screen screen{
        fit(listing.draw_headings(has_lanes ? figures_width_ : width_, &browser_.state().sorting),
            width_, Ink::heading)};
    for (std::size_t place = cursor / room * room;
         place < listing.rows.size() && screen.size() <= room; ++place) {
        Row row = listing.rows[place];
        for (Cell& cell : row.cells) {
            cell.ink = place == cursor ? Ink::selected : cell.ink;
        }
        screen.push_back(draw_row(listing, row, has_lanes));
    }
    if (listing.rows.empty()) {
        screen.push_back(remark(listing.if_empty));
    }
    screen.resize(room + 1);
    append(screen, detail);
    return screen;
}

Screen PageLayout::draw_worst_delays(std::size_t rows) const {
    Listing listing = list_delays(summary_);
    listing.sort({});
    const std::size_t width =
        std::min<std::size_t>(width_, std::max<std::size_t>(figures_width_, 64));
    const Line more{{listing.rows.size() > rows ? "   d lists all" : "", Ink::heading}};
    Screen screen{fit(joined(listing.draw_headings(width), more), width_, Ink::heading)};
    for (const Row& row : listing.rows) {
        screen.push_back(listing.draw_cells(row, width));
    }
    screen.push_back(listing.rows.empty() ? remark(listing.if_empty) : Line{});
    screen.resize(rows + 1);
    return screen;
}

// The domains get the rows that the others leave, and at least a third.
Screen PageLayout::draw_machine(std::size_t rows) const {
    const Overview& overview = context_.overview;
    Screen screen = draw_timeline(list_cpus(overview, rows / 5, context_.size), true);
    append(screen, draw_timeline(list_gpus(overview, std::max<std::size_t>(rows / 5, 1)), false));
    Screen delays = draw_worst_delays(std::max<std::size_t>(rows / 7, 1));
    delays.resize(std::min(delays.size(), rows / 4));
    screen.resize(std::min(screen.size(), rows - rows / 3 - delays.size()));
    append(screen, draw_table(rows - screen.size() - delays.size()));
    append(screen, delays);
    return screen;
}

Screen PageLayout::draw_domain(std::size_t rows) const {
    constexpr std::array<std::pair<Page, std::string_view>, 4> kTabs{
        {{Page::threads, " 1 Threads "},
         {Page::functions, " 2 Functions "},
         {Page::off_cpu, " 3 Off-CPU "},
         {Page::stutters, " 4 Stutters "}}};
    Listing own = list_domains(context_.overview, width_ >= Browser::kWideColumns);
    std::erase_if(own.rows, [this](const Row& row) { return row.key != browser_.domain(); });
    own.if_empty = "it has done nothing in this time";
    Screen screen{remark(browser_.about_domain(), Ink::strong)};
    append(screen, draw_timeline(own, true));
    screen.emplace_back();
    for (const auto& [page, words] : kTabs) {
        screen.back().push_back(
            {std::string{words}, page == browser_.page() ? Ink::selected : Ink::plain});
    }
    append(screen, draw_table(rows - std::min(screen.size(), rows)));
    return screen;
}

Screen PageLayout::draw_body(std::size_t rows) const {
    if (browser_.shows_help()) {
        Screen screen{fit({{" KEYS", Ink::heading}}, width_, Ink::heading)};
        for (const auto& [keys, meaning] : kHelp) {
            screen.push_back({{fmt::format(" {:<14}", keys), Ink::strong}, {std::string{meaning}}});
        }
        return screen;
    }
    if (browser_.page() == Page::domains) {
        return draw_machine(rows);
    }
    if (browser_.is_in_domain()) {
        return draw_domain(rows);
    }
    Screen screen;
    if (browser_.page() == Page::gpu_processes && !summary_.gpus.empty()) {
        screen = draw_timeline(list_gpus(context_.overview, rows / 2), true);
    }
    append(screen, draw_table(rows - std::min(screen.size(), rows)));
    return screen;
}

Screen PageLayout::draw() const {
    const std::size_t rows = std::max<std::size_t>(context_.size.rows, 1);
    Screen screen = draw_top();
    append(screen, draw_body(rows - std::min(screen.size() + 1, rows)));
    screen.resize(rows - 1);
    screen.push_back(browser_.shows_help() ? remark("any key goes back") : draw_bottom());
    for (Line& line : screen) {
        line = fit(line, width_);
    }
    return screen;
}

}  // namespace

std::size_t lane_columns(Size size) {
    // A live run keeps 128 columns of a second.
    constexpr std::size_t kMostColumns = 120;
    const std::size_t figures = size.columns >= Browser::kWideColumns ? 58 : 38;
    const std::size_t names = std::clamp<std::size_t>(size.columns / 5, 16, 40);
    return std::clamp<std::size_t>(size.columns - std::min(figures + names, size.columns), 1,
                                   kMostColumns);
}

Screen draw_page(const Browser& browser, const Browser::Context& context, const Status& status) {
    return PageLayout{browser, context, status}.draw();
}

}  // namespace ringside::terminal
