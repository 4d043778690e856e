// Finds the callers in a copy of a stack: by the files' unwind tables and, where code has none, by
// frame pointers. It keeps each rule that it has looked up, so most stacks take a few microseconds.
#pragma once

#include <functional>
#include <map>
#include <memory>
#include <vector>

#include "base/system/rights.h"
#include "perf/records/record.h"
#include "timeline/profile/address_spaces.h"

namespace ringside {

class UnwindTable;
struct FrameRule;

class Unwinder {
public:
    // Without `rights`, the samples are a file's, and their processes are not looked for.
    Unwinder(const AddressSpaces& spaces, Rights* rights);
    Unwinder(const Unwinder&) = delete;
    Unwinder& operator=(const Unwinder&) = delete;
    ~Unwinder();

    // The sample's chain, with the callers in user mode added. It lasts until the next call.
    [[nodiscard]] Bytes chain_of(const Sample& sample, const StackCopy& copy);

private:
    void keep_kernel_frames(Bytes chain);
    void stay_within_limits();
    [[nodiscard]] const FrameRule* rule_at(Pid pid, std::uint64_t address);

    const AddressSpaces& spaces_;
    Rights* rights_;
    std::map<CodeId, std::unique_ptr<UnwindTable>> tables_;
    std::vector<std::uint64_t> chain_;
    std::size_t stacks_unwound_ = 0;
};

}  // namespace ringside
