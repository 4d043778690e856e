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
    return fmt::format("no domain {}is called '{}'; the nearest name is '{}'",
                       has_forgotten ? "that is still listed " : "", name, nearest(name, names));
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
