// A summary in Prometheus's text format.
//
// A total can shrink when work turns out to have been another domain's, which a scraper would take
// for a restart. So each counter is held at the highest value that it has had.
#pragma once

#include <map>
#include <set>
#include <string>

#include "timeline/summary.h"

namespace ringside {

class PrometheusMetrics {
public:
    // Domains that come later are summed into `other`, and later series of a metric are left out.
    static constexpr std::size_t kDomainLimit = 500;
    static constexpr std::size_t kSeriesLimit = 10000;

    // `summary` is of the whole run so far.
    [[nodiscard]] std::string render(const Summary& summary);

private:
    using Labels = std::vector<std::pair<std::string_view, std::string>>;

    struct Family {
        std::string help;
        std::map<std::string, double> series{};
    };

    void add(const std::string& name, std::string_view help, const Labels& labels,
             std::optional<double> value);
    [[nodiscard]] std::string label_of(const std::string& domain);
    void add_cpus(const Summary& summary);
    void add_domain(const DomainSummary& domain);
    void add_engines(const Summary& summary);
    void add_gpu(const GpuSummary& gpu);
    void add_health(const HealthSummary& health);

    std::set<std::string> domains_;
    std::map<std::string, Family> present_;
    std::map<std::string, Family> counters_;
};

}  // namespace ringside
