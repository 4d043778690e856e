#include "sources/stacks/unwind_table.h"

#include <dwarf.h>
#include <sys/stat.h>

#include <algorithm>

#include "sources/binaries/elf_file.h"
#include "sources/stacks/thread_state.h"

namespace ringside {
namespace {

off_t size_of_file(const UniqueFd& file) {
    struct stat status{};
    return file && fstat(file.get(), &status) == 0 ? status.st_size : 0;
}

// With a compressed one, libdw would inflate all of the file's debugging information.
bool has_plain_debug_frame(Elf* elf) {
    const auto section = find_section(elf, ".debug_frame");
    return section && (section->sh_flags & SHF_COMPRESSED) == 0;
}

FrameRule::SavedRegister saved_register(unsigned number, std::span<const Dwarf_Op> expression) {
    const bool is_at_offset = expression.size() == 2 &&
                              expression[0].atom == DW_OP_call_frame_cfa &&
                              expression[1].atom == DW_OP_plus_uconst;
    if (is_at_offset) {
        return {number, static_cast<std::int32_t>(expression[1].number), {}};
    }
    return {number, 0, {expression.begin(), expression.end()}};
}

std::optional<FrameRule> rule_in(Dwarf_CFI* table, Dwarf_Addr address) {
    Dwarf_Frame* found = nullptr;
    if (table == nullptr || dwarf_cfi_addrframe(table, address, &found) != 0) {
        return std::nullopt;
    }
    const Owned<Dwarf_Frame, free> frame{found};
    FrameRule rule;
    rule.return_register =
        static_cast<unsigned>(dwarf_frame_info(found, nullptr, nullptr, &rule.is_signal_frame));
    Dwarf_Op* operations = nullptr;
    std::size_t count = 0;
    if (dwarf_frame_cfa(found, &operations, &count) != 0) {
        return std::nullopt;
    }
    rule.frame_address.assign(operations, operations + count);
    for (unsigned number = 0; number < Registers::kCount; ++number) {
        std::array<Dwarf_Op, 3> room{};
        if (dwarf_frame_register(found, static_cast<int>(number), room.data(), &operations,
                                 &count) != 0) {
            return std::nullopt;
        }
        const bool is_undefined = count == 0 && operations != nullptr;
        rule.is_outermost |= is_undefined && number == rule.return_register;
        if (count > 0) {
            rule.saved.push_back(saved_register(number, {operations, count}));
        }
    }
    return rule;
}

}  // namespace

UnwindTable::UnwindTable(UniqueFd file) : file_(std::move(file)), size_(size_of_file(file_)) {
    elf_version(EV_CURRENT);
    elf_.reset(file_ ? elf_begin(file_.get(), ELF_C_READ_MMAP, nullptr) : nullptr);
    if (elf_kind(elf_.get()) != ELF_K_ELF) {
        return;
    }
    eh_frame_.reset(dwarf_getcfi_elf(elf_.get()));
    if (has_plain_debug_frame(elf_.get())) {
        debug_information_.reset(dwarf_begin_elf(elf_.get(), DWARF_C_READ, nullptr));
    }
    GElf_Phdr segment{};
    for (int index = 0; gelf_getphdr(elf_.get(), index, &segment) != nullptr; ++index) {
        if (segment.p_type == PT_LOAD) {
            segments_.push_back(segment);
        }
    }
}

std::optional<FrameRule> UnwindTable::look_up(std::uint64_t offset) const {
    const auto segment = std::ranges::find_if(segments_, [offset](const GElf_Phdr& candidate) {
        return offset - candidate.p_offset < candidate.p_filesz;
    });
    // Reading a mapped file that is being written over would end in SIGBUS.
    if (segment == segments_.end() || size_of_file(file_) != size_) {
        return std::nullopt;
    }
    const Dwarf_Addr address = segment->p_vaddr + offset - segment->p_offset;
    if (auto rule = rule_in(eh_frame_.get(), address)) {
        return rule;
    }
    return rule_in(dwarf_getcfi(debug_information_.get()), address);
}

// Each is kept for its one place: after a restored state, libdw gives too wide a range.
const FrameRule* UnwindTable::rule_at(std::uint64_t offset) {
    const auto [kept, is_new] = rules_.try_emplace(offset);
    std::optional<FrameRule>& rule = kept->second;
    if (is_new) {
        rule = look_up(offset);
    }
    return rule ? &*rule : nullptr;
}

}  // namespace ringside
