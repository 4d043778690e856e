// A summary as text, JSON or CSV. docs/report.md defines every key.
#pragma once

#include <cstdint>
#include <string>

#include "query/summary/summary.h"

namespace ringside {

enum class ReportFormat : std::uint8_t { text, json, csv, html };

// For people: the busiest domains and threads only.
[[nodiscard]] std::string text_report(const Summary& summary, bool lists_stutters = false);

// The gist of it in a few lines, for the HUD.
[[nodiscard]] std::vector<std::string> brief_report(const Summary& summary);

[[nodiscard]] std::string json_report(const Summary& summary, bool one_line);

// Every value of the JSON report, one to a row.
[[nodiscard]] std::string csv_report(const Summary& summary, bool with_header);

}  // namespace ringside
