#include "perf/decode/profile_names.h"

#include <algorithm>
#include <array>

#include "base/text.h"

namespace ringside {
namespace {

// perf's names, by the kernel's numbers.
constexpr std::array kHardwareNames{"cycles",
                                    "instructions",
                                    "cache-references",
                                    "cache-misses",
                                    "branches",
                                    "branch-misses",
                                    "bus-cycles",
                                    "stalled-cycles-frontend",
                                    "stalled-cycles-backend",
                                    "ref-cycles"};
constexpr std::array kSoftwareNames{"cpu-clock",        "task-clock",       "page-faults",
                                    "context-switches", "cpu-migrations",   "minor-faults",
                                    "major-faults",     "alignment-faults", "emulation-faults"};

std::string name_from(const perf_event_attr& attributes) {
    if (attributes.type == PERF_TYPE_HARDWARE && attributes.config < kHardwareNames.size()) {
        return kHardwareNames.at(attributes.config);
    }
    if (attributes.type == PERF_TYPE_SOFTWARE && attributes.config < kSoftwareNames.size()) {
        return kSoftwareNames.at(attributes.config);
    }
    return fmt::format("{}/config={:#x}/", attributes.type, attributes.config);
}

// How an event was sampled is no part of what it is: "page-faults/period=20/u" is "page-faults:u".
std::string without_sampling_terms(const std::string& name) {
    const auto [event, rest] = split_once(name, '/');
    const auto [terms, modifiers] = split_once(rest, '/');
    const bool only_samples = std::ranges::all_of(split(terms, ','), [](std::string_view term) {
        return is_listed(split_once(term, '=').first,
                         "period freq call-graph stack-size max-stack");
    });
    if (terms.empty() || !only_samples) {
        return name;
    }
    return modifiers.empty() ? std::string{event} : fmt::format("{}:{}", event, modifiers);
}

}  // namespace

std::optional<ProfileIndex> ProfileNames::add(const perf_event_attr& attributes,
                                              const std::string& name, bool is_clock,
                                              bool may_share) {
    const std::string given = name.empty() ? name_from(attributes) : name;
    if (const auto same = std::ranges::find(names_, given); may_share && same != names_.end()) {
        return static_cast<ProfileIndex>(same - names_.begin());
    }
    const auto profile = static_cast<ProfileIndex>(names_.size());
    if (profile == kUnwoundProfile) {
        return std::nullopt;
    }
    std::string chosen = without_sampling_terms(given);
    for (int attempt = 1; std::ranges::count(names_, chosen) != 0; ++attempt) {
        chosen = attempt == 1 ? given : fmt::format("{} #{}", given, attempt);
    }
    sink_.push(ProfileNamed{profile, names_.emplace_back(std::move(chosen)), is_clock});
    return profile;
}

}  // namespace ringside
