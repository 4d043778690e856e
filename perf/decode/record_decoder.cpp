#include "perf/decode/record_decoder.h"

#include <algorithm>

#include "perf/records/event_catalogue.h"

namespace ringside {
namespace {

bool is_clock(const perf_event_attr& attributes) {
    return attributes.type == PERF_TYPE_SOFTWARE && (attributes.config == PERF_COUNT_SW_CPU_CLOCK ||
                                                     attributes.config == PERF_COUNT_SW_TASK_CLOCK);
}

bool is_dummy(const perf_event_attr& attributes) {
    return attributes.type == PERF_TYPE_SOFTWARE && attributes.config == PERF_COUNT_SW_DUMMY;
}

bool counts_cycles(const perf_event_attr& attributes) {
    // On hybrid CPUs the upper half of the config names a PMU.
    const std::uint64_t counter = attributes.config & UINT32_MAX;
    return attributes.type == PERF_TYPE_HARDWARE &&
           (counter == PERF_COUNT_HW_CPU_CYCLES || counter == PERF_COUNT_HW_REF_CPU_CYCLES);
}

Mode mode_of(Record sample) {
    switch (sample.misc() & PERF_RECORD_MISC_CPUMODE_MASK) {
        case PERF_RECORD_MISC_KERNEL:
            return Mode::kernel;
        case PERF_RECORD_MISC_USER:
            return Mode::user;
        case PERF_RECORD_MISC_HYPERVISOR:
            return Mode::hypervisor;
        case PERF_RECORD_MISC_GUEST_KERNEL:
            return Mode::guest_kernel;
        case PERF_RECORD_MISC_GUEST_USER:
            return Mode::guest_user;
        default:
            return Mode::unknown;
    }
}

Task read_task(ByteReader& reader) {
    const auto pid = reader.read<Pid>();
    return {pid, reader.read<Tid>()};
}

bool has_mark(const perf_event_attr& attributes, std::uint64_t mark) {
    return attributes.type == PERF_TYPE_SOFTWARE && attributes.config1 == mark;
}

}  // namespace

void RecordDecoder::add_ids(Event& event, std::span<const std::uint64_t> ids) {
    for (const std::uint64_t id : ids) {
        by_id_.insert_or_assign(id, &event);
        by_low_bits_[id % kQuickIds] = {id, &event};
    }
}

RecordDecoder::Role RecordDecoder::role_of(const perf_event_attr& attributes) {
    if (attributes.type == PERF_TYPE_TRACEPOINT) {
        return Role::tracepoint;
    }
    if (is_note_event(attributes)) {
        return Role::note;
    }
    for (const auto& [mark, role] : {std::pair{kFaultEventMark, Role::fault},
                                     {kPresentEventMark, Role::present},
                                     {kTeardownEventMark, Role::teardown}}) {
        if (has_mark(attributes, mark)) {
            return role;
        }
    }
    if (attributes.sig_data == kProfileEventMark ||
        !(is_clock(attributes) || counts_cycles(attributes))) {
        return Role::counter;
    }
    const bool both_modes = attributes.exclude_kernel == 0 && attributes.exclude_user == 0;
    return both_modes ? Role::clock : Role::one_sided_clock;
}

void RecordDecoder::add_event(const perf_event_attr& attributes,
                              std::span<const std::uint64_t> ids) {
    // ringside describes an event again when it has opened it on another CPU.
    const std::string key{text_of(std::as_bytes(std::span{&attributes, 1}))};
    if (const auto known = by_attributes_.find(key); known != by_attributes_.end()) {
        add_ids(*known->second, ids);
        return;
    }
    const Role role = role_of(attributes);
    if (role == Role::tracepoint && attributes.enable_on_exec != 0) {
        sink_.push(OnlySomeTasks{});  // Only a task can exec.
    }
    if (role == Role::note) {
        clock_.trust_notes();
    }
    if (attributes.write_backward != 0) {
        clock_.expect_overwriting();
    }
    // Any other bit above that of the raw data stands for a field that could come first.
    const std::uint64_t late_fields = attributes.sample_type &
                                      ~std::uint64_t{PERF_SAMPLE_IDENTIFIER} &
                                      ~std::uint64_t{PERF_SAMPLE_RAW * 2 - 1};
    events_.push_back(
        {attributes, RecordLayout{attributes}, role,
         role == Role::present || role == Role::teardown ? attributes.config2 : attributes.config,
         late_fields == PERF_SAMPLE_CGROUP});
    first_event_ = &events_.front();
    add_ids(events_.back(), ids);
    if (clock_.has_notes()) {
        by_attributes_.emplace(key, &events_.back());
    }
    if (const auto format = formats_.find(attributes.config); format != formats_.end()) {
        bind(events_.back(), format->second);
    }
}

void RecordDecoder::name_event(std::uint64_t id, std::string_view name) {
    if (const auto event = by_id_.find(id); event != by_id_.end()) {
        event->second->name = name;
    }
}

void RecordDecoder::add_format(const TracepointFormat& format) {
    formats_.insert_or_assign(format.id, format);
    for (Event& event : events_) {
        bind(event, format);
    }
}

void RecordDecoder::bind(Event& event, const TracepointFormat& format) {
    if (event.role != Role::tracepoint || event.config != format.id || event.tracepoint) {
        return;
    }
    // perf lets one tracepoint be recorded twice. Decoding both would count everything twice.
    const bool is_repeat = std::ranges::any_of(
        events_, [&](const Event& other) { return other.tracepoint && other.config == format.id; });
    event.tracepoint = is_repeat ? BoundTracepoint{} : tracepoints_.bind(format);
}

void RecordDecoder::expect(const Coverage& coverage) {
    has_own_switches_ |= coverage.own_switches;
    knows_user_only_period_ |= coverage.user_only_period > 0ns;
}

bool RecordDecoder::lacks_formats() const {
    return std::ranges::any_of(events_, [](const Event& event) {
        return event.role == Role::tracepoint && !event.tracepoint;
    });
}

// Null if it takes more than a look.
inline const RecordDecoder::Event* RecordDecoder::common_event_of(Record record) const {
    if (record.type() != PERF_RECORD_SAMPLE || first_event_ == nullptr) {
        return nullptr;
    }
    const auto id = first_event_->layout.id_of(record);
    if (!id) {
        return events_.size() == 1 ? first_event_ : nullptr;
    }
    const auto& [known, event] = by_low_bits_[*id % kQuickIds];
    return known == *id ? event : nullptr;
}

const RecordDecoder::Event* RecordDecoder::event_of(Record record) const {
    if (const Event* common = common_event_of(record); common != nullptr || events_.empty()) {
        return common;
    }
    // All events of a stream have their id at the same place. Records that perf made up have 0.
    const Event& first = events_.front();
    const std::uint64_t id = events_.size() == 1 ? 0 : first.layout.id_of(record).value_or(0);
    if (const auto found = by_id_.find(id); found != by_id_.end()) {
        return found->second;
    }
    return id == 0 || record.type() != PERF_RECORD_SAMPLE ? &first : nullptr;
}

Timestamp RecordDecoder::time_of(Record record) const {
    const Event* event = event_of(record);
    const Timestamp time = event ? event->layout.time_of(record) : kTimeZero;
    return time == kNever ? kTimeZero : time;
}

Run RecordDecoder::run_of_samples(Bytes bytes) const {
    const auto time_of_sample = [this](Record record) {
        const Event* event = common_event_of(record);
        const Timestamp time = event != nullptr ? event->layout.time_of(record) : kTimeZero;
        return time == kTimeZero ? kNever : time;
    };
    return take_run(bytes, time_of_sample, kNever);
}

// Nearly every record is a whole sample of a tracepoint. False for any other, which is left alone.
inline bool RecordDecoder::decode_common(Record record) {
    const Event* event = common_event_of(record);
    const Bytes body = record.body();
    if (event == nullptr || !event->fixed || !event->tracepoint || event->ends_with_cgroup ||
        body.size() < event->fixed->raw + sizeof(std::uint32_t)) {
        return false;
    }
    const RecordLayout::Fixed& at = *event->fixed;
    const Bytes rest = body.subspan(at.raw + sizeof(std::uint32_t));
    const auto size = load<std::uint32_t>(body, at.raw);
    Origin origin{timestamp_from(load<std::uint64_t>(body, at.time)), load<CpuId>(body, at.cpu),
                  load<Task>(body, at.task)};
    if (size > rest.size() || origin.time == kNever) {
        return false;
    }
    clock_.begin_record(origin);
    tracepoints_.decode(*event->tracepoint, origin, rest.first(size));
    return true;
}

void RecordDecoder::find_switches(Bytes records, std::vector<ComingSwitch>& switches) const {
    for_each_record(records, [&](Record record) {
        const Event* event = common_event_of(record);
        if (event == nullptr || !event->fixed || !event->tracepoint) {
            return;
        }
        const RecordLayout::Fixed& at = *event->fixed;
        const BoundTracepoint& tracepoint = *event->tracepoint;
        const Bytes body = record.body();
        const std::size_t raw = at.raw + sizeof(std::uint32_t);
        if (tracepoint.next_pid.size == 0 || body.size() < raw + tracepoint.size) {
            return;
        }
        const auto next = static_cast<std::int32_t>(tracepoint.next_pid.number(body.subspan(raw)));
        ComingSwitch& coming = switches.emplace_back();
        coming.cpu = load<CpuId>(body, at.cpu);
        coming.previous = load<Task>(body, at.task).tid;
        coming.next = tracepoints_.ids().mentioned(next);
    });
}

void RecordDecoder::decode_all(Bytes records) {
    for_each_record(records, [this](Record record) {
        fetch_ahead_of(record.bytes.data());
        if (!decode_common(record)) {
            decode(record);
        }
    });
}

void RecordDecoder::decode(Record record) {
    const Event* event = event_of(record);
    const auto origin = event ? event->layout.origin_of(record) : std::nullopt;
    if (!origin || (origin->time == kNever && record.type() == PERF_RECORD_SAMPLE)) {
        sink_.push(Counted{Counter::malformed});
        return;
    }
    const bool is_sample = record.type() == PERF_RECORD_SAMPLE;
    if (is_sample && event->role == Role::note) {
        on_note_(origin->time, event->layout.raw_of(record));
    } else if (is_sample) {
        decode_sample(*event, record, *origin);
    } else if (origin->time != kNever && is_wanted_switch(record)) {
        decode_switch_record(record, *origin);
    } else {
        decode_other(record, *origin);
    }
}

// The tracepoint tells more than perf's own record of a switch.
bool RecordDecoder::is_wanted_switch(Record record) const {
    return record.type() == PERF_RECORD_SWITCH ||
           (record.type() == PERF_RECORD_SWITCH_CPU_WIDE && !tracepoints_.is_bound("sched_switch"));
}

void RecordDecoder::decode_other(Record record, const Origin& origin) {
    sink_.push(Counted{Counter::records, 1, origin.time});
    switch (record.type()) {
        case PERF_RECORD_COMM:
        case PERF_RECORD_FORK:
        case PERF_RECORD_EXIT:
            decode_task_record(record, origin);
            break;
        case PERF_RECORD_MMAP:
        case PERF_RECORD_MMAP2:
            mappings_.decode(record);
            break;
        case PERF_RECORD_LOST:
            clock_.report_loss(origin.cpu, origin.time, lost_count(record));
            break;
        case PERF_RECORD_LOST_SAMPLES:
            sink_.push(Counted{Counter::lost_samples,
                               ByteReader{record.body()}.read<std::uint32_t>(), origin.time});
            break;
        case PERF_RECORD_THROTTLE:
            sink_.push(Counted{Counter::throttled, 1, origin.time});
            break;
        default:
            break;
    }
}

void RecordDecoder::decode_sample(const Event& event, Record record, Origin origin) {
    clock_.begin_record(origin);
    if (event.ends_with_cgroup) {
        sink_.push(CgroupSampled{origin.time, origin.task.pid,
                                 ByteReader{event.layout.rest_of(record)}.read<std::uint64_t>()});
    }
    if (event.role == Role::fault) {
        sink_.push(MajorFault{origin.time, origin.task});
    } else if (event.role == Role::present) {
        decode_present(event, record, origin);
    } else if (event.role == Role::teardown) {
        sink_.push(SurfaceEvent{origin.time, origin.task.pid, SurfaceChange::destroyed});
    } else if (event.role != Role::tracepoint) {
        decode_profile_sample(event, record, origin);
    } else if (event.tracepoint) {
        tracepoints_.decode(*event.tracepoint, origin, event.layout.raw_of(record));
    }
}

// All at once, so that an event that is never sampled has its empty profile.
void RecordDecoder::add_profiles() {
    for (; events_with_profiles_ < events_.size(); ++events_with_profiles_) {
        Event& event = events_[events_with_profiles_];
        const bool stands_for_time =
            event.role == Role::clock || event.role == Role::one_sided_clock;
        if (stands_for_time || (event.role == Role::counter && !is_dummy(event.attributes))) {
            event.profile = profile_names_.add(event.attributes, event.name, stands_for_time,
                                               clock_.has_notes());
        }
    }
}

void RecordDecoder::push_sample(const Event& event, Sample sample, std::uint64_t period) {
    // Far above any real period. Sums of damaged ones must not overflow.
    constexpr std::uint64_t kLongestPeriod = std::uint64_t{1} << 38U;
    if (!event.profile) {
        sink_.push(Counted{Counter::malformed});
        return;
    }
    sample.profile = *event.profile;
    sample.weight = static_cast<std::int64_t>(std::clamp(period, 1UL, kLongestPeriod));
    sample.follows_time = event.role == Role::clock ||
                          (event.role == Role::one_sided_clock && knows_user_only_period_);
    sink_.push(sample);
}

void RecordDecoder::decode_profile_sample(const Event& event, Record record, const Origin& origin) {
    add_profiles();
    Sample sample{.time = origin.time,
                  .cpu = origin.cpu,
                  .task = tracepoints_.ids().sampled(origin.task),
                  .mode = mode_of(record),
                  .address = event.layout.address_of(record),
                  .chain = event.layout.chain_of(record)};
    if (const auto copy = unwind_ ? event.layout.stack_of(record) : std::nullopt) {
        sample.chain = unwind_(sample, *copy);
    }
    const std::vector<MemberCount> members = event.layout.counts_of(record);
    if (members.empty()) {
        const std::uint64_t usual = event.attributes.freq != 0 ? 1 : event.attributes.sample_period;
        push_sample(event, sample, event.layout.period_of(record).value_or(usual));
    }
    // A leader that reads its group is a sample of each member, for what that has counted since.
    for (const auto [id, value] : members) {
        if (const auto member = by_id_.find(id);
            member != by_id_.end() && member->second->profile) {
            if (const std::uint64_t before = std::exchange(member_counts_[id], value);
                value > before) {
                push_sample(*member->second, sample, value - before);
            }
        }
    }
}

void RecordDecoder::decode_present(const Event& event, Record record, const Origin& origin) {
    ByteReader registers{event.layout.rest_of(record)};
    // A 32-bit program's arguments are on its stack.
    const bool has_window = registers.read<std::uint64_t>() == PERF_SAMPLE_REGS_ABI_64;
    if (static_cast<std::uint32_t>(origin.task.pid) != event.config) {
        sink_.push(Present{origin.time, origin.task, FrameSource::uprobe,
                           has_window ? registers.read<std::uint64_t>() : 0});
    }
}

void RecordDecoder::decode_task_record(Record record, const Origin& origin) {
    const Timestamp stamped = origin.time == kNever ? kTimeZero : origin.time;
    const Timestamp time = std::max(stamped, clock_.now());
    ByteReader reader{record.body()};
    if (record.type() == PERF_RECORD_COMM) {
        const Task task = read_task(reader);
        const bool is_exec = (record.misc() & PERF_RECORD_MISC_COMM_EXEC) != 0;
        sink_.push(Rename{time, task, reader.read_c_string(), is_exec});
        return;
    }
    const auto pid = reader.read<Pid>();
    const auto parent_pid = reader.read<Pid>();
    const Task task{pid, reader.read<Tid>()};
    const Task parent{parent_pid, reader.read<Tid>()};
    if (record.type() == PERF_RECORD_FORK) {
        sink_.push(Fork{time, task, parent});
        return;
    }
    if (has_own_switches_) {
        clock_.advance(time);  // The exit stands in for the thread's last switch.
    }
    sink_.push(ThreadExit{time, task});
}

void RecordDecoder::decode_switch_record(Record record, Origin origin) {
    clock_.begin_record(origin);
    const bool leaving = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT) != 0;
    const Departure departure = (record.misc() & PERF_RECORD_MISC_SWITCH_OUT_PREEMPT) != 0
                                    ? Departure::runnable
                                    : Departure::asleep;
    if (record.type() == PERF_RECORD_SWITCH) {
        has_own_switches_ = true;
        sink_.push(OwnSwitch{origin.time, origin.cpu, origin.task,
                             leaving ? std::optional{departure} : std::nullopt});
    } else if (leaving) {
        ByteReader reader{record.body()};
        sink_.push(Coverage{.switches = true});
        sink_.push(Switch{origin.time, origin.cpu, origin.task, departure, read_task(reader).tid});
    }
}

}  // namespace ringside
