// Turns samples and symbols into the table of stacks, and keeps that table from growing for ever.
#pragma once

#include <functional>
#include <unordered_map>

#include "timeline/events/events.h"
#include "timeline/profile/address_spaces.h"
#include "timeline/profile/call_chain.h"
#include "timeline/profile/stack_table.h"

namespace ringside {

class Profile {
public:
    using Heirs = std::function<StackIndex(StackIndex)>;

    Profile(AddressSpaces& spaces, LimitsReached& limits);

    void apply(const Symbol& event);

    // Counts the sample in its stack, and returns that.
    StackIndex add(const Sample& sample, DomainHandle domain);

    [[nodiscard]] const StackTable& table() const { return table_; }
    [[nodiscard]] const Code* find_code(const CodeId& id) const;

    // Its size in stacks. Where it is fuller of code or of functions, those count instead.
    [[nodiscard]] std::size_t fullness() const;

    // Folds rare and old stacks, but none that is `in_use`, and frees the code and the functions
    // that only they lay in. Before that, `pass_on` must move their samples to their heirs.
    void sweep(IndexSet<StackIndex> in_use, Timestamp now,
               const std::function<void(const Heirs&)>& pass_on);

private:
    struct HashStack {
        std::size_t operator()(const StackKey& stack) const {
            return (stack.place * 0x9E3779B97F4A7C15U >> 20U) ^ number(stack.code) ^
                   std::uint64_t{number(stack.caller)} << 14U;
        }
    };

    CodeIndex code_of(const CodeId& id);
    StackKey locate(const Sample& sample, Mode mode, std::uint64_t address);
    StackIndex find_or_add(const StackKey& key);
    StackIndex callers_of(const Sample& sample);
    [[nodiscard]] IndexSet<StackIndex> choose_stacks_to_keep(IndexSet<StackIndex> in_use,
                                                             Timestamp now) const;
    void free_unused_code(Timestamp now);

    AddressSpaces& spaces_;
    LimitsReached& limits_;
    StackTable table_;
    CallChain chain_;
    std::map<CodeId, CodeIndex> code_indices_;
    std::unordered_map<StackKey, StackIndex, HashStack> stack_indices_;
    std::size_t function_count_ = 0;
};

}  // namespace ringside
