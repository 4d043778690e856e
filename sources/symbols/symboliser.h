// Finds names for the places in a profile that have none. It asks the model what is wanted,
// which is quick, and then reads files, which is not and must be done without the model's lock.
#pragma once

#include <map>
#include <set>

#include "base/system/rights.h"
#include "base/time.h"
#include "base/unique_fd.h"
#include "sources/symbols/symbol_table.h"
#include "timeline/events/note.h"
#include "timeline/store/slot_table.h"

namespace ringside {

struct Model;
struct Stack;

struct SymbolOptions {
    // Files like /proc/kallsyms, by the name of the virtual machine, or "" for any.
    std::map<std::string, std::string> guest_kernels{};
    bool is_live = true;               // If not, nothing in /proc has to do with the samples.
    bool reads_files = true;           // Those that have the path and the inode that was recorded.
    Rights* rights = nullptr;          // For the kernel and for other users' processes.
    RecordedKernel recorded_kernel{};  // Of one of perf's files.
};

class Symboliser {
public:
    explicit Symboliser(SymbolOptions options) : options_(std::move(options)) {}

    // Takes note of the places that are new since the last call or, with `all`, of every unnamed
    // one.
    void collect(const Model& model, bool all);
    [[nodiscard]] Notes resolve();

private:
    struct Wanted {
        std::set<std::uint64_t> places;
        Pid pid = kNoPid;  // A process that still has this code, if one is known.
        std::string guest_kernel;
    };

    void want(const Model& model, const Stack& stack);
    const SymbolTable& table_of(const CodeId& code, const Wanted& wanted);
    [[nodiscard]] SymbolTable load(const CodeId& code, const Wanted& wanted) const;
    void resolve_in_process(const CodeId& code, const Wanted& wanted, Notes& notes);

    SymbolOptions options_;
    Generation newest_seen_ = Generation::none;  // Of the stacks.
    std::map<CodeId, Wanted> wanted_;
    std::map<CodeId, SymbolTable> tables_;
    std::map<CodeId, std::int64_t> last_used_;
    std::int64_t round_ = 0;
    std::map<CodeId, Timestamp> resting_until_;  // Of processes that have been looked into.
};

}  // namespace ringside
