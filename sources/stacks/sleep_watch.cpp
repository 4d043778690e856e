#include "sources/stacks/sleep_watch.h"

#include <sys/uio.h>

#include <cerrno>
#include <thread>

#include "base/system/files.h"
#include "perf/records/event_catalogue.h"
#include "sources/stacks/system_call.h"

namespace ringside {
namespace {

constexpr std::size_t kDepartureRingBytes = 256 << 10;
constexpr std::size_t kSleepingStackBytes = 64 << 10;

// These are for each kLoadPeriod.
constexpr Duration kLoadPeriod = 250ms;
constexpr std::int64_t kMostSwitches = 25'000;
constexpr std::int64_t kMostLooks = 600;
constexpr std::int64_t kLooksForAStack = 4;  // It costs as much as so many that find none.
constexpr Duration kRestAfterFlood = 5s;
// A thread that has been running for this long has woken, or is no part of a short stall.
constexpr Duration kLongestWatch = 2s;

// A thread that has only just left its CPU may be in a run of short sleeps, such as many syncs.
constexpr Duration kJustNow = 1ms;
constexpr int kTriesAtShortSleeps = 6;
constexpr Duration kTimeBetweenTries = 50us;

// The call in which it sleeps at that place. Nothing if it runs, or sleeps elsewhere.
Result<std::optional<SystemCall>> call_at(const SleepSite& site, const std::string& folder,
                                          int tries) {
    while (true) {
        const auto call = parse_system_call(TRY(read_file(folder + "/syscall")));
        if (call && call->stack_pointer == site.stack_pointer) {
            return call;
        }
        if (--tries == 0) {
            return std::nullopt;
        }
        std::this_thread::sleep_for(kTimeBetweenTries);
    }
}

// As much of it as is mapped.
Bytes read_stack_of(Task task, std::uint64_t start, ByteBuffer& buffer) {
    buffer.resize(kSleepingStackBytes);
    const iovec here{buffer.data(), buffer.size()};
    // NOLINTNEXTLINE(performance-no-int-to-ptr): the address is another process's.
    const iovec there{reinterpret_cast<void*>(start), buffer.size()};
    const ssize_t size = process_vm_readv(number(task.tid), &here, 1, &there, 1, 0);
    return Bytes{buffer}.first(static_cast<std::size_t>(std::max<ssize_t>(size, 0)));
}

}  // namespace

Result<std::unique_ptr<SleepWatch>> SleepWatch::open(const ChannelTargets& targets,
                                                     Rights& rights) {
    const Architecture* architecture = Architecture::of(PERF_SAMPLE_REGS_ABI_64);
    if (architecture == nullptr) {
        return fail("only x86 and arm64 stacks are unwound");
    }
    const ChannelPlan plan{
        ChannelKind::waits, kDepartureRingBytes, {describe_departures(architecture->perf_mask())}};
    std::vector<Channel> channels = TRY(Channel::open_all({plan}, targets, rights));
    return std::unique_ptr<SleepWatch>{new SleepWatch{std::move(channels.front())}};
}

SleepWatch::SleepWatch(Channel channel) : channel_(std::move(channel)), layout_(channel_.layout()) {
    for (Channel::PerCpu& cpu : channel_.cpus()) {
        merger_.add(cpu.ring, {channel_.kind(), cpu.cpu}, layout_);
    }
}

void SleepWatch::take(Bytes records) {
    for_each_record(records, [this](Record record) {
        const auto origin = layout_.origin_of(record);
        const auto copy =
            record.type() == PERF_RECORD_SAMPLE ? layout_.stack_of(record) : std::nullopt;
        if (origin && copy) {
            note_departure(*origin, *copy);
        }
    });
}

void SleepWatch::note_departure(const Origin& origin, const StackCopy& copy) {
    ++switches_;
    const Architecture* architecture = Architecture::of(copy.abi);
    if (architecture == nullptr) {
        return;
    }
    const auto [entry, is_new] = departures_.try_emplace(origin.task.tid);
    Departure& latest = entry->second;
    if (!is_new) {
        habits_.note(latest.site, latest.time, origin.time);
    }
    const Registers registers{*architecture, copy};
    latest.time = origin.time;
    latest.task = origin.task;
    latest.site = {origin.task.tid, registers[architecture->stack_pointer].value_or(0),
                   registers[architecture->program_counter].value_or(0)};
    latest.abi = copy.abi;
    latest.registers.assign(copy.registers.begin(), copy.registers.end());
    latest.is_settled = false;
}

void SleepWatch::examine(const Departure& departure, StackStream& stacks, Notes& notes) {
    const std::string folder =
        fmt::format("/proc/{}/task/{}", number(departure.task.pid), number(departure.task.tid));
    const int tries = monotonic_now() - departure.time < kJustNow ? kTriesAtShortSleeps : 1;
    looks_ += tries;
    const auto found = call_at(departure.site, folder, tries);
    const Timestamp at = monotonic_now();
    const bool is_refused = !found && (found.error().code == EPERM || found.error().code == EACCES);
    // A thread that is ending is refused too.
    if (is_refused && link_target(folder + "/cwd").has_value() &&
        !std::exchange(has_told_of_refusal_, true)) {
        notes.emplace_back(SourceStatus{
            std::string{kSleepSource}, Availability::unavailable,
            "where a thread sleeps is read only from processes that you may debug; start the "
            "program through ringside, or run `sudo ringside --as-root`"});
    }
    const std::optional<SystemCall> call = found.value_or(std::nullopt);
    if (!call) {
        return;
    }
    looks_ += kLooksForAStack;
    const Wait wait = wait_in(*call, departure.abi == PERF_SAMPLE_REGS_ABI_32, folder);
    const StackCopy copy{departure.abi, channel_.events().front().attributes.sample_regs_user,
                         departure.registers,
                         read_stack_of(departure.task, call->stack_pointer, stack_)};
    // If it has woken meanwhile, what was read may be of another sleep.
    if (call_at(departure.site, folder, tries).value_or(std::nullopt) == call) {
        notes.emplace_back(SleepSampled{at, departure.task, wait.kind, wait.file,
                                        departure.site.program_counter,
                                        stacks.unwind(departure.task, copy)});
    }
}

void SleepWatch::review_load(Timestamp now, Notes& notes) {
    if (switches_ > kMostSwitches) {
        resting_until_ = now + kRestAfterFlood;
        notes.emplace_back(SourceStatus{
            std::string{kSleepSource}, Availability::on,
            "they were not looked at at times, because the workload switched too often"});
    }
    reviewed_ = now;
    switches_ = 0;
    looks_ = 0;
    std::erase_if(departures_,
                  [now](const auto& entry) { return now - entry.second.time > kLongestWatch; });
}

bool SleepWatch::look(Timestamp now, bool is_wanted, StackStream& stacks, Notes& notes) {
    const bool should_be_on = is_wanted && now >= resting_until_;
    if (should_be_on != is_on_ && (should_be_on ? channel_.enable() : channel_.disable())) {
        is_on_ = should_be_on;
    }
    merger_.refresh();
    merger_.deliver_until(now);
    merger_.release();
    for (auto& [tid, departure] : departures_) {
        if (is_on_ && !departure.is_settled && looks_ < kMostLooks &&
            habits_.is_unusual(departure.site, departure.time, now)) {
            departure.is_settled = true;
            examine(departure, stacks, notes);
        }
    }
    if (now - reviewed_ >= kLoadPeriod) {
        review_load(now, notes);
    }
    return is_on_;
}

}  // namespace ringside
