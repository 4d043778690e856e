#include "report/terminal/browser.h"

#include <algorithm>

#include "base/text.h"
#include "report/terminal/listings.h"

namespace ringside::terminal {
namespace {

constexpr std::size_t kLongestFilter = 64;
constexpr std::array kDomainPages{Page::threads, Page::functions, Page::off_cpu, Page::stutters};

Page domain_page_after(Page page, std::size_t steps) {
    const std::size_t place = number(page) - number(kDomainPages.front()) + steps;
    return kDomainPages.at(place % kDomainPages.size());
}

Listing list_page(Page page, const std::string& domain, const Browser::Context& context) {
    const Summary& summary = context.overview.summary;
    switch (page) {
        case Page::gpu_processes:
            return list_gpu_processes(summary);
        case Page::delays:
            return list_delays(summary);
        case Page::threads:
            return list_threads(summary, domain);
        case Page::functions:
            return list_functions(summary, domain);
        case Page::off_cpu:
            return list_off_cpu(summary, domain);
        case Page::stutters:
            return list_stutters(summary, domain, context.origin);
        default:
            return list_domains(context.overview, context.size.columns >= Browser::kWideColumns);
    }
}

Request request_for(char letter) {
    constexpr std::array<std::pair<std::string_view, Request>, 4> kRequests{
        {{"qQ", Request::quit},
         {" pZ", Request::pause},
         {"+=", Request::zoom_in},
         {"-_", Request::zoom_out}}};
    for (const auto& [letters, request] : kRequests) {
        if (letters.contains(letter)) {
            return request;
        }
    }
    return Request::none;
}

}  // namespace

Listing Browser::listing(const Context& context) const {
    Listing listing = list_page(page_, domain_, context);
    listing.filter(state().filter);
    listing.sort(state().sorting);
    return listing;
}

std::size_t Browser::cursor_in(const Listing& listing) const {
    const auto found = std::ranges::find(listing.rows, state().cursor, &Row::key);
    return found == listing.rows.end() ? 0 : static_cast<std::size_t>(found - listing.rows.begin());
}

void Browser::move_cursor(std::ptrdiff_t rows, const Listing& listing) {
    if (!listing.rows.empty()) {
        const auto place =
            std::clamp<std::ptrdiff_t>(static_cast<std::ptrdiff_t>(cursor_in(listing)) + rows, 0,
                                       std::ssize(listing.rows) - 1);
        pages_[page_].cursor = place == 0 ? "" : listing.rows[static_cast<std::size_t>(place)].key;
    }
}

void Browser::shift_sorting(std::size_t columns, const Listing& listing) {
    Sorting& sorting = pages_[page_].sorting;
    const std::size_t column = (listing.column_of(sorting) + columns) % listing.columns.size();
    sorting = {std::string{listing.columns[column].heading}};
}

void Browser::open_domain(const Listing& listing) {
    if (page_ != Page::domains || listing.rows.empty()) {
        return;
    }
    const Row& row = listing.rows[cursor_in(listing)];
    pages_[page_].cursor = domain_ = row.key;
    about_domain_ = row.detail;
    for (const Page page : kDomainPages) {
        pages_[page] = {pages_[page].sorting};
    }
    page_ = Page::threads;
}

void Browser::go_back() {
    if (state().filter.empty()) {
        page_ = Page::domains;
    } else {
        pages_[page_].filter.clear();
    }
}

void Browser::type(const KeyPress& press) {
    std::string& filter = pages_[page_].filter;
    if (press.key == Key::text && filter.size() < kLongestFilter) {
        filter += press.text;
    } else if (press.key == Key::backspace) {
        drop_last_character(filter);
    } else if (press.key == Key::escape) {
        filter.clear();
    }
    is_typing_ = press.key == Key::text || press.key == Key::backspace;
}

void Browser::navigate(Key key, const Context& context) {
    const Listing shown = listing(context);
    const auto screenful = static_cast<std::ptrdiff_t>(context.size.rows / 2);
    const std::map<Key, std::ptrdiff_t> moves{{Key::up, -1},
                                              {Key::down, 1},
                                              {Key::page_up, -screenful},
                                              {Key::page_down, screenful},
                                              {Key::home, -std::ssize(shown.rows)},
                                              {Key::end, std::ssize(shown.rows)}};
    if (moves.contains(key)) {
        move_cursor(moves.at(key), shown);
    } else if (key == Key::enter) {
        open_domain(shown);
    } else if (key == Key::escape || key == Key::backspace) {
        go_back();
    } else if (is_in_domain()) {
        page_ = domain_page_after(page_, key == Key::tab ? 1 : kDomainPages.size() - 1);
    }
}

Request Browser::obey(char letter, const Context& context) {
    const auto is_among = [letter](std::string_view letters) { return letters.contains(letter); };
    const std::map<char, std::string> sortings{{'P', "CPU%"}, {'M', "MEM"}, {'W', "WAIT%"}};
    if (is_among("?h")) {
        shows_help_ = true;
    } else if (is_among("/\\")) {
        is_typing_ = true;
        pages_[page_].filter.clear();
    } else if (is_among("jk")) {
        navigate(letter == 'j' ? Key::down : Key::up, context);
    } else if (is_among("s>.<,")) {
        const Listing shown = listing(context);
        shift_sorting(is_among("<,") ? shown.columns.size() - 1 : 1, shown);
    } else if (is_among("rI")) {
        pages_[page_].sorting.is_reversed = !state().sorting.is_reversed;
    } else if (sortings.contains(letter)) {
        pages_[page_].sorting = {sortings.at(letter)};
    } else if (is_among("gd")) {
        const Page page = letter == 'g' ? Page::gpu_processes : Page::delays;
        page_ = page_ == page ? Page::domains : page;
    } else if (is_among("1234")) {
        open_domain(listing(context));
        page_ = is_in_domain() ? kDomainPages.at(static_cast<std::size_t>(letter - '1')) : page_;
    }
    return request_for(letter);
}

Request Browser::press(const KeyPress& press, const Context& context) {
    if (shows_help_) {
        shows_help_ = false;
        return press.text == "q" ? Request::quit : Request::none;
    }
    if (is_typing_) {
        type(press);
        return Request::none;
    }
    if (press.key == Key::left || press.key == Key::right) {
        return press.key == Key::left ? Request::earlier : Request::later;
    }
    if (press.key != Key::text) {
        navigate(press.key, context);
        return Request::none;
    }
    return press.text.size() == 1 ? obey(press.text.front(), context) : Request::none;
}

}  // namespace ringside::terminal
