// The samples of the main profile, with their stacks. Names come later than samples, so the samples
// are held back until the end, or until there are too many.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "report/export/pftrace_tasks.h"

namespace ringside::pftrace {

class Samples {
public:
    Samples(const Model& model, Packets& packets, Tasks& tasks)
        : model_(model), packets_(packets), tasks_(tasks) {}

    void add(ThreadIndex index, const Sample& sample, SampleKey key);
    void finish() { write_oldest(held_.size()); }

private:
    struct Held {
        Timestamp time;
        Handle<StackIndex> stack;
        Task task;
        CpuId cpu;
        Mode mode;
        ProfileIndex profile;
    };

    // What has been written since the sequence's state was last cleared, with its ids.
    struct Interned {
        std::map<std::string, std::uint64_t> mappings;
        std::map<std::pair<std::uint64_t, std::string>, std::uint64_t> frames;
        std::map<std::vector<std::uint64_t>, std::uint64_t> callstacks;
        std::map<Handle<StackIndex>, std::uint64_t> known_stacks;
        std::size_t size = 0;  // In frames, of all the callstacks.
    };

    void write_oldest(std::size_t count);
    [[nodiscard]] std::string name_of_event() const;
    void start_anew(Timestamp time);
    void write(const Held& sample);
    // Each adds to `news` what has not been written yet.
    std::uint64_t intern_mapping(const Code& code, Message<InternedData>& news);
    std::uint64_t intern_frame(const Stack& stack, Message<InternedData>& news);
    std::uint64_t intern_callstack(const Held& sample, Message<InternedData>& news);

    const Model& model_;
    Packets& packets_;
    Tasks& tasks_;
    std::deque<Held> held_;
    std::optional<ProfileIndex> profile_;
    std::chrono::microseconds clock_{};  // The time of the last that was written.
    Interned interned_;
};

}  // namespace ringside::pftrace
