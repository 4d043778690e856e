#include "app/session/unmatched_names.h"

#include <set>

#include "base/text.h"

namespace ringside {

std::optional<std::string> explain_unmatched(const Model& model, const std::string& name) {
    std::vector<std::string> names;
    for (const DomainIndex index : model.domains.indices()) {
        if (model.domains[index].is_called(name)) {
            return std::nullopt;
        }
        names.push_back(model.domains[index].name);
    }
    if (name.empty() || name == "all") {
        return std::nullopt;
    }
    const bool has_forgotten = model.limits[Limit::ended_domains] > 0;
    const std::string other = nearest(name, names);
    const bool is_alike = 2 * edit_distance(name, other) <= std::min(name.size(), other.size()) ||
                          lower_case(other).contains(lower_case(name));
    return fmt::format("no domain {}is called '{}'; {}",
                       has_forgotten ? "that is still listed " : "", name,
                       is_alike ? fmt::format("the nearest name is '{}'", other)
                                : "`ringside report` lists their names");
}

std::vector<std::string> explain_unmatched_names(const Model& model, const Options& options) {
    std::set<std::string> names;
    for (const auto& [name, level] : options.attention) {
        names.insert(name);
    }
    for (const Trigger& trigger : options.triggers) {
        names.insert(trigger.domain.value_or(""));
    }
    for (const CounterChosen& step : options.capture.counters.steps()) {
        names.insert(step.domain);
    }
    for (const auto& [guest, path] : options.capture.guest_kernels) {
        names.insert(guest);
    }
    std::vector<std::string> lines;
    for (const std::string& name : names) {
        if (const auto line = explain_unmatched(model, name)) {
            lines.push_back("warning: " + *line);
        }
    }
    return lines;
}

}  // namespace ringside
