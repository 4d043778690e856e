#include "sources/counters/sampled_counter.h"

#include <algorithm>
#include <cerrno>
#include <cmath>
#include <map>

#include "base/text.h"
#include "perf/records/event_catalogue.h"

namespace ringside {
namespace {

// Any shorter, and a CPU would do little but take samples.
constexpr std::uint64_t kShortestHardwarePeriod = 1000;
constexpr std::uint64_t kShortestClockPeriod = 10'000;

// "100000", "100k" or "2.5M".
std::optional<std::uint64_t> parse_period(std::string_view text) {
    const std::size_t power =
        text.empty() ? 0 : std::string_view{"kmg"}.find(lower_case(text).back()) + 1;
    const double count =
        parse_decimal(text.substr(0, text.size() - (power > 0 ? 1 : 0))).value_or(0) *
        std::pow(1000, power);
    const bool is_whole = std::abs(count - std::round(count)) < 1e-3;
    return known_if(is_whole && count >= 1 && count < 2.5e11,
                    static_cast<std::uint64_t>(std::llround(count)));
}

// The period follows the last slash, unless that closes a PMU's terms, as in "cpu/event=0x3c/".
// perf's own way, "page-faults/period=20/", is understood too.
std::pair<std::string_view, std::optional<std::string_view>> split_period(std::string_view word) {
    if (const auto [name, terms] = split_once(word, '/'); terms.starts_with("period=")) {
        return {name, split_once(split_once(terms, '=').second, '/').first};
    }
    const std::size_t slash = word.rfind('/');
    const auto slashes = std::ranges::count(word, '/');
    const bool follows_terms = slashes == 2 && word.find_first_of("0123456789", slash) == slash + 1;
    if (slashes % 2 == 0 && !follows_terms) {
        return {word, std::nullopt};
    }
    return {word.substr(0, slash + (follows_terms ? 1 : 0)), word.substr(slash + 1)};
}

std::uint64_t shortest_period_of(const CounterSpec& counter) {
    if (counter.attributes.type != PERF_TYPE_SOFTWARE) {
        return kShortestHardwarePeriod;
    }
    return counter.attributes.config <= PERF_COUNT_SW_TASK_CLOCK ? kShortestClockPeriod : 1;
}

Result<SampledCounter> parse_sampled_counter(std::string_view word) {
    const auto [name, period] = split_period(word);
    SampledCounter sampled{TRY(find_counter(std::string{trim(name)}))};
    if (!sampled.counter.resctrl_file.empty()) {
        return fail("{} cannot be sampled, only counted; give it to -e", name);
    }
    if (!period) {
        return sampled;
    }
    sampled.period = parse_period(trim(*period));
    if (const std::uint64_t shortest = shortest_period_of(sampled.counter);
        sampled.period.value_or(0) < shortest) {
        return fail("'{}' is no period for {}; give a whole number from {}, as in {}/100k", *period,
                    name, shortest, name);
    }
    // That name is taken by the profile of the samples that divide time.
    if (sampled.counter.name == "cpu-clock") {
        sampled.counter.name = fmt::format("cpu-clock/{}", sampled.period.value_or(0));
    }
    return sampled;
}

std::unexpected<Error> explain_failed_sampling(const Error& error, bool has_rights) {
    if (error.code == EACCES || error.code == EPERM) {
        return fail("{}", has_rights ? error.message : "it needs root");
    }
    if (error.code == EBUSY) {
        return fail("another tool or a guest owns the PMU");
    }
    if (error.code == EINVAL || error.code == EOPNOTSUPP) {
        return fail("this machine cannot sample it, or not at this --frequency; -e may count it");
    }
    const bool is_absent = error.code == ENOENT || error.code == ENODEV;
    return is_absent ? fail("this machine does not count it") : fail("{}", error.message);
}

// Without rights, only user mode is sampled.
bool happens_only_in_kernel(const perf_event_attr& counter) {
    return counter.exclude_user != 0 || (counter.type == PERF_TYPE_SOFTWARE &&
                                         (counter.config == PERF_COUNT_SW_CONTEXT_SWITCHES ||
                                          counter.config == PERF_COUNT_SW_CPU_MIGRATIONS));
}

EventDescription describe_on(CpuId cpu, const SampledCounter& sampled,
                             const SamplingTargets& targets) {
    EventDescription event = describe_counter_samples(
        sampled.counter.name, attributes_on(cpu, sampled.counter, targets.root), sampled.period,
        targets.frequency);
    event.attributes.sample_type |= targets.with_chains ? std::uint64_t{PERF_SAMPLE_CALLCHAIN} : 0;
    if (targets.own_thread != kNoTid) {
        restrict_to_own_threads(event);
    }
    return event;
}

}  // namespace

Result<std::vector<SampledCounter>> SampledCounter::parse(std::string_view list) {
    std::vector<SampledCounter> counters;
    std::string word;
    for (const std::string_view part : split(list, ',')) {
        word += part;
        // The commas in "cpu/event=1,umask=2/" are the counter's own.
        if (std::ranges::count(word, '/') == 1 && word.contains('=')) {
            word += ',';
        } else if (const std::string whole = std::exchange(word, {}); !trim(whole).empty()) {
            counters.push_back(TRY(parse_sampled_counter(trim(whole))));
        }
    }
    if (!word.empty()) {
        return fail("'{}' lacks the slash that closes its terms", word.substr(0, word.size() - 1));
    }
    return counters;
}

Result<std::vector<EventDescription>> describe_sampling(const SampledCounter& sampled,
                                                        const SamplingTargets& targets,
                                                        Rights& rights) {
    const bool has_rights = targets.own_thread == kNoTid;
    if (!has_rights && happens_only_in_kernel(sampled.counter.attributes)) {
        return fail("it needs root");
    }
    std::map<std::uint64_t, EventDescription> by_config;
    Error refusal;
    for (const CpuId cpu : targets.cpus) {
        const EventDescription event = describe_on(cpu, sampled, targets);
        perf_event_attr trial = event.attributes;
        trial.read_format = 0;
        if (const auto opened = rights.open_event(trial, targets.own_thread, cpu)) {
            by_config.try_emplace(trial.config, event).first->second.only_on.push_back(cpu);
        } else {
            refusal = opened.error();
        }
    }
    std::vector<EventDescription> events;
    for (auto& [config, event] : by_config) {
        if (event.only_on.size() == targets.cpus.size()) {
            event.only_on.clear();  // So a CPU that comes online has it too.
        }
        events.push_back(std::move(event));
    }
    if (events.empty()) {
        return explain_failed_sampling(refusal, has_rights);
    }
    return events;
}

}  // namespace ringside
