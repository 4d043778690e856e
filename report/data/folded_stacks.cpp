#include "report/data/folded_stacks.h"

#include <algorithm>
#include <utility>
#include <vector>

#include "base/text.h"
#include "timeline/model.h"
#include "timeline/store/sample_key.h"

namespace ringside {
namespace {

// Outermost first. Where frame pointers lead astray, the addresses lie in no code: a run of those
// is one frame, and at the outer end it is where the stack broke.
std::vector<std::string> names_in_stack(const StackTable& table, StackIndex innermost) {
    std::vector<std::string> frames;
    for (StackIndex at = innermost; at != kNoStack; at = table.stacks[at].caller) {
        const Stack& stack = table.stacks[at];
        const bool in_kernel = stack.mode == Mode::kernel || stack.mode == Mode::guest_kernel;
        std::string name = printable(table.name_of(stack));
        name += in_kernel ? kKernelSuffix : "";
        const bool follows_stray = frames.size() > 1 && frames.back() == kUnmapped;
        if (follows_stray && (name == kUnmapped || !is_real_code(stack.code))) {
            continue;
        }
        frames.push_back(std::move(name));
    }
    if (frames.size() > 1 && frames.back() == kUnmapped) {
        frames.back() = kBrokenStack;
    }
    std::ranges::reverse(frames);
    return frames;
}

std::string folded_key(const Model& model, const Domain& domain, StackIndex stack) {
    std::string key = printable(domain.name);
    for (const std::string& frame : names_in_stack(model.profile.table(), stack)) {
        key += kStackSeparator + frame;
    }
    return key;
}

std::int64_t sum_of_stacks(const FoldedStacks& stacks) {
    std::int64_t total = 0;
    for (const auto& [stack, count] : stacks) {
        total += count;
    }
    return total;
}

// The same proportions, so that they add up to `total`.
FoldedStacks stacks_scaled_to(std::int64_t total, FoldedStacks stacks) {
    const std::int64_t whole = sum_of_stacks(stacks);
    if (whole == 0) {
        return {};
    }
    std::int64_t passed = 0;
    std::int64_t given = 0;
    for (auto& [stack, count] : stacks) {
        passed += count;
        const std::int64_t through = share_of(total, passed, whole);
        count = through - std::exchange(given, through);
    }
    return stacks;
}

// The stacks that were unwound are fewer than their threads' samples, and stand for them all.
void fold_domain(FoldedStacks& all, const Model& model, const Domain& domain,
                 ProfileIndex profile) {
    FoldedStacks unwound;
    FoldedStacks without_callers;
    for (const auto& [id, tally] : domain.tallies.of(TallyKind::stack)) {
        const SampleKey key = SampleKey::of(id);
        if (tally.count > 0 && key.profile == kUnwoundProfile) {
            unwound[folded_key(model, domain, key.stack)] += tally.count;
        } else if (tally.count > 0 && key.profile == profile) {
            const bool is_even = model.sampler.events()[number(profile)].has_even_weights;
            FoldedStacks& counts = key.is_unwound_apart ? without_callers : all;
            counts[folded_key(model, domain, key.stack)] +=
                is_even ? tally.count : tally.time.count();
        }
    }
    const std::int64_t apart = sum_of_stacks(without_callers);
    for (const auto& [stack, count] :
         unwound.empty() ? without_callers : stacks_scaled_to(apart, unwound)) {
        all[stack] += count;
    }
}

}  // namespace

FoldedStacks fold_stacks(const Model& model, ProfileIndex profile) {
    FoldedStacks stacks;
    for (const DomainIndex index : model.domains.indices()) {
        if (model.domains[index].attention == Attention::active) {
            fold_domain(stacks, model, model.domains[index], profile);
        }
    }
    std::erase_if(stacks, [](const auto& entry) { return entry.second <= 0; });
    return stacks;
}

}  // namespace ringside
