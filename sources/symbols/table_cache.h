// Reads the symbol table of each piece of code when it is first needed, and keeps the recent ones.
#pragma once

#include <map>
#include <optional>

#include "base/system/rights.h"
#include "sources/binaries/symbol_table.h"
#include "sources/symbols/debuginfod.h"
#include "timeline/events/domain_events.h"

namespace ringside {

struct SymbolOptions {
    // Files like /proc/kallsyms, by the name of the virtual machine, or "" for any.
    std::map<std::string, std::string> guest_kernels{};
    bool is_live = true;               // If not, the processes in /proc are not the sampled ones.
    bool reads_files = true;           // Those that have the build id or inode that was recorded.
    Rights* rights = nullptr;          // For the kernel and for other users' processes.
    RecordedKernel recorded_kernel{};  // Of one of perf's files.
};

class TableCache {
public:
    // Where else than in its own path some code may be found.
    struct Origin {
        Pid pid = kNoPid;  // A process that still has it, if one is known.
        std::string guest_kernel{};
    };

    explicit TableCache(SymbolOptions options) : options_(std::move(options)) {}

    [[nodiscard]] const SymbolOptions& options() const { return options_; }

    // It is valid until the next call.
    const SymbolTable& table_of(const CodeId& code, const Origin& origin);
    void forget(const CodeId& code) { entries_.erase(code); }

    // Nothing for as long as a download may still bring a symbol for the place, or it is too soon
    // to read the table once more.
    std::optional<SymbolTable::Found> find(const CodeId& code, const Origin& origin,
                                           std::uint64_t place);
    // Waits a little for the downloads. From then on, find() always answers.
    void finish_downloads();

private:
    struct Entry {
        SymbolTable table{};
        std::string build_id_to_ask{};  // Empty unless a server could know more.
        bool lacks_file = false;
        Timestamp first_asked = kNever;
        std::uint64_t last_used = 0;
        Timestamp may_reread = kTimeZero;
    };

    Entry& entry_of(const CodeId& code, const Origin& origin);
    void make_room();
    [[nodiscard]] bool is_too_soon_for(const CodeId& code);
    [[nodiscard]] Entry load(const CodeId& code, const Origin& origin) const;
    [[nodiscard]] Entry load_file(const CodeId& code, Pid pid,
                                  const Debuginfod::Files& downloaded) const;
    [[nodiscard]] SymbolTable load_kernel() const;

    SymbolOptions options_;
    std::map<CodeId, Entry> entries_;
    std::map<CodeId, Timestamp> dropped_;  // When each may be read again.
    std::uint64_t uses_ = 0;
    Debuginfod debuginfod_;
    bool can_wait_ = true;
};

}  // namespace ringside
