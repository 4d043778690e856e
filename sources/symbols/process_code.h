// What is known of the code in one process that no record of a mapping has told: what it had mapped
// before the capture, and what it has compiled itself. That stays known once the process is gone.
#pragma once

#include <vector>

#include "base/system/rights.h"
#include "base/time.h"
#include "sources/binaries/symbol_table.h"
#include "timeline/events/domain_events.h"

namespace ringside {

class ProcessCode {
public:
    // `owner` is the pid in the name of its perf map.
    explicit ProcessCode(Pid owner) : owner_(owner) {}

    // Reads the mappings of a process that has the code, unless this is resting.
    void look_into(Pid holder, Rights* rights);
    [[nodiscard]] const CodeMapped* mapping_at(std::uint64_t address) const;

    // Opens the perf map, if there is one yet.
    void find_perf_map(Pid holder);
    [[nodiscard]] bool has_perf_map() const { return static_cast<bool>(perf_map_); }
    [[nodiscard]] SymbolTable read_perf_map(Pid holder);

    // Compiled code yields new places without end, and each look reads whole files again. So after
    // each it rests, for a time that grows with their cost.
    void rest(bool was_fruitful);
    void wake() { resting_until_ = kTimeZero; }
    [[nodiscard]] bool is_resting() const { return monotonic_now() < resting_until_; }
    [[nodiscard]] Timestamp resting_until() const { return resting_until_; }

    void note_end() { ended_ = monotonic_now(); }
    [[nodiscard]] Timestamp ended() const { return ended_; }
    [[nodiscard]] bool knows_nothing() const { return mappings_.empty() && !has_perf_map(); }

private:
    Pid owner_;
    std::vector<CodeMapped> mappings_;
    UniqueFd perf_map_;
    Duration cost_{};  // Since the last rest.
    Timestamp resting_until_ = kTimeZero;
    Timestamp ended_ = kNever;
};

}  // namespace ringside
