#include <CLI/CLI.hpp>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "app/cli/config_file.h"
#include "app/cli/configuration.h"
#include "app/cli/help.h"
#include "app/cli/option_table.h"
#include "base/text.h"
#include "capture/live/channel_plans.h"

namespace ringside {
namespace {

using Words = std::vector<std::string>;

// A value that was given, and the option that it was given for.
using Given = std::vector<std::pair<const OptionSpec*, std::string>>;

const VerbSpec* find_verb(std::string_view word) {
    const auto* found = std::ranges::find(kVerbs, word, &VerbSpec::word);
    return found == kVerbs.end() || word.empty() ? nullptr : found;
}

std::string hint(const VerbSpec& verb) {
    return fmt::format("see `ringside {}{}--help`", verb.word, verb.verb == Verb::hud ? "" : " ");
}

struct Parsed {
    Given given;
    Words rest;  // What is not an option or its value.
    bool wants_help = false;
    bool wants_version = false;
};

Result<Parsed> parse_options(const VerbSpec& verb, Words words) {
    Parsed parsed;
    CLI::App app;
    app.set_help_flag();
    app.allow_extras();
    // Once a command or a mark's text has begun, all the rest is its own.
    app.prefix_command(verb.verb == Verb::hud || verb.verb == Verb::record ||
                       verb.verb == Verb::ctl);
    app.add_flag("-h,--help", parsed.wants_help);
    app.add_flag("--version", parsed.wants_version);
    for (const OptionSpec& option : option_table()) {
        if ((option.verbs & set_of(verb.verb)) == 0 || *option.names == '\0') {
            continue;
        }
        const auto keep = [&](const std::string& value) {
            parsed.given.emplace_back(&option, value);
        };
        if (*option.value_name == '\0') {
            app.add_flag_callback(option.names, [keep] { keep(""); });
        } else {
            // An option can be given again: a list then grows, and anything else is replaced.
            app.add_option_function<std::string>(option.names, keep)
                ->type_name(option.value_name)
                ->trigger_on_parse();
        }
    }
    try {
        std::ranges::reverse(words);
        app.parse(words);
    } catch (const CLI::Error& error) {
        return fail("{}; {}", error.what(), hint(verb));
    }
    parsed.rest = app.remaining();
    return parsed;
}

bool looks_like_option(const std::string& word) {
    return word.size() > 1 && word.front() == '-';
}

Result<> place_runs(Options& options, Words runs, const Words& after) {
    if (const auto joined = std::ranges::find_if(
            runs, [](const std::string& word) { return word.starts_with("--vs="); });
        joined != runs.end()) {
        *joined = joined->substr(5);
        runs.insert(joined, "--vs");
    }
    for (const std::string& word : runs) {
        if (looks_like_option(word) && word != "--vs") {
            return fail("there is no option {} here", word);
        }
    }
    const auto separators = std::ranges::count(runs, "--vs");
    runs.insert(runs.end(), after.begin(), after.end());
    if (separators == 0 && runs.size() == 2) {
        runs.insert(runs.begin() + 1, "--vs");
    }
    const auto separator = std::ranges::find(runs, "--vs");
    if (separators > 1 || separator == runs.begin() || runs.end() - separator < 2) {
        return fail("name two runs, as in A B, or two sets of runs, as in A1 A2 --vs B1 B2");
    }
    options.runs_a = {runs.begin(), separator};
    options.runs_b = {separator + 1, runs.end()};
    return std::ranges::count(runs, "-") > 1 ? fail("only one run can come from standard input")
                                             : Result<>{};
}

bool is_given(std::string_view names, const Parsed& parsed) {
    return std::ranges::any_of(parsed.given,
                               [names](const auto& given) { return given.first->names == names; });
}

// As in `ringside --terminal run.data`, where a program would be expected.
bool names_recording(const Words& words) {
    std::error_code error;
    return words.size() == 1 &&
           (words.front() == "-" || (std::filesystem::is_regular_file(words.front(), error) &&
                                     access(words.front().c_str(), X_OK) != 0));
}

Verb verb_meant(Verb written, const Parsed& parsed) {
    const bool replays =
        written == Verb::hud && is_given("--terminal", parsed) && names_recording(parsed.rest);
    return replays ? Verb::replay : written;
}

// `after` is what followed "--", if that was there.
Result<> place_operands(Options& options, Words rest, const std::optional<Words>& after) {
    const bool takes_file = options.verb == Verb::replay || options.verb == Verb::report ||
                            options.verb == Verb::export_file;
    const auto stray = std::ranges::find_if(rest, looks_like_option);
    const bool is_scope =
        options.verb == Verb::ctl && stray != rest.end() && is_listed(*stray, "--live --config");
    if (stray != rest.end() && !is_scope && (takes_file || stray == rest.begin())) {
        return fail("there is no option {} here", *stray);
    }
    if (options.verb == Verb::report) {
        options.command = after.value_or(Words{});
    } else if (after) {
        if (!rest.empty() && (options.verb == Verb::hud || options.verb == Verb::record)) {
            rest.emplace_back("--");
        }
        rest.insert(rest.end(), after->begin(), after->end());
    }
    if (!takes_file) {
        (options.verb == Verb::ctl || options.verb == Verb::events ? options.action
                                                                   : options.command) =
            std::move(rest);
    } else if (rest.size() > 1) {
        return fail("one FILE is read at a time, and a COMMAND needs -- before it");
    } else if (!rest.empty()) {
        options.input = rest.front();
    }
    if (after && after->empty() && options.command.empty()) {
        return fail("nothing follows --");
    }
    return {};
}

Result<> place_words(Options& options, const Words& rest, const std::optional<Words>& after) {
    return options.verb == Verb::compare ? place_runs(options, rest, after.value_or(Words{}))
                                         : place_operands(options, rest, after);
}

// `report` takes the options of a live run and those of a file, but not at once.
Result<> check_report(const Options& options, const Given& given) {
    const VerbSet fitting = set_of(options.input ? Verb::replay : Verb::hud);
    for (const auto& entry : given) {
        const OptionSpec& option = *entry.first;
        if (option.verbs != set_of(Verb::report) && (option.verbs & fitting) == 0) {
            return fail("{} is for {}", option.names,
                        options.input ? "a live run, not a FILE" : "a FILE");
        }
    }
    if (options.duration && options.input && options.input != "-") {
        return fail("--duration is for a live run; choose part of a FILE with --from and --to");
    }
    return {};
}

Result<> check_source(const Options& options, const Given& given) {
    if (!options.input && (options.verb == Verb::replay || options.verb == Verb::export_file)) {
        return fail("name a FILE to read, or - for standard input");
    }
    if ((options.verb == Verb::doctor || options.verb == Verb::serve) && !options.command.empty()) {
        return fail("'{}' is one word too many", options.command.front());
    }
    if (options.pid && !options.command.empty()) {
        return fail("give either --pid or a COMMAND, not both");
    }
    if (options.input && !options.command.empty()) {
        return fail("give either a FILE or a COMMAND, not both");
    }
    if (options.verb == Verb::report) {
        TRY(check_report(options, given));
    }
    const Interval any_file{kNever - (kNever - kTimeZero) / 2, kNever};
    const bool is_empty = options.from.origin == options.to.origin &&
                          options.from.in(any_file) >= options.to.in(any_file);
    return is_empty ? fail("--from must come before --to") : Result<>{};
}

Result<> check_steps(const Options& options) {
    if (options.capture.steps.requests.empty()) {
        return {};
    }
    if (!options.pid && options.command.empty()) {
        return fail("--step needs a COMMAND or --pid");
    }
    return options.flight || !is_wanted(ChannelKind::frames, options.capture)
               ? fail("--step needs the channel frames, and no --flight")
               : Result<>{};
}

Result<> check_frames_and_stacks(const Options& options) {
    const FrameMethod frames = options.capture.frames;
    if ((frames == FrameMethod::layer || frames == FrameMethod::shim) &&
        (options.command.empty() || options.flight)) {
        return fail("--frames {} needs a COMMAND, and no --flight; uprobe needs neither",
                    kFrameMethodNames[frames]);
    }
    if (options.capture.stacks == StackMethod::unwound && !options.can_unwind()) {
        return fail("--stacks dwarf needs a COMMAND or --pid, and no --flight; fp needs neither");
    }
    if (options.frame_fifo &&
        (options.flight || !is_wanted(ChannelKind::frames, options.capture))) {
        return fail("--frame-fifo needs the channel frames, and no --flight");
    }
    return {};
}

Result<> check_outputs(const Options& options) {
    if ((options.verb == Verb::record && !options.recording) ||
        (options.verb == Verb::export_file && !options.output)) {
        return fail("say where it goes with -o FILE, or -o - for standard output");
    }
    TRY(check_frames_and_stacks(options));
    TRY(check_steps(options));
    const Duration history =
        std::max(options.capture.history.span.value_or(0ns), HistoryLimits::kDefaultSpan);
    if (options.before + options.after > history) {
        return fail("--before and --after can be {} together, unless --history is longer",
                    format_duration(history));
    }
    if (!options.exported_event.empty() && options.export_format.name != "folded") {
        return fail("--event is for --format folded");
    }
    if (options.interval && options.format == ReportFormat::html) {
        return fail("a page is one report; leave out --interval, or choose another --format");
    }
    if (options.flight && options.names_counters) {
        return fail("--flight polls nothing, so it has no counters; leave out -e");
    }
    if (options.verb != Verb::record && options.recording == "-") {
        return fail("--record needs a file; `ringside record -o -` writes a stream");
    }
    return {};
}

void choose_format_by_extension(Options& options) {
    const std::string extension =
        lower_case(std::filesystem::path{options.output.value_or("")}.extension().string());
    if (extension.empty()) {
        return;
    }
    if (options.verb == Verb::export_file) {
        for (const ExportFormat& format : kExportFormats) {
            options.export_format =
                is_listed(extension, format.extensions) ? format : options.export_format;
        }
    } else if (is_listed(extension, ".json .jsonl .ndjson")) {
        options.format = ReportFormat::json;
    } else if (is_listed(extension, ".html .htm")) {
        options.format = ReportFormat::html;
    } else if (is_listed(extension, ".csv .txt")) {
        options.format = extension == ".csv" ? ReportFormat::csv : ReportFormat::text;
    }
}

// For a first word that turns out to be no program. Empty if it is like nothing of ringside's.
std::string advise_on_word(const std::string& word) {
    if (is_listed(lower_case(word), "help usage ?")) {
        return "for the commands and options, use `ringside --help`";
    }
    if (lower_case(word) == "version") {
        return "did you mean `ringside --version`?";
    }
    if (parse_action(std::array{word})) {
        return fmt::format("did you mean `ringside ctl {}`?", word);
    }
    Words verbs;
    std::ranges::transform(kVerbs.begin() + 1, kVerbs.end(), std::back_inserter(verbs),
                           &VerbSpec::word);
    const std::string verb = nearest(word, verbs);
    const bool is_near = edit_distance(word, verb) <= std::min<std::size_t>(2, word.size() - 1);
    return is_near ? fmt::format("did you mean `ringside {}`?", verb) : "";
}

std::optional<Words> words_after(std::span<const std::string> words, auto separator) {
    return separator == words.end() ? std::nullopt
                                    : std::optional{Words{separator + 1, words.end()}};
}

Result<Options> parse_for(const VerbSpec& verb, std::span<const std::string> words) {
    const auto separator = std::ranges::find(words, "--");
    const Parsed parsed = TRY(parse_options(verb, Words{words.begin(), separator}));
    Options options;
    if (parsed.wants_help || parsed.wants_version) {
        options.verb = Verb::print;
        options.text_to_print =
            parsed.wants_help ? help_for(verb) : fmt::format("ringside {}\n", own_version());
        return options;
    }
    options.verb = verb_meant(verb.verb, parsed);
    options.config_path = default_config_path();
    std::set<std::string> keys;
    for (const auto& [option, value] : parsed.given) {
        keys.insert(option->key);
        if (const auto read = option->read(value, options); !read) {
            return fail("{}: {}", option->names, read.error().message);
        }
    }
    if (verb.verb == Verb::hud && !parsed.rest.empty() && find_verb(parsed.rest.front())) {
        return fail("put '{}' before the options, or after -- if it is a program",
                    parsed.rest.front());
    }
    if (!is_given("--format", parsed)) {
        choose_format_by_extension(options);
    }
    if (verb.verb == Verb::hud && !parsed.rest.empty() && !parsed.rest.front().empty()) {
        options.meant_instead = advise_on_word(parsed.rest.front());
    }
    Result<> checked = place_words(options, parsed.rest, words_after(words, separator));
    if (checked && (set_of(verb.verb) & (kLive | kReading)) != 0) {
        TRY(apply_configuration(options, keys));
    }
    checked = checked ? check_source(options, parsed.given) : checked;
    checked = checked ? check_outputs(options) : checked;
    return checked ? Result<Options>{std::move(options)}
                   : fail("{}; {}", checked.error().message, hint(verb));
}

std::pair<const VerbSpec&, std::span<const std::string>> split_off_verb(
    std::span<const std::string> arguments) {
    const VerbSpec* verb = arguments.empty() ? nullptr : find_verb(arguments.front());
    return {verb != nullptr ? *verb : kVerbs.front(), arguments.subspan(verb != nullptr ? 1 : 0)};
}

}  // namespace

std::string own_version() {
    return RINGSIDE_VERSION;
}

Intent intent_of(std::span<const std::string> arguments) {
    const auto [verb, words] = split_off_verb(arguments);
    const auto separator = std::ranges::find(words, "--");
    const auto parsed = parse_options(verb, Words{words.begin(), separator});
    if (!parsed || parsed->wants_help || parsed->wants_version) {
        return {};
    }
    Options options;
    options.verb = verb_meant(verb.verb, *parsed);
    if (!place_words(options, parsed->rest, words_after(words, separator))) {
        return {};
    }
    Words inputs = options.input ? Words{*options.input} : options.runs_a;
    std::ranges::copy(options.runs_b, std::back_inserter(inputs));
    return {(set_of(verb.verb) & kPrivileged) != 0 && !options.input,
            is_given("--as-root", *parsed), verb.verb == Verb::ctl, inputs};
}

Result<Options> parse_command_line(std::span<const std::string> arguments) {
    const auto [verb, words] = split_off_verb(arguments);
    Options options = TRY(parse_for(verb, words));
    options.arguments = {arguments.begin(), arguments.end()};
    return options;
}

}  // namespace ringside
