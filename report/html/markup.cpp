#include "report/html/markup.h"

#include "base/text.h"

namespace ringside {
namespace {

constexpr std::size_t kLongestPageText = 1500;  // In bytes.

// The browser itself then refuses every script and every request.
constexpr std::string_view kPagePolicy =
    "default-src 'none'; style-src 'unsafe-inline'; img-src data:; base-uri 'none'; "
    "form-action 'none'";

// Without an icon of its own, a browser asks the page's server for one.
constexpr std::string_view kPageIcon =
    "data:image/svg+xml,%3Csvg%20xmlns=%22http%3A%2F%2Fwww.w3.org%2F2000%2Fsvg%22%20"
    "viewBox=%220%200%2016%2016%22%3E%3Ccircle%20cx=%228%22%20cy=%228%22%20r=%225.5%22%20"
    "fill=%22none%22%20stroke=%22%233b82d6%22%20stroke-width=%223%22%2F%3E%3C%2Fsvg%3E";

std::string_view entity_for(char letter) {
    switch (letter) {
        case '&':
            return "&amp;";
        case '<':
            return "&lt;";
        case '>':
            return "&gt;";
        case '"':
            return "&quot;";
        case '\'':
            return "&#39;";
        default:
            return "";
    }
}

std::string cut_for_page(std::string_view text) {
    if (text.size() <= kLongestPageText) {
        return printable(text);
    }
    std::size_t end = kLongestPageText;
    while (end > 0 && (static_cast<unsigned char>(text[end]) & 0xc0U) == 0x80U) {
        --end;  // It is inside a character.
    }
    return printable(text.substr(0, end)) + "…";
}

Html definition_list(std::string_view style, const LabelledValues& entries) {
    Html items;
    for (const auto& [label, value] : entries) {
        if (!value.empty()) {
            items += html("<div><dt>{}</dt><dd>{}</dd></div>", label, value);
        }
    }
    return items.empty() ? items : html("<dl class=\"{}\">{}</dl>\n", style, items);
}

}  // namespace

std::string as_markup(std::string_view text) {
    std::string escaped;
    for (const char letter : cut_for_page(text)) {
        if (const std::string_view entity = entity_for(letter); entity.empty()) {
            escaped += letter;
        } else {
            escaped += entity;
        }
    }
    return escaped;
}

std::string number_of(std::int64_t count, std::string_view thing) {
    return fmt::format("{} {}{}", fmt::group_digits(count), thing, count == 1 ? "" : "s");
}

Html note_html(std::string_view text) {
    return html("<p class=\"note\">{}</p>\n", text);
}

Html share_bar(double share) {
    return html(R"(<span class="bar"><i style="width:{:.1f}%"></i></span>)", 100 * share);
}

Html preformatted(std::string_view text, std::size_t most_bytes) {
    Html lines;
    while (!text.empty() && lines.size() < most_bytes) {
        const auto [line, rest] = split_once(text, '\n');
        lines += html("{}\n", line);
        text = rest;
    }
    return html("<pre tabindex=\"0\">{}</pre>\n{}", lines,
                text.empty() ? Html{} : note_html("The rest is left out, to keep the page small."));
}

Html fact_list(const LabelledValues& facts) {
    return definition_list("facts", facts);
}

Html figure_tiles(const LabelledValues& figures) {
    return definition_list("tiles", figures);
}

Html table_html(const TableRow& headings, const std::vector<TableRow>& rows,
                std::size_t text_columns) {
    const auto style_of = [text_columns](std::size_t column) {
        return column < text_columns ? html(" class=\"name\"") : Html{};
    };
    Html head;
    for (std::size_t column = 0; column < headings.size(); ++column) {
        head += html("<th{}>{}</th>", style_of(column), headings[column]);
    }
    Html body;
    for (const TableRow& row : rows) {
        Html cells;
        for (std::size_t column = 0; column < row.size(); ++column) {
            cells += html("<td{}>{}</td>", style_of(column), row[column]);
        }
        body += html("<tr>{}</tr>\n", cells);
    }
    return html(
        "<div class=\"table\"><table><thead><tr>{}</tr></thead>\n<tbody>{}</tbody></table></div>\n",
        head, body);
}

std::string whole_page(std::string_view title, std::string_view subtitle,
                       const std::vector<PageSection>& sections) {
    Html links;
    Html body;
    for (const PageSection& section : sections) {
        if (!section.body.empty()) {
            links += html("<a href=\"#{}\">{}</a> ", section.id, section.heading);
            body += html("<section id=\"{}\">\n<h2>{}</h2>\n{}</section>\n", section.id,
                         section.heading, section.body);
        }
    }
    return html(R"(<!DOCTYPE html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="{0}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta name="color-scheme" content="light dark">
<title>{1} · ringside</title>
<link rel="icon" href="{2}">
<style>{3}</style>
</head>
<body>
<header><p class="brand">ringside</p><h1>{1}</h1><p>{4}</p><nav>{5}</nav></header>
<main>
{6}</main>
</body>
</html>
)",
                Html{std::string{kPagePolicy}}, title, kPageIcon, page_style(), subtitle, links,
                body)
        .markup;
}

}  // namespace ringside
