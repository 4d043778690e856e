// Turns perf records, in time order, into the timeline's events. Live rings and perf.data files
// both end here.
#pragma once

#include <deque>
#include <functional>
#include <map>
#include <unordered_map>
#include <vector>

#include "perf/decode/mapping_decoder.h"
#include "perf/decode/profile_names.h"
#include "perf/decode/stream_clock.h"
#include "perf/decode/tracepoints.h"

namespace ringside {

// ringside's own events travel as raw samples of an event that never fires by itself. Its config1
// is this mark, "ringside" in ASCII, and its config2 the version of the format.
inline constexpr std::uint64_t kNoteEventMark = 0x65646973676e6972;

[[nodiscard]] constexpr bool is_note_event(const perf_event_attr& attributes) {
    return attributes.type == PERF_TYPE_SOFTWARE && attributes.config == PERF_COUNT_SW_BPF_OUTPUT &&
           attributes.config1 == kNoteEventMark;
}

class RecordDecoder {
public:
    using NoteHandler = std::function<void(Timestamp, Bytes)>;
    // Returns the sample's chain with the callers in the copy added. It need last only until the
    // next call.
    using Unwind = std::function<Bytes(const Sample&, const StackCopy&)>;

    RecordDecoder(EventSink& sink, StreamClock& clock, Tracepoints& tracepoints,
                  NoteHandler on_note)
        : sink_(sink), clock_(clock), tracepoints_(tracepoints), on_note_(std::move(on_note)) {}

    // Events and their formats can be added in either order.
    void add_event(const perf_event_attr& attributes, std::span<const std::uint64_t> ids);
    void add_format(const TracepointFormat& format);
    // For its profile, and so before the first sample.
    void name_event(std::uint64_t id, std::string_view name);
    // Without this, copies of stacks are passed over.
    void set_unwinder(Unwind unwind) { unwind_ = std::move(unwind); }

    [[nodiscard]] MappingDecoder& mappings() { return mappings_; }

    // A note has said what the sources tell, which changes what some records mean.
    void expect(const Coverage& coverage);

    [[nodiscard]] bool has_events() const { return !events_.empty(); }
    [[nodiscard]] bool lacks_formats() const;

    // kTimeZero for a record with no time.
    [[nodiscard]] Timestamp time_of(Record record) const;

    void decode(Record record);
    void decode_all(Bytes records);

    // The samples with a time at the start of `bytes`, as far as they are in order.
    [[nodiscard]] Run run_of_samples(Bytes bytes) const;

    // Appends one for each whole sample of a switch.
    void find_switches(Bytes records, std::vector<ComingSwitch>& switches) const;

private:
    enum class Role : std::uint8_t {
        tracepoint,
        note,
        clock,            // Its samples are spread evenly over running time.
        one_sided_clock,  // The same, but only those of one mode are recorded.
        counter,
        fault,
        present,
        teardown,
    };

    struct Event {
        perf_event_attr attributes;
        RecordLayout layout;
        Role role;
        std::uint64_t config;  // Of a probe: the process whose own are to be ignored.
        bool ends_with_cgroup;
        std::string name{};
        std::optional<ProfileIndex> profile{};
        std::optional<BoundTracepoint> tracepoint{};
        std::optional<RecordLayout::Fixed> fixed = layout.fixed();
    };

    [[nodiscard]] static Role role_of(const perf_event_attr& attributes);
    [[nodiscard]] const Event* event_of(Record record) const;
    [[nodiscard]] const Event* common_event_of(Record record) const;
    bool decode_common(Record record);
    void add_ids(Event& event, std::span<const std::uint64_t> ids);
    void bind(Event& event, const TracepointFormat& format);
    void decode_other(Record record, const Origin& origin);
    void decode_sample(const Event& event, Record record, Origin origin);
    void decode_present(const Event& event, Record record, const Origin& origin);
    void decode_task_record(Record record, const Origin& origin);
    void add_profiles();
    void decode_profile_sample(const Event& event, Record record, const Origin& origin);
    void push_sample(const Event& event, Sample sample, std::uint64_t period);
    void decode_switch_record(Record record, Origin origin);
    [[nodiscard]] bool is_wanted_switch(Record record) const;

    EventSink& sink_;
    StreamClock& clock_;
    Tracepoints& tracepoints_;
    NoteHandler on_note_;
    Unwind unwind_;
    MappingDecoder mappings_{sink_};
    ProfileNames profile_names_{sink_};
    std::deque<Event> events_;
    std::size_t events_with_profiles_ = 0;  // This many have been given one, or need none.
    std::unordered_map<std::uint64_t, std::uint64_t> member_counts_;  // The latest, by id.
    std::map<std::string, Event*> by_attributes_;  // Only in ringside's own streams.
    std::unordered_map<std::uint64_t, Event*> by_id_;
    // The kernel gives out ids in a row, so their low bits tell nearly all of them apart.
    static constexpr std::size_t kQuickIds = 8192;
    std::vector<std::pair<std::uint64_t, const Event*>> by_low_bits_{kQuickIds};
    const Event* first_event_ = nullptr;
    std::map<std::uint64_t, TracepointFormat> formats_;
    bool has_own_switches_ = false;
    bool knows_user_only_period_ = false;
};

}  // namespace ringside
