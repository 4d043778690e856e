// One file's unwind table, from libdw: for each place in its code, how to find the caller.
#pragma once

#include <elfutils/libdw.h>
#include <gelf.h>

#include <optional>
#include <unordered_map>
#include <vector>

#include "base/owned.h"
#include "base/unique_fd.h"

namespace ringside {

struct FrameRule {
    struct SavedRegister {
        unsigned number;
        std::int32_t offset;  // From the frame's address, if it has no expression.
        std::vector<Dwarf_Op> expression;
    };

    std::vector<Dwarf_Op> frame_address{};
    std::vector<SavedRegister> saved{};  // The others keep their values.
    unsigned return_register = 0;
    bool is_outermost = false;
    bool is_signal_frame = false;  // Its caller was interrupted, and made no call.
};

class UnwindTable {
public:
    // It has no rules if the file is missing or no ELF file.
    explicit UnwindTable(UniqueFd file);

    // By offset in the file. Null if the table does not cover that.
    [[nodiscard]] const FrameRule* rule_at(std::uint64_t offset);

    [[nodiscard]] std::size_t rules_kept() const { return rules_.size(); }
    void forget_rules() { rules_ = {}; }

private:
    [[nodiscard]] std::optional<FrameRule> look_up(std::uint64_t offset) const;

    UniqueFd file_;
    off_t size_;
    Owned<Elf, elf_end> elf_;
    Owned<Dwarf_CFI, dwarf_cfi_end> eh_frame_;
    Owned<Dwarf, dwarf_end> debug_information_;  // Only if it has a .debug_frame.
    std::vector<GElf_Phdr> segments_;
    std::unordered_map<std::uint64_t, std::optional<FrameRule>> rules_;
};

}  // namespace ringside
