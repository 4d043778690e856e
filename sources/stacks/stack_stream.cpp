#include "sources/stacks/stack_stream.h"

#include <cerrno>
#include <csignal>

#include "base/system/files.h"
#include "sources/stacks/thread_state.h"
#include "sources/symbols/process_maps.h"

namespace ringside {
namespace {

bool is_running(Pid pid) {
    return kill(number(pid), 0) == 0 || errno == EPERM;
}

// It is looked up a moment after the sample, so a file that was closed at once is missed.
std::string file_in_use(const Sample& sample, const StackCopy& copy) {
    constexpr std::uint64_t kMostDescriptors = 1 << 16;
    const Architecture* architecture = Architecture::of(copy.abi);
    if (sample.mode != Mode::kernel || architecture == nullptr) {
        return "";
    }
    const std::uint64_t descriptor =
        Registers{*architecture, copy}[architecture->first_argument].value_or(kMostDescriptors);
    if (descriptor >= kMostDescriptors) {
        return "";
    }
    const std::string path =
        link_target(fmt::format("/proc/{}/fd/{}", number(sample.task.tid), descriptor))
            .value_or("");
    return path.starts_with('/') && !path.starts_with("/dev/") ? path : "";
}

std::vector<std::uint64_t> words_in(Bytes chain) {
    std::vector<std::uint64_t> words;
    words.reserve(chain.size() / sizeof(std::uint64_t));
    for (ByteReader reader{chain}; !reader.rest().empty();) {
        words.push_back(reader.read<std::uint64_t>());
    }
    return words;
}

}  // namespace

StackStream::StackStream(Rights& rights) : rights_(rights), spaces_(is_running, window_, limits_) {
    decoder_.set_unwinder([this](const Sample& sample, const StackCopy& copy) {
        file_ = file_in_use(sample, copy);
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

std::vector<std::uint64_t> StackStream::unwind(Task task, const StackCopy& copy) {
    return words_in(unwinder_.chain_of(
        {.time = kTimeZero, .cpu = kNoCpu, .task = task, .mode = Mode::user}, copy));
}

void StackStream::note_stack(const Sample& sample) {
    stacks_.emplace_back(StackUnwound{sample.time, sample.task, sample.mode, sample.address,
                                      words_in(sample.chain), std::exchange(file_, {})});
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
