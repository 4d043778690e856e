// A report's page: its findings, what ran, and the order of the other sections.
#include <algorithm>
#include <cstring>

#include "report/html/html.h"
#include "report/html/page_sections.h"
#include "report/text/text_sections.h"

namespace ringside {
namespace {

constexpr std::size_t kWidestTitle = 80;

std::string fps_tile(std::optional<double> rate) {
    return rate ? fmt::format("{:.{}f} fps", *rate, *rate < 99.95 ? 1 : 0) : "";
}

std::string time_tile(std::optional<Duration> time) {
    return time ? format_duration(*time) : "";
}

// The workload, or else the busiest.
const DomainSummary* main_domain_of(const Summary& summary) {
    const auto workload =
        std::ranges::find(summary.domains, DomainKind::workload, &DomainSummary::kind);
    if (workload != summary.domains.end()) {
        return &*workload;
    }
    return summary.domains.empty() ? nullptr : &summary.domains.front();
}

Html headline_tiles(const Summary& summary) {
    if (!summary.frames.empty() && (summary.frames.front().in_workload || !summary.has_workload)) {
        const StreamSummary& stream = summary.frames.front();
        const FrameFigures& figures = stream.figures;
        return figure_tiles({{"Average", fps_tile(figures.average_fps)},
                             {"1% low", fps_tile(figures.low_fps())},
                             {"0.1% low", fps_tile(figures.low_01_fps())},
                             {"Median", time_tile(figures.p50)},
                             {"p99", stream.step ? time_tile(figures.p99) : ""},
                             {"Longest", time_tile(figures.longest)},
                             {"Stutters", std::to_string(stream.stutter_count)}});
    }
    const DomainSummary* domain = main_domain_of(summary);
    if (domain == nullptr || domain->kind != DomainKind::workload) {
        return {};
    }
    return figure_tiles({{"Measured", format_duration(summary.window.length())},
                         {"CPU time", time_tile(domain->time.run)},
                         {"CPU wait", time_tile(domain->time.wait)}});
}

Html findings_html(const ReportPage& page) {
    const Summary& summary = page.summary;
    Html items;
    const std::string findings = findings_section(summary);
    const std::string_view under_heading = split_once(findings, '\n').second;
    for (const std::string_view line : split(under_heading, '\n')) {
        items += html("<li>{}</li>\n", trim(line));
    }
    Html body = headline_tiles(summary);
    body += items.empty()
                ? html("<p>Findings need frames or CPU times, and this run has neither.</p>\n")
                : html("<ul class=\"findings\">{}</ul>\n", items);
    body += first_advice(page);
    if (summary.missing_frames) {
        body += html("<p class=\"warning\">No frames: {}</p>\n", *summary.missing_frames);
    }
    return body;
}

std::string ending_of(const Summary& summary) {
    if (!summary.command_end) {
        return summary.has_workload ? "It was not seen to end" : "";
    }
    const CommandEnded& end = *summary.command_end;
    if (end.signal == 0) {
        return fmt::format("Exit status {}", end.exit_status);
    }
    const char* name = sigabbrev_np(end.signal);
    return fmt::format("Killed by signal {}{}", end.signal,
                       name != nullptr ? fmt::format(" (SIG{})", name) : "");
}

// What could not be measured, and why.
Html notes_on_input(const Summary& summary) {
    Html notes;
    if (summary.run.described.kernel.empty()) {
        notes += note_html("This input does not say more about the command or the machine.");
    }
    std::vector<SourceStatus> sources = summary.health.sources;
    std::erase_if(sources, [&summary](const SourceStatus& source) {
        return source.reason == summary.missing_frames;  // It is among the findings.
    });
    const std::vector<std::string> lines = explain_sources(sources);
    for (const std::string& line : top_of(lines)) {
        notes += note_html("Source " + line);
    }
    return notes;
}

Html run_html(const Summary& summary) {
    const RunSummary& run = summary.run;
    const RunDescribed& described = run.described;
    std::string measured = format_duration(summary.window.length());
    measured += run.warm_up > 0ns ? ", after a warm-up of " + format_duration(run.warm_up) : "";
    const auto gpu_name = [](const GpuSummary& gpu) { return name_of(gpu.identity); };
    const auto memory = static_cast<double>(described.memory_bytes);
    const Html facts =
        html("<div class=\"pair\">{}{}</div>",
             fact_list({{"Command", command_line_of(described.command)},
                        {"Ended", ending_of(summary)},
                        {"Started", run.started},
                        {"Measured", measured},
                        {"Renderer", run.graphics[GraphicsTrait::renderer]},
                        {"Present mode", run.graphics[GraphicsTrait::present_mode]}}),
             fact_list({{"CPU", described.cpu},
                        {"Governor", summary.system.settings[Setting::governor]},
                        {"Memory", memory > 0 ? format_bytes(memory) : ""},
                        {"GPU", list_names(summary.gpus, gpu_name)},
                        {"Driver", run.graphics[GraphicsTrait::driver]},
                        {"Kernel", described.kernel}}));
    return html("{}{}", facts, notes_on_input(summary));
}

std::string page_title_of(const Summary& summary) {
    std::optional<std::string> name;
    if (const DomainSummary* domain = main_domain_of(summary);
        domain != nullptr && domain->kind == DomainKind::workload) {
        name = domain->name;
    } else if (!summary.frames.empty()) {
        name = summary.frames.front().who.name;
    }
    return shorten(printable(name.value_or("The whole machine")), kWidestTitle);
}

}  // namespace

std::string html_report(const Summary& summary, const PageDetails& details) {
    const ReportPage page{summary, details, rank_stutters(summary)};
    const std::string& started = summary.run.started;
    const std::string subtitle =
        fmt::format("Measured for {}{}", format_duration(summary.window.length()),
                    started.empty() ? "" : fmt::format(" on {}", split_once(started, 'T').first));
    return whole_page(page_title_of(summary), subtitle,
                      {{"findings", "Findings", findings_html(page)},
                       {"run", "What ran", run_html(summary)},
                       {"frames", "Frame times", frames_html(page)},
                       {"timelines", "Timelines", timelines_html(page)},
                       {"stutters", "Stutters", stutters_html(page)},
                       {"flame-graph", "Flame graph", flame_graph_html(page)},
                       {"tables", "Tables", tables_html(page)}});
}

}  // namespace ringside
