// The totals over the window, as plain data for the report. An empty optional means unknown.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "timeline/events.h"
#include "timeline/health.h"
#include "timeline/marks.h"

namespace ringside {

class Timeline;

struct CpuSummary {
    CpuId cpu;
    ModeTimes modes;  // They add up to the window.
};

struct TimeSummary {
    std::optional<Duration> run;
    std::optional<Duration> wait;
    std::optional<ModeTimes> modes;
};

struct DomainSummary {
    std::string id;
    std::string name;
    DomainKind kind;
    TimeSummary time;
};

struct Identity {
    std::optional<Pid> pid;
    std::optional<Tid> tid;
    std::optional<std::string> name;
    std::optional<std::string> domain;  // The id of the domain that it was in last.
};

struct ThreadSummary {
    Identity who;
    TimeSummary time;
    std::optional<std::int64_t> switches;
};

struct ClientSummary {
    Identity who;
    Duration busy;
    std::int64_t jobs;
};

struct EngineSummary {
    std::optional<std::string> device;
    std::string name;
    Duration busy;
    std::int64_t jobs;
    std::vector<ClientSummary> clients;
};

struct HealthSummary {
    EnumArray<Counter, std::int64_t> counters;
    std::optional<Duration> self_cpu;
    std::vector<Gap> gaps;
    std::vector<SourceStatus> sources;
};

// Domains, threads and clients come busiest first.
struct Summary {
    Interval window;
    std::vector<CpuSummary> cpus;
    std::vector<DomainSummary> domains;
    std::vector<ThreadSummary> threads;
    std::int64_t threads_folded = 0;
    std::vector<GpuFound> gpus;
    std::vector<EngineSummary> engines;
    EnumArray<Mode, std::int64_t> samples;
    std::vector<MarkSpan> marks;
    std::int64_t marks_dropped = 0;
    HealthSummary health;
};

struct Totals;

// Over the whole window, or over the stretch that `totals` covers.
[[nodiscard]] Summary summarise(const Timeline& timeline);
[[nodiscard]] Summary summarise(const Timeline& timeline, const Totals& totals);

}  // namespace ringside
