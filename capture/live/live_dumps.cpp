// The recordings that a live run makes of a part of itself: dumps, caught events and stretches.
#include "base/text.h"
#include "capture/checkpoint.h"
#include "capture/live/live_capture.h"
#include "capture/live/run_description.h"
#include "capture/recording/recording_format.h"

namespace ringside {

RecentRecords::Limits LiveCapture::history_limits() const {
    // An event is told a moment after it has ended, and must still be there then.
    constexpr Duration kTimeToTell = 1s;
    RecentRecords::Limits limits{sources_.history().span.value_or(HistoryLimits::kDefaultSpan),
                                 sources_.history().bytes};
    for (const Trigger& trigger : decoders_.model().options.triggers) {
        limits.least_span = std::max(limits.least_span, trigger.threshold + kTimeToTell);
        limits.span = std::max(limits.span, catcher_.rules().before + limits.least_span);
    }
    return limits;
}

// What a recording that begins in mid-run is told first. It runs in a job of the pump's.
Notes LiveCapture::opening_at(Timestamp start) const {
    const Model& model = decoders_.model();
    Notes opening = sources_.preamble();
    std::ranges::move(checkpoint_of(model, start), std::back_inserter(opening));
    opening.emplace_back(describe_start_at(start));
    const Interval rest_of_warm_up{start, model.window.bounds().start};
    opening.emplace_back(WindowOpened{kTimeZero, std::min(rest_of_warm_up.length(), warm_up_)});
    return opening;
}

Result<std::unique_ptr<StretchRecording>> LiveCapture::record_stretch(RecordingTarget&& target) {
    const std::scoped_lock lock{opening_mutex_};  // The header must describe every event.
    auto writer = std::make_unique<RecordingWriter>(
        std::move(target), encode_recording_header(sources_.events()), TRY(Doorbell::create()));
    std::unique_ptr<StretchRecording> recording;
    pump_->visit_present([&] {
        recording = stretches_.begin(*pump_, std::move(writer), opening_at(stretches_.horizon()));
    });
    return recording;
}

// It runs in a job of the pump's.
Dump LiveCapture::make_dump(const Stretch& records, Interval wanted) {
    const Model& model = decoders_.model();
    const NoteEncoder encoder = sources_.note_encoder();
    Dump dump{encode_recording_header(sources_.events())};
    if (!records.has_beginning) {
        ByteBuffer encoded;
        encoder.append_to(encoded, opening_at(records.interval.start), records.interval.start);
        dump.add(std::move(encoded));
    }
    std::ranges::copy(records.blocks, std::back_inserter(dump.blocks));

    wanted.start = std::max(wanted.start, model.window.elapsed().start);
    Notes closing;
    const bool lacks_start = !records.has_beginning && records.interval.start > wanted.start;
    if (lacks_start || records.interval.end < wanted.end) {
        const bool is_too_old = wanted.length() > history_limits().span + catcher_.rules().after;
        dump.shortfall = fmt::format(
            "the dump is shorter than was asked for, with {} of {}; raise {}",
            format_duration(records.interval.within(wanted).length()),
            format_duration(wanted.length()),
            is_too_old ? "--history and --history-memory"
                       : "--history-memory, which is " +
                             format_bytes(static_cast<double>(sources_.history().bytes)));
        closing.emplace_back(SourceStatus{"history", Availability::on, *dump.shortfall});
    }
    closing.emplace_back(WindowClosed{});
    ByteBuffer encoded;
    encoder.append_to(encoded, closing, records.interval.end);
    dump.add(std::move(encoded));
    return dump;
}

Result<Dump> LiveCapture::dump() {
    if (!analyses_) {
        return fail("everything is being recorded already; for dumps, use `record --flight`");
    }
    Dump dump;
    pump_->visit_present([&] {
        const Timestamp now = decoders_.model().window.elapsed().end;
        const Interval wanted{now - sources_.history().span.value_or(HistoryLimits::kDefaultSpan),
                              now};
        dump = make_dump(recent_.since(wanted.start), wanted);
    });
    return dump;
}

void LiveCapture::set_trigger_rules(const TriggerRules& rules) {
    pump_->visit([&] {
        catcher_.set_rules(rules);
        recent_.set_limits(history_limits());
    });
}

std::vector<CaughtEvent> LiveCapture::take_caught(bool is_last) {
    std::vector<CaughtEvent> events;
    pump_->visit([&] {
        catcher_.review(decoders_.model(), recent_);
        while (const auto caught = catcher_.take(decoders_.model(), is_last)) {
            recent_.flush();
            events.push_back({caught->alarm, make_dump(*caught->records, caught->wanted)});
        }
    });
    return events;
}

}  // namespace ringside
