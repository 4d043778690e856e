#include "sources/stacks/stack_stream.h"

#include <cerrno>
#include <csignal>

#include "sources/symbols/process_maps.h"

namespace ringside {
namespace {

bool is_running(Pid pid) {
    return kill(number(pid), 0) == 0 || errno == EPERM;
}

}  // namespace

StackStream::StackStream(Rights& rights) : rights_(rights), spaces_(is_running, window_, limits_) {
    decoder_.set_unwinder([this](const Sample& sample, const StackCopy& copy) {
        return unwinder_.chain_of(sample, copy);
    });
}

void StackStream::add(const EventDescription& event) {
    decoder_.add_event(event.attributes, event.ids);
}

void StackStream::read_mappings_of(Pid pid) {
    for (const CodeMapped& mapped : read_mapped_code(pid, &rights_)) {
        spaces_.apply(mapped);
    }
}

void StackStream::loss_ended(RingName ring, Timestamp /*time*/, std::uint64_t count) {
    lost_ += ring.channel == ChannelKind::samples ? count : 0;
}

void StackStream::note_stack(const Sample& sample) {
    StackUnwound stack{sample.time, sample.task, sample.mode, sample.address};
    stack.chain.reserve(sample.chain.size() / sizeof(std::uint64_t));
    for (ByteReader chain{sample.chain}; !chain.rest().empty();) {
        stack.chain.push_back(chain.read<std::uint64_t>());
    }
    stacks_.emplace_back(std::move(stack));
}

void StackStream::take(EventPointer event) {
    if (const auto* sample = std::get_if<const Sample*>(&event)) {
        note_stack(**sample);
    } else if (const auto* mapped = std::get_if<const CodeMapped*>(&event)) {
        spaces_.apply(**mapped);
    } else if (const auto* fork = std::get_if<const Fork*>(&event)) {
        spaces_.apply(**fork);
    } else if (const auto* rename = std::get_if<const Rename*>(&event)) {
        spaces_.apply(**rename);
    }
}

}  // namespace ringside
