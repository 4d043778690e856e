#include "capture/live/flight_recorder.h"

#include <algorithm>

#include "capture/decoders.h"
#include "capture/import/record_sorter.h"
#include "capture/live/run_description.h"
#include "capture/recording/recording_format.h"
#include "sources/cgroups/owner_watch.h"
#include "sources/sensors/system_watch.h"

namespace ringside {
namespace {

constexpr std::size_t kRememberedLimit = 4096;

std::optional<RingName> ring_of(const Note& note) {
    if (const auto* gap = std::get_if<GapBegan>(&note); gap != nullptr && gap->channel) {
        return RingName{*gap->channel, gap->cpu};
    }
    if (const auto* gap = std::get_if<GapEnded>(&note); gap != nullptr && gap->channel) {
        return RingName{*gap->channel, gap->cpu};
    }
    return std::nullopt;
}

// A flight recorder polls nothing, so it asks for these when it dumps.
Notes settings_now(const LiveSources& sources) {
    Notes notes = SystemWatch{"", sources.cpus(), sources.rights()}.start(monotonic_now());
    std::erase_if(notes,
                  [](const Note& note) { return !std::holds_alternative<SettingFound>(note); });
    return notes;
}

}  // namespace

Result<> FlightRecorder::start() {
    if (sources_.channels().empty()) {
        return fail("--flight needs perf events, and none could be opened; run it with sudo");
    }
    enabled_ = monotonic_now();
    TRY(sources_.enable());
    started_ = {monotonic_now(), own_cpu_time()};
    return {};
}

Result<> FlightRecorder::stop() {
    stopped_ = monotonic_now();
    for (const Channel& channel : sources_.channels()) {
        TRY(channel.disable());
    }
    return {};
}

Result<> FlightRecorder::read(const Reader& /*reader*/) {
    return fail("`ringside record` analyses nothing; replay a dump to see it");
}

Result<> FlightRecorder::set_attention(const AttentionList& /*list*/) {
    return fail("a flight recorder keeps every domain; choose them when it is replayed");
}

// Only now are the samples looked at.
Notes FlightRecorder::name_samples(Bytes records) const {
    Decoders decoders{{}};
    for (const EventDescription& event : sources_.events()) {
        decoders.records().add_event(event.attributes, event.ids);
    }
    for_each_record(records, [&](Record record) { decoders.records().decode(record); });
    Symboliser symboliser{sources_.symbol_options()};
    symboliser.collect(decoders.model(), true);
    return symboliser.resolve();
}

void FlightRecorder::remember(Timestamp time, Notes notes) {
    remembered_.push_back({time, std::move(notes)});
    if (remembered_.size() > kRememberedLimit) {
        // A pause whose start is forgotten would read as idle time, so nothing before it is dumped.
        forgotten_until_ = remembered_.front().time;
        remembered_.pop_front();
    }
}

Result<> FlightRecorder::set_paused(ChannelKind channel, bool paused) {
    const Timestamp before = monotonic_now();
    Notes notes = TRY(sources_.set_paused(channel, paused));
    remember(paused ? before : monotonic_now(), std::move(notes));
    return {};
}

Result<> FlightRecorder::mark(std::string text) {
    remember(monotonic_now(), {Mark{kTimeZero, std::move(text)}});
    return {};
}

Result<std::vector<FlightRecorder::RingCopy>> FlightRecorder::copy_rings() {
    std::vector<RingCopy> rings;
    for (Channel& channel : sources_.channels()) {
        const bool was_running = sources_.states()[channel.kind()] == ChannelState::running;
        TRY(set_paused(channel.kind(), true));
        for (const Channel::PerCpu& cpu : channel.cpus()) {
            RingCopy ring{
                {channel.kind(), cpu.cpu}, channel.layout(), cpu.ring.snapshot(), kTimeZero};
            const auto oldest = first_record(ring.snapshot.records);
            if (oldest && ring.snapshot.wrapped) {
                ring.complete_from = ring.layout.time_of(*oldest);
            }
            rings.push_back(std::move(ring));
        }
        TRY(set_paused(channel.kind(), !was_running));
    }
    return rings;
}

// As far back as any CPU's first channel reaches. Rings that reach less far get a gap.
Timestamp FlightRecorder::choose_start(const std::vector<RingCopy>& rings) const {
    Timestamp start = kNever;
    for (const RingCopy& ring : rings) {
        if (ring.name.channel == rings.front().name.channel) {
            start = std::min(start, ring.complete_from);
        }
    }
    return std::max({start, started_.time, forgotten_until_});
}

ByteBuffer FlightRecorder::encode_notes(const std::vector<RingCopy>& rings, Interval window) const {
    const NoteEncoder encoder = sources_.note_encoder();
    ByteBuffer records;
    encoder.append_to(records, Notes{started_}, started_.time);
    encoder.append_to(records, Notes{describe_start_at(window.start), WindowOpened{}},
                      window.start);
    for (const auto& [name, layout, snapshot, complete_from] : rings) {
        // What is missing before the window matters too: it says who was running as that opened.
        if (complete_from > started_.time) {
            const GapBegan began{kTimeZero, name.cpu, name.channel, GapReason::not_recorded};
            encoder.append_to(records, Notes{began}, started_.time);
            encoder.append_to(records, Notes{GapEnded{kTimeZero, name.cpu, name.channel}},
                              complete_from - 1ns);
        }
    }
    for (const auto& [time, notes] : remembered_) {
        for (const Note& note : notes) {
            // The gap of an overwritten stretch takes in any pause inside it.
            const auto is_overwritten = [&](const RingCopy& ring) {
                return time < ring.complete_from && ring_of(note) == ring.name;
            };
            if (std::ranges::none_of(rings, is_overwritten)) {
                encoder.append_to(records, {&note, 1}, time);
            }
        }
    }
    encoder.append_to(records, Notes{SelfUsage{kTimeZero, own_cpu_time()}, WindowClosed{}},
                      window.end);
    return records;
}

// Without --history, all that was asked for is what the rings hold.
std::optional<std::string> FlightRecorder::describe_shortfall(Interval held) const {
    const Duration wanted =
        std::min(sources_.history().span.value_or(0ns), held.end - started_.time);
    return known_if(held.length() < wanted,
                    fmt::format("the dump is shorter than was asked for, with {} of {}; the rings "
                                "hold no more, so choose fewer --channels, or leave out --flight",
                                format_duration(held.length()), format_duration(wanted)));
}

Result<Dump> FlightRecorder::dump() {
    const Timestamp end = stopped_.value_or(monotonic_now());
    // Nothing wakes to open a CPU's events again, so its gap goes on from its last record.
    const std::vector<GapBegan> gaps = sources_.cpu_watch().look(end).gaps;
    if (!gaps.empty()) {
        remember(end, {gaps.begin(), gaps.end()});
    }
    const std::vector<RingCopy> rings = TRY(copy_rings());

    // The checkpoint names whoever is alive now. The records themselves name those who are not.
    ByteBuffer stream;
    const NoteEncoder encoder = sources_.note_encoder();
    encoder.append_to(stream, sources_.preamble(), enabled_);
    encoder.append_to(stream, ProcScanner{ProcDuty::first_names, {}}.scan(kTimeZero), enabled_);
    encoder.append_to(stream, settings_now(sources_), enabled_);
    if (proc_matches_namespace()) {
        encoder.append_to(stream,
                          OwnerWatch{"", true, sources_.symbol_options().rights}.start(enabled_),
                          enabled_);
    }

    // Each record is a run of its own, whose time is given with it.
    RecordSorter sorter{[](Record /*record*/) { return kNever; },
                        [&](Bytes records) { append_bytes(stream, records); }};
    const auto add_all = [&](Bytes records, const RecordLayout& layout) {
        for_each_record(records, [&](Record record) {
            // An overwrite ring drops records only while it is paused, and that is a gap already.
            if (record.type() != PERF_RECORD_LOST && layout.time_of(record) <= end) {
                sorter.add({record.bytes, layout.time_of(record)});
            }
        });
    };
    for (const RingCopy& ring : rings) {
        add_all(ring.snapshot.records, ring.layout);
    }
    const auto span = sources_.history().span;
    const Interval window{std::max(choose_start(rings), span ? end - *span : kTimeZero), end};
    add_all(encode_notes(rings, window), RecordLayout{describe_note_event().attributes});
    sorter.flush();
    encoder.append_to(stream, name_samples(stream), end);
    Dump recording{encode_recording_header(sources_.events()), {}, describe_shortfall(window)};
    if (recording.shortfall) {
        encoder.append_to(
            stream, Notes{SourceStatus{"history", Availability::on, *recording.shortfall}}, end);
    }
    recording.add(std::move(stream));
    return recording;
}

}  // namespace ringside
