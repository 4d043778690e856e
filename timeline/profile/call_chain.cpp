#include "timeline/profile/call_chain.h"

#include <utility>

namespace ringside {
namespace {

constexpr std::size_t kDeepestChain = 512;
// The kernel's default for kernel.perf_event_max_stack. It stops there without a word.
constexpr std::size_t kKernelsDeepestChain = 127;

bool is_mark(std::uint64_t entry) {
    return entry >= static_cast<std::uint64_t>(-4095);
}

Mode mode_after(ChainMark mark) {
    switch (mark) {
        case ChainMark::kernel:
            return Mode::kernel;
        case ChainMark::user:
            return Mode::user;
        case ChainMark::guest_kernel:
            return Mode::guest_kernel;
        case ChainMark::guest_user:
            return Mode::guest_user;
        default:
            return Mode::unknown;
    }
}

}  // namespace

void CallChain::read(const Sample& sample) {
    callers.clear();
    flaw.reset();
    Mode mode = sample.true_mode();
    bool was_interrupted = false;  // The first address of each mode is no return address.
    std::size_t addresses = 0;
    for (ByteReader chain{sample.chain}; !chain.rest().empty() && !flaw;) {
        const auto entry = chain.read<std::uint64_t>();
        const auto mark = static_cast<ChainMark>(entry);
        if (entry == 0) {
            return;  // The outermost frame's return address.
        }
        if (mark == ChainMark::broken) {
            flaw = mark;
        } else if (mark == ChainMark::cut || mark == ChainMark::deferred_user ||
                   callers.size() == kDeepestChain) {
            flaw = ChainMark::cut;
        } else if (is_mark(entry)) {
            mode = mode_after(mark);
            was_interrupted = true;
        } else {
            const std::uint64_t address = std::exchange(was_interrupted, false) ? entry : entry - 1;
            if (++addresses > 1 || entry != sample.address) {
                callers.push_back({mode, address});
            }
        }
    }
    if (!flaw && addresses == kKernelsDeepestChain) {
        flaw = ChainMark::cut;
    }
}

}  // namespace ringside
