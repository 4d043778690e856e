// The page of `ringside compare`. It draws that command's JSON, in which any number can be null.
#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "base/text.h"
#include "base/time.h"
#include "report/compare/report_fields.h"
#include "report/html/html.h"
#include "report/html/markup.h"

namespace ringside {
namespace {

constexpr std::size_t kChangesInSight = 5;  // Of each list. The rest are a click further.
constexpr std::size_t kRunsDescribed = 50;  // Of each side.
constexpr std::size_t kWidestChangeName = 160;
constexpr double kLeastSwing = 0.1;  // A change that fills half of a bar is at least this.

struct ChangeList {
    std::string_view key;
    std::string_view heading;
};

constexpr std::array kChangeLists{
    ChangeList{"functions", "Functions"}, ChangeList{"causes", "Time lost in stutters"},
    ChangeList{"waits", "Waits"},         ChangeList{"zones", "Zones"},
    ChangeList{"engines", "GPU engines"}, ChangeList{"domains", "Domains"},
    ChangeList{"counters", "Counters"}};

std::string words_in(const Document& value) {
    if (value.is_string()) {
        return value.get<std::string>();
    }
    return value.is_number() ? value.dump() : "";
}

std::string words_at(const Document& object, std::string_view key) {
    return words_in(field_at(object, key));
}

std::optional<double> number_at(const Document& object, std::string_view key) {
    const Document& value = field_at(object, key);
    return value.is_number() ? std::optional{value.get<double>()} : std::nullopt;
}

// With three digits that count, or all that come before the point.
std::string amount_with_unit(double amount, std::string_view unit) {
    const double size = std::abs(amount);
    const std::string sign = amount < 0 ? "−" : "";
    if (unit == "bytes") {
        return sign + format_bytes(size);
    }
    int decimals = 0;
    if (size != std::floor(size) || (size > 0 && !unit.empty())) {
        decimals = std::clamp(2 - static_cast<int>(std::floor(std::log10(size))), 0, 4);
    }
    return fmt::format("{}{:.{}f}{}{}", sign, size, decimals, unit.empty() ? "" : "\u00a0", unit);
}

std::string amount_of_side(const Document& row, std::string_view side) {
    const std::optional<double> amount = number_at(row, side);
    if (!amount) {
        return "unknown";
    }
    return (words_at(row, "at_most") == side || words_at(row, "at_most") == "both" ? "<" : "") +
           amount_with_unit(*amount, words_at(row, "unit"));
}

std::string signed_difference(const Document& row) {
    const std::optional<double> difference = number_at(row, "difference");
    if (!difference) {
        return "–";
    }
    return (*difference > 0 ? "+" : "") + amount_with_unit(*difference, words_at(row, "unit"));
}

std::string signed_percentage(double change) {
    return fmt::format("{}{:.{}f}%", change < 0 ? "−" : "+", 100 * std::abs(change),
                       std::abs(change) < 1 ? 1 : 0);
}

// It is also a class of the style sheet.
std::string verdict_style(const Document& row) {
    const std::string verdict = words_at(row, "verdict");
    return is_listed(verdict, "better worse same") ? verdict : "unclear";
}

// A bar from the middle, over a band for the noise. Both are shares of half its width.
Html swing_bar(const Document& row, std::optional<double> swing, std::optional<double> noise) {
    const auto reach = [](double share) { return 50 * std::clamp(share, 0.0, 1.0); };
    Html bars;
    if (noise) {
        bars += html(R"(<i class="span same" style="left:{0:.1f}%;right:{0:.1f}%"></i>)",
                     50 - reach(*noise));
    }
    if (swing) {
        bars += html(R"(<i style="left:{:.1f}%;right:{:.1f}%"></i>)", 50 - reach(-*swing),
                     50 - reach(*swing));
    }
    return html(R"(<span class="swing {}">{}</span>)", verdict_style(row), bars);
}

Html change_row(const Document& row, std::string_view name, const Html& bar,
                std::string_view change, std::string_view small_print) {
    return html(
        "<div class=\"change\"><span>{}</span><span class=\"values\">{} → {}</span>{}"
        "<b>{}<small>{}</small></b><span class=\"verdict {}\">{}</span></div>\n",
        shorten(printable(name), kWidestChangeName), amount_of_side(row, "a"),
        amount_of_side(row, "b"), bar, change, small_print, verdict_style(row),
        words_at(row, "verdict"));
}

double largest_size_of(const Document& rows, std::string_view key) {
    double largest = 0;
    for (const Document& row : rows) {
        largest = std::max(largest, std::abs(number_at(row, key).value_or(0)));
    }
    return largest;
}

std::optional<double> scaled_at(const Document& row, std::string_view key, double full) {
    const std::optional<double> value = number_at(row, key);
    return value && full > 0 ? std::optional{*value / full} : std::nullopt;
}

Html compared_metrics(const Document& comparison) {
    const Document& metrics = field_at(comparison, "metrics");
    const double full = std::clamp(1.25 * largest_size_of(metrics, "change"), kLeastSwing, 0.5);
    Html rows;
    for (const Document& row : metrics) {
        const std::optional<double> change = number_at(row, "change");
        const std::optional<double> noise = number_at(row, "noise");
        const std::string label = words_at(row, "label");
        rows += change_row(
            row, label.empty() ? words_at(row, "name") : label,
            swing_bar(row, scaled_at(row, "change", full), scaled_at(row, "noise", full)),
            change ? signed_percentage(*change) : signed_difference(row),
            noise ? fmt::format("noise ±{:.1f}%", 100 * *noise) : "");
    }
    if (rows.empty()) {
        return rows;
    }
    return html("{}{}",
                note_html("From A to B. A change within the noise is not called better or worse."),
                rows);
}

Html compared_list(const Document& rows, std::string_view key, double largest_time) {
    Html in_sight;
    Html rest;
    std::size_t count = 0;
    for (const Document& row : rows) {
        const bool is_time = words_at(row, "unit") == "ms";
        const std::optional<double> change = number_at(row, "change");
        const std::string name = words_at(row, "name");
        Html& list = count < kChangesInSight ? in_sight : rest;
        list +=
            change_row(row, key == "functions" ? brief_function_name(name) : name,
                       swing_bar(row, scaled_at(row, "difference", is_time ? largest_time : 0), {}),
                       signed_difference(row), change ? signed_percentage(*change) : "");
        ++count;
    }
    if (rest.empty()) {
        return in_sight;
    }
    return html("{}<details><summary>{} more</summary>\n{}</details>\n", in_sight,
                count - kChangesInSight, rest);
}

Html compared_reasons(const Document& comparison) {
    double largest_time = 0;
    for (const ChangeList& list : kChangeLists) {
        for (const Document& row : field_at(comparison, list.key)) {
            const double size = std::abs(number_at(row, "difference").value_or(0));
            largest_time = std::max(largest_time, words_at(row, "unit") == "ms" ? size : 0);
        }
    }
    Html lists;
    for (const auto& [key, heading] : kChangeLists) {
        if (const Document& rows = field_at(comparison, key); !rows.empty()) {
            lists += html("<h3>{}</h3>\n{}", heading, compared_list(rows, key, largest_time));
        }
    }
    if (lists.empty()) {
        return note_html(
            "These runs do not say where their time went. Compare recordings for that.");
    }
    const std::string per = words_at(comparison, "per");
    return html("{}{}",
                note_html(fmt::format("What grew or shrank{}, with the largest change first.",
                                      per.empty() ? "" : " for each " + per)),
                lists);
}

Html compared_findings(const Document& comparison) {
    const Document& metrics = field_at(comparison, "metrics");
    const std::string style = metrics.empty() ? "unclear" : verdict_style(metrics.front());
    Html body;
    Html items;
    for (const Document& finding : field_at(comparison, "findings")) {
        if (body.empty()) {
            body = html("<p class=\"headline {}\">{}</p>\n", style, words_in(finding));
        } else {
            items += html("<li>{}</li>\n", words_in(finding));
        }
    }
    body += items.empty() ? items : html("<ul class=\"findings\">{}</ul>\n", items);
    for (const Document& warning : field_at(comparison, "warnings")) {
        body += html("<p class=\"warning\">{}</p>\n", words_in(warning));
    }
    return body;
}

Html compared_run(const Document& run, bool is_open) {
    const std::optional<double> length = number_at(run, "duration_ns");
    const std::optional<double> mean = number_at(run, "mean_ms");
    LabelledValues facts{
        {"program", words_at(run, "name")},
        {"measured", length ? format_duration(Duration{std::llround(*length)}) : ""},
        {"frames", words_at(run, "frames")},
        {"mean frame", mean ? amount_with_unit(*mean, "ms") : ""}};
    for (const auto& fact : field_at(run, "facts").items()) {
        facts.emplace_back(fact.key(), words_in(fact.value()));
    }
    return html("<details{}><summary>{}</summary>{}</details>\n", is_open ? " open" : "",
                words_at(run, "file"), fact_list(facts));
}

Html compared_side(const Document& runs, std::string_view heading) {
    Html list;
    for (std::size_t count = 0; const Document& run : runs) {
        if (count < kRunsDescribed) {
            list += compared_run(run, count == 0);
        }
        ++count;
    }
    if (runs.size() > kRunsDescribed) {
        list += note_html(fmt::format("And {} more.", runs.size() - kRunsDescribed));
    }
    return html("<div class=\"side\"><b>{}</b>\n{}</div>", heading, list);
}

std::string name_of_side(const Document& runs) {
    if (runs.empty()) {
        return "unknown";
    }
    const std::string file = shorten(printable(words_at(runs.front(), "file")), kWidestChangeName);
    return runs.size() == 1 ? file : fmt::format("{} and {} more", file, runs.size() - 1);
}

}  // namespace

std::string html_comparison(const Document& comparison) {
    const Document& a = field_at(field_at(comparison, "runs"), "a");
    const Document& b = field_at(field_at(comparison, "runs"), "b");
    const std::string method = words_at(field_at(comparison, "method"), "description");
    return whole_page(
        "B compared with A", fmt::format("A is {}. B is {}.", name_of_side(a), name_of_side(b)),
        {{"findings", "Findings", compared_findings(comparison)},
         {"figures", "Figures", compared_metrics(comparison)},
         {"why", "Why", compared_reasons(comparison)},
         {"runs", "What ran",
          html("<div class=\"pair\">{}{}</div>\n", compared_side(a, "A"), compared_side(b, "B"))},
         {"method", "Method", method.empty() ? Html{} : html("<p>{}</p>\n", method)}});
}

}  // namespace ringside
