#include "overlay/actions/action.h"

#include <algorithm>
#include <array>

#include "base/text.h"
#include "capture/live/channel_plans.h"
#include "timeline/marks/marks.h"

namespace ringside {
namespace {

enum class Operand : std::uint8_t {
    none,
    optional_panel,
    optional_file,
    optional_event,
    optional_preset,
    text,
    channel,
    counter,
    domain,
    bench_step
};

struct ActionSpec {
    std::string_view word;
    ActionKind kind;
    Operand operand = Operand::none;
};

constexpr std::array kActions{
    ActionSpec{"status", ActionKind::status},
    ActionSpec{"show", ActionKind::show, Operand::optional_panel},
    ActionSpec{"hide", ActionKind::hide, Operand::optional_panel},
    ActionSpec{"toggle", ActionKind::toggle, Operand::optional_panel},
    ActionSpec{"keys", ActionKind::keys},
    ActionSpec{"freeze", ActionKind::freeze},
    ActionSpec{"unfreeze", ActionKind::unfreeze},
    ActionSpec{"toggle-freeze", ActionKind::toggle_freeze},
    ActionSpec{"inspect", ActionKind::inspect},
    ActionSpec{"profile", ActionKind::profile, Operand::optional_event},
    ActionSpec{"preset", ActionKind::preset, Operand::optional_preset},
    ActionSpec{"screenshot", ActionKind::screenshot, Operand::optional_file},
    ActionSpec{"dump", ActionKind::dump, Operand::optional_file},
    ActionSpec{"bench", ActionKind::bench, Operand::bench_step},
    ActionSpec{"mark", ActionKind::mark, Operand::text},
    ActionSpec{"pause", ActionKind::pause, Operand::channel},
    ActionSpec{"resume", ActionKind::resume, Operand::channel},
    ActionSpec{"enable", ActionKind::enable, Operand::counter},
    ActionSpec{"disable", ActionKind::disable, Operand::counter},
    ActionSpec{"active", ActionKind::make_active, Operand::domain},
    ActionSpec{"passive", ActionKind::make_passive, Operand::domain},
    ActionSpec{"ignore", ActionKind::ignore, Operand::domain},
    ActionSpec{"quit", ActionKind::quit},
};

Result<Action> parse_mark(std::span<const std::string> words) {
    Action action{ActionKind::mark};
    for (const std::string& word : words) {
        action.text += (action.text.empty() ? "" : " ") + word;
    }
    if (action.text.empty() || action.text.size() > Marks::kTextLimit) {
        return fail("mark needs a text of 1 to {} bytes", Marks::kTextLimit);
    }
    return action;
}

// As in virsh: with neither --live nor --config, only the running instance changes.
Result<Action> parse_counter(ActionKind kind, std::vector<std::string> words) {
    Action action{kind};
    action.changes_config = std::erase(words, "--config") != 0;
    action.changes_live = std::erase(words, "--live") != 0 || !action.changes_config;
    if (words.size() < 2 || words.size() > 3) {
        return fail(
            "{} needs a counter, and may have a domain; `ringside events` lists the counters",
            words.front());
    }
    action.counter = words[1];
    action.text = words.size() > 2 ? words[2] : "";
    return action;
}

Result<BenchStep> parse_bench_step(std::string_view word) {
    if (word == "start" || word == "stop") {
        return word == "start" ? BenchStep::start : BenchStep::stop;
    }
    if (word != "toggle") {
        return fail("bench needs start, stop or toggle");
    }
    return BenchStep::toggle;
}

Result<Action> with_operand(const ActionSpec& spec, const std::optional<std::string>& word) {
    Action action{spec.kind};
    if (spec.operand == Operand::channel) {
        action.channel = TRY(parse_channel(word.value_or("")));
    } else if (spec.operand == Operand::bench_step) {
        action.bench = TRY(parse_bench_step(word.value_or("")));
    } else if (spec.operand == Operand::optional_panel && word) {
        action.panel = TRY(parse_panel(*word));
    } else if (spec.operand == Operand::optional_preset && word && *word != "next") {
        action.preset = TRY(parse_preset(*word));
    } else {
        action.text = word.value_or("");
    }
    return action;
}

}  // namespace

Result<Action> parse_action(std::span<const std::string> words) {
    const auto first = std::ranges::find_if(
        words, [](const std::string& word) { return !is_listed(word, "--live --config"); });
    const std::string word = first == words.end() ? "" : *first;
    const auto* spec = std::ranges::find(kActions, word, &ActionSpec::word);
    if (spec == kActions.end()) {
        return fail("{}; the actions are {}",
                    words.empty() ? "name an action" : fmt::format("there is no action '{}'", word),
                    list_names(kActions, [](const ActionSpec& action) { return action.word; }));
    }
    if (spec->operand == Operand::counter) {
        return parse_counter(spec->kind, {words.begin(), words.end()});
    }
    if (first != words.begin()) {
        return fail("{} is only for enable and disable", words.front());
    }
    if (spec->operand == Operand::domain && words.size() == 1) {
        return fail("{} needs a domain's name or id", word);
    }
    const auto operands = words.subspan(1);
    if (spec->operand == Operand::text) {
        return parse_mark(operands);
    }
    if (operands.size() > (spec->operand == Operand::none ? 0 : 1)) {
        return fail("'{}' is one word too many for {}; see `ringside ctl --help`", operands.back(),
                    word);
    }
    return with_operand(*spec, operands.empty() ? std::nullopt : std::optional{operands.front()});
}

}  // namespace ringside
