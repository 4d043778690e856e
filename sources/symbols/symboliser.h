// Finds names for the places in a profile that have none. It asks the model what is wanted,
// which is quick, and then reads files, which is not and must be done without the model's lock.
#pragma once

#include <map>
#include <set>

#include "sources/symbols/process_code.h"
#include "sources/symbols/table_cache.h"
#include "timeline/events/note.h"
#include "timeline/store/slot_table.h"

namespace ringside {

struct Model;
struct Stack;

class Symboliser {
public:
    explicit Symboliser(SymbolOptions options) : tables_(std::move(options)) {}

    // Takes note of the places that are new since the last call or, if this `is_last`, of every
    // unnamed one.
    void collect(const Model& model, bool is_last);
    [[nodiscard]] Notes resolve();

private:
    using Places = std::set<std::uint64_t>;

    struct Wanted {
        Places places;
        TableCache::Origin origin;
    };

    void want(const Model& model, const Stack& stack);
    void want_workload(const Model& model);
    void note_ended_processes(const Model& model);
    void look_into_processes();
    void resolve_wanted(Notes& notes);
    void forget_processes();
    // Each returns the places that have to wait.
    Places resolve_in_table(const CodeId& code, const Wanted& wanted, Notes& notes);
    Places resolve_in_process(const CodeId& code, const Wanted& wanted, Notes& notes);
    const CodeMapped* file_at(const ProcessCode& process, const TableCache::Origin& origin,
                              std::uint64_t address);
    std::optional<SymbolTable::Found> find_in_mapping(const CodeMapped& mapped,
                                                      const TableCache::Origin& origin,
                                                      std::uint64_t address);

    TableCache tables_;
    Generation newest_seen_ = Generation::none;  // Of the stacks.
    std::map<CodeId, Wanted> wanted_;
    std::map<CodeId, ProcessCode> processes_;
    bool has_seen_workload_ = false;
    bool is_last_ = false;
};

}  // namespace ringside
