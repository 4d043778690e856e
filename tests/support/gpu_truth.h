// Compares a report's engines with fakegpu's own log of the jobs that it ran.
#pragma once

#include <gtest/gtest.h>

#include <map>

#include "base/text.h"
#include "tests/support/sandbox.h"

namespace ringside {

struct LoggedWork {
    std::int64_t jobs = 0;
    double busy = 0;
};

// By ring, then by the client's pid. The rows are ring,id,pid,asked,submit,run,start,end[,name].
inline std::map<std::string, std::map<int, LoggedWork>> parse_gpu_truth(const std::string& log) {
    std::map<std::string, std::map<int, LoggedWork>> rings;
    for (const std::string_view row : split(split_once(log, '\n').second, '\n')) {
        const auto cells = split(row, ',');
        LoggedWork& work = rings[std::string{cells.at(0)}][parse_number<int>(cells.at(2)).value()];
        ++work.jobs;
        work.busy += static_cast<double>(parse_number<std::int64_t>(cells.at(7)).value() -
                                         parse_number<std::int64_t>(cells.at(6)).value());
    }
    return rings;
}

inline void expect_engines_match(const Json& report, const std::string& log, double percent,
                                 bool is_traced = true) {
    const auto rings = parse_gpu_truth(log);
    ASSERT_EQ(rings.size(), 2U);
    ASSERT_EQ(report.at("engines").size(), rings.size());
    for (const auto& [ring, clients] : rings) {
        const Json engine = find_by(report.at("engines"), "name", ring);
        EXPECT_EQ(engine.at("clients").size(), clients.size());
        LoggedWork total;
        for (const auto& [pid, work] : clients) {
            const Json client = find_by(engine.at("clients"), "pid", pid);
            EXPECT_EQ(client.at("jobs"), is_traced ? Json(work.jobs) : Json{});
            expect_within(client.at("busy_ns"), work.busy, percent,
                          fmt::format("{} for {}", ring, pid));
            total = {total.jobs + work.jobs, total.busy + work.busy};
        }
        EXPECT_EQ(engine.at("jobs"), is_traced ? Json(total.jobs) : Json{});
        EXPECT_EQ(engine.at("quality"), is_traced ? "traced" : "polled");
        expect_within(engine.at("busy_ns"), total.busy, percent, ring);
    }
}

}  // namespace ringside
