#include "report/compare/report_reader.h"

#include <algorithm>
#include <cmath>
#include <set>

#include "base/text.h"
#include "report/compare/mangohud_log.h"
#include "report/compare/report_fields.h"
#include "report/compare/report_splits.h"

namespace ringside {
namespace {

// The parser copies nested values by recursion.
bool is_nested_too_deeply(std::string_view text) {
    constexpr int kDeepest = 32;
    int depth = 0;
    bool is_in_string = false;
    for (std::size_t at = 0; at < text.size() && depth <= kDeepest; ++at) {
        const char byte = text[at];
        if (byte == '\\') {
            ++at;
        } else if (byte == '"') {
            is_in_string = !is_in_string;
        } else if (!is_in_string && (byte == '[' || byte == '{')) {
            ++depth;
        } else if (!is_in_string && (byte == ']' || byte == '}')) {
            --depth;
        }
    }
    return depth > kDeepest;
}

const Document* item_with(const Document& list, const char* key, const std::string& text) {
    const auto found = std::ranges::find_if(
        list, [&](const Document& item) { return text_at(item, key) == text; });
    return found == list.end() ? nullptr : &*found;
}

// What a workload starts in a container or a guest is in that domain. Other frames are a
// desktop's, and say nothing of a build that ran beside them.
bool may_be_workloads(const Document& report, const Document& stream) {
    const Document& domains = list_at(report, "domains");
    const Document* domain = item_with(domains, "id", text_at(stream, "domain"));
    return item_with(domains, "id", "workload") == nullptr || domain == nullptr ||
           is_listed(text_at(*domain, "kind"), "workload container vm cgroup");
}

std::optional<double> mean_length_in(const Document& stream) {
    if (const double rate = amount_at(stream, "avg_fps").value_or(0); rate > 0) {
        return 1000 / rate;
    }
    const double calls = amount_at(stream, "count").value_or(0);
    const double time = milliseconds_at(stream, "known_ns").value_or(0);
    return known_if(!text_at(stream, "step").empty() && calls > 0 && time > 0, time / calls);
}

// The report lists the workload's streams first, and then those with the most frames. A window
// goes before the steps of its domain.
std::optional<std::size_t> choose_stream(const Document& report) {
    const Document& streams = list_at(report, "frames");
    std::optional<std::size_t> chosen;
    for (std::size_t position = 0; position < streams.size(); ++position) {
        const Document& stream = streams[position];
        if (!mean_length_in(stream) || !may_be_workloads(report, stream) ||
            (chosen && text_at(stream, "domain") != text_at(streams[*chosen], "domain"))) {
            continue;
        }
        if (text_at(stream, "step").empty()) {
            return position;
        }
        chosen = chosen.value_or(position);
    }
    return chosen;
}

std::vector<const Document*> choose_domains(const Document& report, const Document* stream) {
    const Document& domains = list_at(report, "domains");
    const std::string id = stream != nullptr ? text_at(*stream, "domain") : "workload";
    if (const Document* domain = item_with(domains, "id", id)) {
        return {domain};
    }
    std::vector<const Document*> all;
    if (stream == nullptr) {
        for (const Document& domain : domains) {
            all.push_back(&domain);
        }
    }
    return all;
}

void read_stream_into(ComparedRun& run, const Document& stream, std::size_t position) {
    for (const RunFigure figure :
         {RunFigure::average_fps, RunFigure::p50, RunFigure::p95, RunFigure::p99, RunFigure::p999,
          RunFigure::longest, RunFigure::low_1, RunFigure::low_01, RunFigure::gpu}) {
        run.figures[figure] = amount_at(stream, std::string{kRunFigures[figure].name}.c_str());
    }
    run.figures[RunFigure::mean] = mean_length_in(stream);
    run.figures[RunFigure::stutters] = amount_at(stream, "stutter_count");
    const std::string step = text_at(stream, "step");
    run.name = step.empty() ? text_at(stream, "name") : step;
    run.stream = {position, amount_at(stream, "count"), !step.empty(),
                  is_listed(text_at(stream, "bound_by"), "capped display"),
                  field_at(stream, "has_gaps") == true};
}

// The report of a log of timed samples has their rates as a plot.
void read_sampled_rate(ComparedRun& run, const Document& report) {
    const Document& sources = list_at(field_at(report, "health"), "sources");
    const Document* plot = item_with(list_at(report, "plots"), "name", "fps");
    const double rate = plot != nullptr ? amount_at(*plot, "mean").value_or(0) : 0;
    if (rate > 0 && item_with(sources, "name", std::string{kMangoHudSource}) != nullptr) {
        run.stream.emplace();
        run.figures[RunFigure::average_fps] = rate;
        run.figures[RunFigure::mean] = 1000 / rate;
        run.warnings.emplace_back(
            "its rows are timed samples, not frames, so its rate is an estimate and it has no "
            "percentiles; log with log_interval=0");
    }
}

std::string list_of_gpus(const Document& gpus, const char* key) {
    std::multiset<std::string> texts;
    for (const Document& gpu : gpus) {
        texts.insert(text_at(gpu, key));
    }
    texts.erase("");
    return list_names(texts, std::identity{});
}

std::string command_in(const Document& run) {
    std::string command;
    for (const Document& word : list_at(run, "command")) {
        command += (command.empty() ? "" : " ") + text_in(word);
    }
    return command;
}

std::map<std::string, std::string> facts_in(const Document& report) {
    const Document& run = field_at(report, "run");
    const Document& machine = field_at(run, "machine");
    const Document& system = field_at(report, "system");
    const std::size_t cpus = list_at(report, "cpus").size();
    const double memory = amount_at(machine, "memory_bytes").value_or(0);
    std::map<std::string, std::string> facts{
        {"command", command_in(run)},
        {"CPU", text_at(machine, "cpu")},
        {"number of CPUs", cpus > 0 ? std::to_string(cpus) : ""},
        {"memory", memory > 0 ? format_bytes(memory) : ""},
        {"kernel", text_at(machine, "kernel")},
        {"GPU", list_of_gpus(list_at(machine.contains("gpus") ? machine : report, "gpus"), "name")},

        {"graphics driver", text_at(machine, "driver")},
        {"renderer", text_at(run, "renderer")},
        {"present mode", text_at(run, "present_mode")},
        {"governor", text_at(machine.contains("governor") ? machine : system, "governor")},
        {"power profile", text_at(system, "power_profile")},
        {"sampled event", text_at(field_at(report, "samples"), "main_event")}};
    std::erase_if(facts, [](const auto& fact) { return fact.second.empty(); });
    return facts;
}

void note_flaws(ComparedRun& run, const ReportSubject& subject) {
    const Document& command = field_at(subject.report, "run");
    if (const double status = amount_at(command, "exit_status").value_or(0); status > 0) {
        run.warnings.push_back(fmt::format("its command exited with status {}", status));
    }
    const bool has_lost = amount_at(field_at(subject.report, "health"), "lost") > 0.0;
    if (has_lost || (run.stream && run.stream->has_gaps)) {
        run.warnings.emplace_back("it has gaps, and its figures are from the rest of it");
    }
    if (subject.stream == nullptr || !run.stream || run.stream->is_step || run.stream->has_gaps) {
        return;
    }
    const double drawing = run.stream->count.value_or(0) * run.figures[RunFigure::mean].value_or(0);
    if (!subject.domains.empty() && drawing < 0.8 * subject.window_ms) {
        run.warnings.push_back(fmt::format(
            "it has frames for only {:.0f}% of its time, and the work of the rest is counted "
            "towards them; leave that out with --warm-up or --to",
            100 * drawing / subject.window_ms));
    }
}

void read_domains_into(ComparedRun& run, const ReportSubject& subject) {
    run.figures[RunFigure::cpu] = time_of_domains(subject, "cpu_ns");
    run.figures[RunFigure::wait] = time_of_domains(subject, "wait_ns");
    if (subject.domains.size() != 1) {
        return;
    }
    const Document& domain = *subject.domains.front();
    run.figures[RunFigure::peak_memory] = amount_at(domain, "peak_memory_bytes");
    run.name = run.name.empty() ? text_at(domain, "name") : run.name;
    // The first release did not say how a command ended.
    run.is_whole_command = text_at(domain, "id") == "workload" && !subject.report.contains("run");
}

}  // namespace

bool looks_like_json(std::string_view start) {
    return trim(without_byte_order_mark(start)).starts_with('{');
}

Result<Document> parse_report(std::string_view text) {
    if (is_nested_too_deeply(text)) {
        return fail("it is nested too deeply to be a report of ringside's");
    }
    try {
        return Document::parse(text);
    } catch (const Document::exception& error) {
        const std::string_view words = split_once(error.what(), ' ').second;
        if (words.contains("; expected end of input")) {
            return fail(
                "it holds more than one report; make each without --interval, in a file of its "
                "own");
        }
        return fail("it is not whole JSON: {}", shorten(printable(words), 160));
    }
}

Result<ComparedRun> run_in_report(const Document& report, const std::string& file) {
    const auto start = milliseconds_at(field_at(report, "window"), "start_ns");
    const auto end = milliseconds_at(field_at(report, "window"), "end_ns");
    const auto schema = amount_at(report, "schema");
    if (!schema || !start || !end) {
        return fail(
            "it is JSON, but lacks a report's schema or window; make one with `ringside report "
            "--format json`");
    }
    if (*schema != 1) {
        return fail("its schema is {}, and this ringside reads 1; use a later version", *schema);
    }
    if (*end <= *start) {
        return fail("it covers no time, so there is nothing to compare");
    }
    ComparedRun run{file};
    ReportSubject subject{report, *end - *start};
    if (const auto position = choose_stream(report)) {
        subject.stream = &list_at(report, "frames")[*position];
        read_stream_into(run, *subject.stream, *position);
    } else {
        read_sampled_rate(run, report);
    }
    subject.domains = choose_domains(report, subject.stream);
    run.figures[RunFigure::duration] = subject.window_ms;
    read_domains_into(run, subject);
    run.is_whole_command |= amount_at(field_at(report, "run"), "exit_status").has_value();
    run.splits = splits_of(subject);
    run.facts = facts_in(report);
    note_flaws(run, subject);
    return run;
}

}  // namespace ringside
