// What code each process has mapped.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <unordered_map>
#include <vector>

#include "timeline/events/domain_events.h"
#include "timeline/profile/stack_table.h"
#include "timeline/store/limits.h"
#include "timeline/store/time_window.h"

namespace ringside {

class AddressSpaces {
public:
    struct Place {
        const CodeId& code;
        std::uint64_t offset;
    };

    using LifeCheck = std::function<bool(Pid)>;

    AddressSpaces(LifeCheck is_alive, const TimeWindow& window, LimitsReached& limits)
        : is_alive_(std::move(is_alive)), window_(window), limits_(limits) {}

    void apply(const Coverage& event) { keeps_former_ |= event.unwound_stacks; }
    void apply(const CodeMapped& event);
    void apply(const Fork& event);
    void apply(const Rename& event);
    void apply(const ThreadExit& event);

    // A sample can follow its process's exit, and so make it a space again.
    void forget_ended_processes();

    // Where stacks are told late, `time` may lie a few seconds back.
    [[nodiscard]] Place locate(Pid pid, std::uint64_t address, Timestamp time);
    // As things are now. Nothing unless a file is mapped there.
    [[nodiscard]] std::optional<Place> find_in_file(Pid pid, std::uint64_t address) const;
    // A process that can be expected to have it mapped still, or kNoPid.
    [[nodiscard]] Pid holder_of(const Code& code) const;
    // All that is mapped now.
    [[nodiscard]] std::vector<CodeMapped> mappings() const;

private:
    struct Region {
        std::uint64_t end;
        std::uint64_t offset;
        std::shared_ptr<const CodeId> code;
    };

    struct Space {
        CodeId rest;  // For what no region covers.
        std::map<std::uint64_t, Region> regions{};
    };

    // What a process had until it ended, ran another program or mapped something over a file.
    struct Former {
        Timestamp until;
        Pid pid;
        std::shared_ptr<const Space> space;
    };

    [[nodiscard]] static Place place_in(const Space& space, std::uint64_t address);
    std::shared_ptr<Space>& space_of(Pid pid);
    const Space& space_at(Pid pid, Timestamp time);
    void keep_as_former(Pid pid);
    [[nodiscard]] static CodeMapped identify_anonymous(const Space& space, CodeMapped mapped);
    void map(const CodeMapped& event);

    LifeCheck is_alive_;
    const TimeWindow& window_;
    LimitsReached& limits_;
    // A child shares its parent's until either changes.
    std::unordered_map<Pid, std::shared_ptr<Space>> spaces_;
    bool keeps_former_ = false;
    std::deque<Former> former_;  // Oldest first.
};

}  // namespace ringside
