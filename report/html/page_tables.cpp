// The main tables, and the text report for all the rest.
#include <algorithm>
#include <functional>

#include "report/html/page_sections.h"
#include "report/report.h"
#include "report/text/text_sections.h"

namespace ringside {
namespace {

constexpr std::size_t kPageRows = 15;
constexpr std::size_t kWidestTableName = 120;

Html titled_table(std::string_view title, const TableRow& headings, std::vector<TableRow> rows,
                  std::size_t text_columns) {
    if (rows.empty()) {
        return {};
    }
    const std::size_t rest = rows.size() - std::min(rows.size(), kPageRows);
    rows.resize(rows.size() - rest);
    for (TableRow& row : rows) {
        for (std::string& cell : row) {
            cell = shorten(printable(cell), kWidestTableName);
        }
    }
    return html(
        "<div><h3>{}</h3>\n{}{}</div>", title, table_html(headings, rows, text_columns),
        rest > 0 ? note_html(fmt::format("And {} more; --format json lists them.", rest)) : Html{});
}

Html domain_table(const Summary& summary) {
    std::vector<TableRow> rows;
    rows.reserve(summary.domains.size());
    for (const DomainSummary& domain : summary.domains) {
        const TimeSummary& time = domain.time;
        rows.push_back({domain.name, percent(time.run, time.known), time_cell(time.run),
                        time_cell(time.wait)});
    }
    return titled_table("Domains", {"Domain", "CPU", "Ran", "Waited"}, std::move(rows), 1);
}

Html thread_table(const Summary& summary) {
    std::vector<TableRow> rows;
    rows.reserve(summary.threads.size());
    for (const ThreadSummary& thread : summary.threads) {
        rows.push_back({thread.who.name.value_or(kUnknown), id_cell(thread.who.tid),
                        time_cell(thread.time.run), time_cell(thread.time.wait)});
    }
    return titled_table("Threads", {"Thread", "Id", "Ran", "Waited"}, std::move(rows), 1);
}

Html function_table(const Summary& summary) {
    std::vector<std::pair<const DomainSummary*, const HotFunction*>> functions;
    double whole = 0;
    for (const DomainSummary& domain : summary.domains) {
        if (domain.profiles && !domain.profiles->empty()) {
            whole += static_cast<double>(domain.profiles->front().weight);
            for (const HotFunction& function : domain.profiles->front().functions) {
                functions.emplace_back(&domain, &function);
            }
        }
    }
    std::ranges::stable_sort(functions, std::greater{},
                             [](const auto& entry) { return entry.second->weight; });
    std::vector<TableRow> rows;
    rows.reserve(functions.size());
    for (const auto& [domain, function] : functions) {
        const double share = static_cast<double>(function->weight) / std::max(whole, 1.0);
        rows.push_back({brief_function_name(function->name), domain->name,
                        fmt::format("{:.1f}%", 100 * share)});
    }
    return titled_table("Functions, without what they call", {"Function", "Domain", "Share"},
                        std::move(rows), 2);
}

Html engine_table(const Summary& summary) {
    std::vector<TableRow> rows;
    for (const EngineSummary& engine : summary.engines) {
        const std::string name = engine.device ? engine.name + " " + *engine.device : engine.name;
        const auto add = [&](const std::string& client, const WorkSummary& work) {
            rows.push_back({name, client, percent(work.busy, engine.known * engine.capacity),
                            count_cell(work.jobs)});
        };
        if (engine.clients.size() != 1) {
            add("all", engine.work);
        }
        for (const auto& [who, work] : engine.clients) {
            add(fmt::format("{} ({})", who.name.value_or(kUnknown),
                            who.tid ? id_cell(who.tid) : id_cell(who.pid)),
                work);
        }
    }
    return titled_table("GPU engines", {"Engine", "Client", "Busy", "Jobs"}, std::move(rows), 2);
}

Html zone_table(const Summary& summary) {
    std::vector<TableRow> rows;
    rows.reserve(summary.zones.size());
    for (const ZoneFigures& zone : summary.zones) {
        rows.push_back({*zone.name, std::to_string(zone.count), format_duration(zone.total),
                        format_duration(zone.longest)});
    }
    return titled_table("Zones", {"Zone", "Count", "Total", "Longest"}, std::move(rows), 1);
}

Html plot_table(const Summary& summary) {
    const auto cell = [](double value) { return fmt::format("{:.6g}", value); };
    std::vector<TableRow> rows;
    rows.reserve(summary.plots.size());
    for (const PlotFigures& plot : summary.plots) {
        rows.push_back({plot.name, cell(plot.min), cell(plot.mean()), cell(plot.max)});
    }
    return titled_table("Plots", {"Plot", "Lowest", "Mean", "Highest"}, std::move(rows), 1);
}

}  // namespace

Html tables_html(const ReportPage& page) {
    Html tables;
    for (const auto table :
         {domain_table, thread_table, function_table, engine_table, zone_table, plot_table}) {
        tables += table(page.summary);
    }
    const Html legend =
        page.summary.domains.empty()
            ? Html{}
            : note_html(
                  "100% is one CPU. Waited is the time that threads queued for one. "
                  "A dash is unknown.");
    return html(
        "{}<div class=\"pair\">{}</div>\n<details><summary>The text report, with all other "
        "tables</summary>\n{}</details>\n",
        legend, tables, preformatted(text_report(page.summary), kTextReportBytes));
}

}  // namespace ringside
