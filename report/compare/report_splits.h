// Takes from a report where a run's time went: causes, functions, waits, zones and the rest.
#pragma once

#include <vector>

#include "report/compare/compared_run.h"
#include "report/data/document.h"

namespace ringside {

// What is compared in a report.
struct ReportSubject {
    const Document& report;
    double window_ms;
    const Document* stream = nullptr;
    std::vector<const Document*> domains{};  // The workload's, the stream's, or else all.
};

// A time of a domain's or an engine's, raised by the share of the window that gaps hid.
[[nodiscard]] std::optional<double> over_whole_window(std::optional<double> time,
                                                      const Document& owner, double window_ms);

// The sum of one time of the subject's domains, in milliseconds, if any of them has it.
[[nodiscard]] std::optional<double> time_of_domains(const ReportSubject& subject, const char* key);

[[nodiscard]] EnumArray<Split, std::optional<SplitAmounts>> splits_of(const ReportSubject& subject);

}  // namespace ringside
