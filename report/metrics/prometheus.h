// A summary in Prometheus's text format.
#pragma once

#include <map>
#include <string>

#include "report/metrics/counter_family.h"

namespace ringside {

class PrometheusMetrics {
public:
    // `summary` is of the whole run so far.
    [[nodiscard]] std::string render(const Summary& summary);

private:
    // A name that ends in _total is a counter's.
    struct Family {
        std::string help;
        SeriesValues present{};
        CounterFamily counter{};
    };

    void add(const std::string& name, std::string_view help, Labels labels,
             std::optional<double> value);
    [[nodiscard]] std::set<std::string> folded_since_last(const Summary& summary) const;
    void add_cpus(const Summary& summary);
    void add_times(const DomainSummary& domain);
    void add_off_cpu(const std::string& id, const OffCpuSummary& off_cpu);
    void add_system(const SystemSummary& system);
    void add_domain(const DomainSummary& domain);
    void add_engines(const Summary& summary);
    void add_gpu(const GpuSummary& gpu);
    void add_health(const HealthSummary& health);
    void add_limits(const LimitsReached& limits);

    DomainLabels labels_;
    std::map<std::string, Generation> domains_;
    std::map<std::string, Family> families_;
};

}  // namespace ringside
