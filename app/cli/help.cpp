#include "app/cli/help.h"

#include <algorithm>

#include "app/cli/option_table.h"
#include "base/text.h"
#include "capture/live/channel_plans.h"

namespace ringside {
namespace {

std::string help_of(const OptionSpec& option) {
    std::string channels =
        list_names(user_channels(), [](ChannelKind kind) { return kChannelNames[kind]; });
    std::erase(channels, ' ');  // As the option takes them.
    const std::string exports =
        list_names(kExportFormats, [](const ExportFormat& format) { return format.name; });
    return fmt::format(fmt::runtime(option.help), fmt::arg("channels", channels),
                       fmt::arg("exports", exports));
}

std::string examples_for_help(const VerbSpec& verb) {
    const std::vector<std::string_view> examples = split(verb.examples, '\n');
    std::size_t width = 0;
    for (const std::string_view example : examples) {
        width = std::max(width, example.find('\t'));
    }
    std::string lines;
    for (const std::string_view example : examples) {
        const auto [command, purpose] = split_once(example, '\t');
        lines += fmt::format("  {:<{}}  # {}\n", command, width, purpose);
    }
    return lines.empty() ? "" : fmt::format("Examples:\n{}\n", lines);
}

std::string line_for_help(std::string_view option, std::string_view help) {
    return fmt::format("  {:<27} {}\n", option, help);
}

std::string group_for_help(const OptionGroup& group, Verb verb) {
    std::string lines;
    for (const OptionSpec& option : group.options) {
        if ((option.verbs & set_of(verb)) != 0 && *option.names != '\0') {
            lines += line_for_help(fmt::format("{} {}", option.names, option.value_name),
                                   help_of(option));
        }
    }
    // Every command has the last group, as --help and --version follow it.
    const bool is_shown = !lines.empty() || &group == &option_groups().back();
    return is_shown ? fmt::format("\n{}:\n{}", group.title, lines) : "";
}

std::string in_roff(std::string_view text) {
    std::string escaped;
    for (const char letter : text) {
        if (letter == '\'') {
            escaped += "\\(aq";
        } else {
            escaped += letter == '-' ? "\\-" : std::string{letter};
        }
    }
    return escaped;
}

std::string commands_that_take(const OptionSpec& option) {
    std::vector<VerbSpec> takers;
    std::ranges::copy_if(kVerbs, std::back_inserter(takers), [&](const VerbSpec& verb) {
        return (option.verbs & set_of(verb.verb)) != 0;
    });
    const auto name_of = [](const VerbSpec& verb) -> std::string_view {
        return verb.verb == Verb::hud ? "the HUD" : verb.word;
    };
    return takers.size() == kVerbs.size() ? "every command" : list_names(takers, name_of);
}

std::string option_for_manual_page(const OptionSpec& option) {
    const std::string value =
        *option.value_name == '\0' ? "" : fmt::format(" \\fI{}\\fP", option.value_name);
    const std::string key =
        *option.key == '\0' ? "" : fmt::format(" In the configuration: \\fB{}\\fP.", option.key);
    return fmt::format(".TP\n\\fB{}\\fP{}\n{}.\n.br\nFor {}.{}\n", in_roff(option.names), value,
                       in_roff(help_of(option)), commands_that_take(option), key);
}

}  // namespace

std::string help_for(const VerbSpec& verb) {
    std::string help = examples_for_help(verb) + "Usage:\n";
    for (const VerbSpec& listed : kVerbs) {
        if (verb.verb == Verb::hud || listed.verb == verb.verb) {
            help += fmt::format("  ringside {}\n    {}\n", listed.usage, listed.purpose);
        }
    }
    for (const OptionGroup& group : option_groups()) {
        help += group_for_help(group, verb.verb);
    }
    help += line_for_help("-h,--help", "This text; each command has its own");
    help += line_for_help("--version", "The version");
    if (verb.verb == Verb::hud) {
        help += fmt::format(
            "\nHotkeys, with Ctrl+Alt: H hide, V preset, 1-{} panels, P freeze, S screenshot, "
            "D dump,\n  B benchmark, I inspect, E event, K keys\n",
            kCountOf<Panel>);
    }
    return help;
}

std::string tables_for_manual_page() {
    std::string page = ".SH EXAMPLES\n";
    for (const VerbSpec& verb : kVerbs) {
        for (const std::string_view example : split(verb.examples, '\n')) {
            const auto [command, purpose] = split_once(example, '\t');
            page += fmt::format(".TP\n\\fB{}\\fP\n{}.\n", in_roff(command), in_roff(purpose));
        }
    }
    page += ".SH OPTIONS\n";
    for (const OptionGroup& group : option_groups()) {
        page += fmt::format(".SS {}\n", group.title);
        for (const OptionSpec& option : group.options) {
            page += *option.names == '\0' ? "" : option_for_manual_page(option);
        }
    }
    return page;
}

}  // namespace ringside
