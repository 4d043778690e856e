// The terminal view's tables, made from an overview.
#pragma once

#include "query/view/overview.h"
#include "report/terminal/listing.h"

namespace ringside::terminal {

// These three are the timelines. The first two fit into so many rows. A `wide` one has more
// columns.
[[nodiscard]] Listing list_cpus(const Overview& overview, std::size_t rows, Size size);
[[nodiscard]] Listing list_gpus(const Overview& overview, std::size_t rows);
[[nodiscard]] Listing list_domains(const Overview& overview, bool is_wide);

[[nodiscard]] Listing list_gpu_processes(const Summary& summary);
[[nodiscard]] Listing list_delays(const Summary& summary);

// Of the domain with that id.
[[nodiscard]] Listing list_threads(const Summary& summary, const std::string& domain);
[[nodiscard]] Listing list_functions(const Summary& summary, const std::string& domain);
[[nodiscard]] Listing list_off_cpu(const Summary& summary, const std::string& domain);
// Their times count from `origin`.
[[nodiscard]] Listing list_stutters(const Summary& summary, const std::string& domain,
                                    Timestamp origin);

}  // namespace ringside::terminal
