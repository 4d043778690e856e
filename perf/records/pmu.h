// A PMU as sysfs describes it, and a counter of one that is read now and then.
#pragma once

#include <linux/perf_event.h>

#include <optional>
#include <string>
#include <vector>

#include "base/system/rights.h"

namespace ringside {

class Pmu {
public:
    // `root` is empty, or a folder that stands for / in tests.
    static std::optional<Pmu> find(const std::string& root, const std::string& name);
    static std::vector<std::string> names(const std::string& root);

    [[nodiscard]] std::uint32_t type() const { return type_; }
    [[nodiscard]] std::vector<std::string> events() const;

    // Where its events can be opened. Empty if that is any CPU.
    [[nodiscard]] std::vector<CpuId> cpus() const;
    // Whether it counts for a whole package or device, and so cannot tell threads apart.
    [[nodiscard]] bool is_shared() const;

    // `terms` are as perf writes them: an event's name, "field=value", or several with commas.
    [[nodiscard]] Result<perf_event_attr> encode(std::string_view terms) const;

    // What one count of an event is worth, in the event's unit.
    [[nodiscard]] double scale_of(std::string_view event) const;

private:
    Pmu(std::string folder, std::uint32_t type) : folder_(std::move(folder)), type_(type) {}

    Result<> set_field(perf_event_attr& attributes, std::string_view term) const;

    std::string folder_;
    std::uint32_t type_;
};

class PmuCounter {
public:
    // Counts for the whole machine, from now on. With a CPU, it counts for that one's package.
    static Result<PmuCounter> open(const Pmu& pmu, std::string_view terms, Rights& rights,
                                   std::optional<CpuId> cpu = {});

    // How far it has moved since the last call. Nothing the first time, or if it cannot be read.
    [[nodiscard]] std::optional<std::int64_t> advance();

private:
    explicit PmuCounter(UniqueFd fd) : fd_(std::move(fd)) {}

    UniqueFd fd_;
    std::optional<std::int64_t> highest_;
};

}  // namespace ringside
