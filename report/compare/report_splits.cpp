#include "report/compare/report_splits.h"

#include <algorithm>

#include "base/text.h"
#include "report/compare/report_fields.h"

namespace ringside {
namespace {

using MaybeSplit = std::optional<SplitAmounts>;

MaybeSplit unless_empty(SplitAmounts split) {
    return split.amounts.empty() ? std::nullopt : MaybeSplit{std::move(split)};
}

void add_times_by_name(SplitAmounts& split, const Document& times_ns) {
    if (!times_ns.is_object()) {
        return;
    }
    for (const auto& [name, time] : times_ns.items()) {
        if (const auto nanoseconds = amount_in(time)) {
            split.amounts[name] += *nanoseconds / 1e6;
        }
    }
}

// Older reports have no sums, and may not list every stutter.
MaybeSplit split_by_cause(const ReportSubject& subject) {
    if (subject.stream == nullptr || subject.domains.empty()) {
        return std::nullopt;
    }
    SplitAmounts split;
    add_times_by_name(split, field_at(*subject.stream, "lost_ns"));
    if (!split.amounts.empty()) {
        return split;
    }
    const Document& stutters = list_at(*subject.stream, "stutters");
    for (const Document& stutter : stutters) {
        split.amounts[text_at(stutter, "cause")] +=
            milliseconds_at(stutter, "excess_ns").value_or(0);
    }
    return known_if(
        amount_at(*subject.stream, "stutter_count") == static_cast<double>(stutters.size()), split);
}

// Older reports have no weights.
double weight_in_profile(const Document& function) {
    return amount_at(function, "weight").value_or(amount_at(function, "samples").value_or(0));
}

void add_profile(SplitAmounts& split, const Document& functions, std::optional<double> time) {
    double weight = 0;
    double samples = 0;
    for (const Document& function : functions) {
        weight += weight_in_profile(function);
        samples += amount_at(function, "samples").value_or(0);
    }
    if (weight == 0 || samples == 0) {
        return;
    }
    const double total = time.value_or(samples);
    double least = total;
    bool is_cut = false;
    for (const Document& function : functions) {
        const double amount = total * weight_in_profile(function) / weight;
        const std::string name = text_at(function, "name");
        if (name == kOtherFunctions) {
            is_cut = true;
        } else {
            split.amounts[name] += amount;
            least = std::min(least, amount);
        }
    }
    split.unlisted = std::max(split.unlisted, is_cut ? least : 0);
    split.total += total;
    split.samples += samples;
}

// A function's time is its share of the samples, of its domain's CPU time.
MaybeSplit split_by_function(const ReportSubject& subject) {
    const bool has_times = time_of_domains(subject, "cpu_ns").has_value();
    SplitAmounts split{.unit = has_times ? "ms" : "samples"};
    for (const Document* domain : subject.domains) {
        const auto time =
            over_whole_window(milliseconds_at(*domain, "cpu_ns"), *domain, subject.window_ms);
        if (time || !has_times) {
            add_profile(split, list_at(*domain, "functions"), time);
        }
    }
    return split.total > 0 ? unless_empty(std::move(split)) : std::nullopt;
}

MaybeSplit split_by_wait(const ReportSubject& subject) {
    SplitAmounts split;
    for (const Document* domain : subject.domains) {
        add_times_by_name(split, field_at(*domain, "off_cpu_ns"));
    }
    for (const auto& [name, key] : {std::pair{"cpu", "wait_ns"}, std::pair{"gpu", "gpu_wait_ns"},
                                    std::pair{"throttled", "throttled_ns"}}) {
        if (const auto time = time_of_domains(subject, key)) {
            split.amounts.emplace(name, *time);
        }
    }
    return unless_empty(std::move(split));
}

MaybeSplit split_by_zone(const ReportSubject& subject) {
    SplitAmounts split;
    for (const Document& zone : list_at(subject.report, "zones")) {
        split.amounts[text_at(zone, "name")] += milliseconds_at(zone, "total_ns").value_or(0);
    }
    return known_if(field_at(subject.report, "zones").is_array() && !subject.domains.empty(),
                    split);
}

// With one GPU, an engine keeps its name from one machine to the next.
MaybeSplit split_by_engine(const ReportSubject& subject) {
    const Document& engines = list_at(subject.report, "engines");
    const bool has_one_device = std::ranges::all_of(engines, [&](const Document& engine) {
        return text_at(engine, "device") == text_at(engines.front(), "device");
    });
    SplitAmounts split;
    for (const Document& engine : engines) {
        const std::string name = text_at(engine, "name");
        if (const auto busy =
                over_whole_window(milliseconds_at(engine, "busy_ns"), engine, subject.window_ms)) {
            split.amounts[has_one_device ? name : text_at(engine, "device") + " " + name] += *busy;
        }
    }
    return unless_empty(std::move(split));
}

// By name, since a container has a new id in each run.
MaybeSplit split_by_domain(const ReportSubject& subject) {
    const Document& domains = list_at(subject.report, "domains");
    SplitAmounts split;
    for (const Document& domain : domains) {
        const bool is_subject = subject.domains.size() == 1 && subject.domains.front() == &domain;
        const auto time =
            over_whole_window(milliseconds_at(domain, "cpu_ns"), domain, subject.window_ms);
        if (time && !is_subject) {
            split.amounts[text_at(domain, "name")] += *time;
        }
    }
    return unless_empty(std::move(split));
}

MaybeSplit split_by_counter(const ReportSubject& subject) {
    SplitAmounts split{.unit = ""};
    for (const Document* domain : subject.domains) {
        const Document& counters = field_at(*domain, "counters");
        for (const auto& [name, counter] : counters.items()) {
            const auto value = amount_at(counter, "value");
            // The share of the cache that a domain holds is a mean, and so does not add up.
            if (value && name != "cmt") {
                split.amounts[name] += *value;
            }
        }
    }
    return unless_empty(std::move(split));
}

constexpr auto kSplitReaders = table_of<Split, MaybeSplit (*)(const ReportSubject&)>(
    {split_by_cause, split_by_function, split_by_wait, split_by_zone, split_by_engine,
     split_by_domain, split_by_counter});

}  // namespace

std::optional<double> over_whole_window(std::optional<double> time, const Document& owner,
                                        double window_ms) {
    const double known = milliseconds_at(owner, "known_ns").value_or(0);
    return time && known > 0 && known < window_ms ? *time * window_ms / known : time;
}

std::optional<double> time_of_domains(const ReportSubject& subject, const char* key) {
    std::optional<double> sum;
    for (const Document* domain : subject.domains) {
        if (const auto time =
                over_whole_window(milliseconds_at(*domain, key), *domain, subject.window_ms)) {
            sum = sum.value_or(0) + *time;
        }
    }
    return sum;
}

EnumArray<Split, std::optional<SplitAmounts>> splits_of(const ReportSubject& subject) {
    EnumArray<Split, MaybeSplit> splits;
    for (const Split split : kEvery<Split>) {
        splits[split] = kSplitReaders[split](subject);
    }
    return splits;
}

}  // namespace ringside
