#include "sources/stacks/unwinder.h"

#include "sources/stacks/stack_walk.h"
#include "sources/symbols/code_files.h"

namespace ringside {
namespace {

constexpr std::size_t kMostFrames = 400;
constexpr std::size_t kMostRules = 16'000;  // About 7 MB.
constexpr std::size_t kMostTables = 192;    // Each holds a descriptor.
constexpr std::size_t kStacksBetweenReviews = 32;

bool is_python(const AddressSpaces& spaces, Pid pid, std::optional<std::uint64_t> address) {
    const auto place = address ? spaces.find_in_file(pid, *address) : std::nullopt;
    if (!place) {
        return false;
    }
    const std::string_view path = place->code.path;
    const std::string_view name = path.substr(path.rfind('/') + 1);
    return name.starts_with("python3") || name.starts_with("libpython3");
}

// Python's trampolines for perf are the common generated code that keeps no frame pointer.
StackWalk::Step step_without_rule(StackWalk& walk, const AddressSpaces& spaces, Pid pid) {
    return is_python(spaces, pid, walk.address_beyond_padding()) ? walk.step_over_padding()
                                                                 : walk.step_by_frame_pointer();
}

}  // namespace

Unwinder::Unwinder(const AddressSpaces& spaces, Rights* rights)
    : spaces_(spaces), rights_(rights) {}

Unwinder::~Unwinder() = default;

void Unwinder::stay_within_limits() {
    if (tables_.size() > kMostTables) {
        tables_.clear();
    }
    std::size_t rules = 0;
    for (const auto& [code, table] : tables_) {
        rules += table->rules_kept();
    }
    if (rules > kMostRules) {
        for (const auto& [code, table] : tables_) {
            table->forget_rules();
        }
    }
}

const FrameRule* Unwinder::rule_at(Pid pid, std::uint64_t address) {
    const auto place = spaces_.find_in_file(pid, address);
    if (!place) {
        return nullptr;
    }
    std::unique_ptr<UnwindTable>& table = tables_[place->code];
    if (!table) {
        table = std::make_unique<UnwindTable>(
            open_code(place->code, rights_ != nullptr ? pid : kNoPid, rights_));
    }
    return table->rule_at(place->offset);
}

void Unwinder::keep_kernel_frames(Bytes chain) {
    chain_.clear();
    for (ByteReader reader{chain}; !reader.rest().empty();) {
        const auto entry = reader.read<std::uint64_t>();
        if (entry == entry_for(ChainMark::user) || entry == entry_for(ChainMark::deferred_user)) {
            break;
        }
        chain_.push_back(entry);
    }
}

Bytes Unwinder::chain_of(const Sample& sample, const StackCopy& copy) {
    const Architecture* architecture = Architecture::of(copy.abi);
    if (architecture == nullptr) {
        return sample.chain;
    }
    StackWalk walk{*architecture, copy};
    if (++stacks_unwound_ % kStacksBetweenReviews == 0) {
        stay_within_limits();
    }
    keep_kernel_frames(sample.chain);
    chain_.insert(chain_.end(), {entry_for(ChainMark::user), walk.place()});
    using Step = StackWalk::Step;
    Step step = Step::taken;
    while (step == Step::taken && chain_.size() < kMostFrames) {
        const FrameRule* rule = rule_at(sample.task.pid, walk.place());
        step = rule != nullptr ? walk.step_by(*rule)
                               : step_without_rule(walk, spaces_, sample.task.pid);
        if (step == Step::taken) {
            chain_.push_back(walk.place() + 1);  // As a return address is.
        }
    }
    // The mark of a whole stack is a return address of zero.
    chain_.push_back(step == Step::outermost
                         ? 0
                         : entry_for(step == Step::broken ? ChainMark::broken : ChainMark::cut));
    return std::as_bytes(std::span{chain_});
}

}  // namespace ringside
