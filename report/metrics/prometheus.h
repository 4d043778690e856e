// A summary in Prometheus's text format.
#pragma once

#include <map>
#include <string>

#include "report/metrics/counter_family.h"

namespace ringside {

class PrometheusMetrics {
public:
    explicit PrometheusMetrics(Labels build = {}) : build_(std::move(build)) {}

    // `summary` is of the whole run so far.
    [[nodiscard]] std::string render(const Summary& summary);

private:
    // A name that ends in _total is a counter's, and one in _bucket, _sum or _count a histogram's.
    struct Family {
        std::string help;
        SeriesValues present{};
        CounterFamily counter{};
    };

    void add(const std::string& name, std::string_view help, Labels labels,
             std::optional<double> value);
    // `buckets` have the longest time in each, and how many more it has than the one before.
    void add_histogram(const std::string& name, std::string_view help, const Labels& labels,
                       const std::vector<WaitBucket>& buckets, Duration sum);
    [[nodiscard]] std::set<std::string> folded_since_last(const Summary& summary) const;
    void add_cpus(const Summary& summary);
    void add_times(const DomainSummary& domain);
    void add_off_cpu(const std::string& id, const OffCpuSummary& off_cpu);
    void add_system(const SystemSummary& system);
    void add_domain(const DomainSummary& domain);
    void add_stream(const StreamSummary& stream);
    void add_engines(const Summary& summary);
    void add_gpu(const GpuSummary& gpu);
    void add_health(const HealthSummary& health);
    void add_limits(const LimitsReached& limits);

    Labels build_;
    DomainLabels labels_;
    std::map<std::string, Generation> domains_;
    std::map<std::string, Family> families_;
};

}  // namespace ringside
