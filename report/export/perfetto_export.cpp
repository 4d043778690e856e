// Chrome's JSON trace format, which Perfetto and other viewers open. Spans are written as they end.
#include <cstdlib>
#include <functional>
#include <map>

#include "base/text.h"
#include "report/export/export.h"
#include "report/export/thread_spans.h"
#include "report/export/timeline_tracks.h"

namespace ringside {
namespace {

// Groups and their tracks get ids that no process or thread can have, because Perfetto takes a
// thread id to be unique.
constexpr std::int64_t json_id_of(TrackGroup group) {
    return (number(group) + 1) * std::int64_t{10'000'000};
}

std::string quote(std::string_view text) {
    std::string quoted = "\"";
    for (const char byte : valid_utf8(text)) {
        if (byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < ' ') {
            quoted += fmt::format("\\u{:04x}", static_cast<int>(byte));
        } else {
            quoted += byte;
        }
    }
    return quoted + '"';
}

std::string microseconds(Duration time) {
    return fmt::format("{}{}.{:03}", time < 0ns ? "-" : "", std::abs(time / 1us),
                       std::abs((time % 1us).count()));
}

struct ArgumentAsJson {
    std::string operator()(std::monostate /*unknown*/) const { return "null"; }
    std::string operator()(std::int64_t value) const { return std::to_string(value); }
    std::string operator()(Duration time) const { return microseconds(time); }
    std::string operator()(std::string_view text) const { return quote(text); }
};

class ChromeJsonExport final : public Export, public TrackWriter {
public:
    ChromeJsonExport(Timeline& timeline, Writer write)
        : model_(timeline.model()),
          write_(std::move(write)),
          shared_tracks_(timeline, *this),
          subscription_(
              timeline.on_state_end(std::bind_front(&ChromeJsonExport::state_ended, this))) {
        write_(R"({"displayTimeUnit":"ns","traceEvents":[)");
    }

    Result<> finish() override;

    TrackId add_track(const TrackSpec& track, Timestamp time) override;
    void write_slice(TrackId track, const Slice& slice, SliceArguments arguments) override {
        write_slice_at(place_of(track), slice, arguments);
    }
    void write_value(TrackId track, Timestamp time, double value) override;
    [[nodiscard]] bool has_first_frame_names() const override { return true; }

private:
    struct Place {
        std::int64_t process;
        std::int64_t thread;
        auto operator<=>(const Place&) const = default;
    };

    void state_ended(ThreadIndex index, Timestamp end);
    [[nodiscard]] Place place_of(TrackId track) const;
    Place place_of(const Thread& thread);
    [[nodiscard]] Timestamp origin() const;
    [[nodiscard]] std::string time_of(Timestamp time) const;
    void write_event(std::string_view fields);
    void write_slice_at(Place place, const Slice& slice, SliceArguments arguments);
    void write_names();

    const Model& model_;
    Writer write_;
    bool is_first_event_ = true;
    std::vector<TrackSpec> tracks_;  // By their ids.
    std::map<std::int64_t, std::string> process_names_;
    std::map<Place, std::string> track_names_;
    TimelineTracks shared_tracks_;
    Subscription subscription_;
};

// Readers take a time for a double, which loses nanoseconds from about 50 days on. So on a machine
// that has been up for longer, times count from the window's start.
Timestamp ChromeJsonExport::origin() const {
    constexpr Duration kLongestExactTime = 50 * 24h;
    const Timestamp start = model_.window.elapsed().start;
    return start - kTimeZero > kLongestExactTime ? start : kTimeZero;
}

std::string ChromeJsonExport::time_of(Timestamp time) const {
    return microseconds(time - origin());
}

void ChromeJsonExport::write_event(std::string_view fields) {
    write_(fmt::format("{}\n{{{}}}", is_first_event_ ? "" : ",", fields));
    is_first_event_ = false;
}

TrackId ChromeJsonExport::add_track(const TrackSpec& track, Timestamp /*time*/) {
    const auto id = static_cast<TrackId>(tracks_.size());
    tracks_.push_back(track);
    if (track.unit.empty()) {
        track_names_[place_of(id)] = track.name;
    }
    return id;
}

ChromeJsonExport::Place ChromeJsonExport::place_of(TrackId track) const {
    const std::int64_t group = json_id_of(tracks_[number(track)].group);
    return {group, group + 1 + number(track)};
}

ChromeJsonExport::Place ChromeJsonExport::place_of(const Thread& thread) {
    const std::int64_t tid = number(thread.tid);
    const std::int64_t process = thread.pid == kNoPid ? tid : number(thread.pid);
    track_names_[{process, tid}] = label_of_thread(thread);
    if (process == tid || !process_names_.contains(process)) {
        process_names_[process] = label_of_thread(thread);
    }
    return {process, tid};
}

void ChromeJsonExport::write_slice_at(Place place, const Slice& slice, SliceArguments arguments) {
    std::string listed;
    for (const auto& [name, value] : arguments) {
        listed += fmt::format(R"({}"{}":{})", listed.empty() ? "" : ",", name,
                              std::visit(ArgumentAsJson{}, value));
    }
    const std::string common =
        fmt::format(R"("cat":"{}","name":{},"pid":{},"tid":{},"ts":{})", slice.category,
                    quote(slice.name), place.process, place.thread, time_of(slice.interval.start));
    if (slice.is_instant) {
        write_event(fmt::format(R"("ph":"i","s":"t",{})", common));
    } else {
        write_event(fmt::format(R"("ph":"X",{},"dur":{},"args":{{{}}})", common,
                                microseconds(slice.interval.length()), listed));
    }
}

void ChromeJsonExport::write_value(TrackId track, Timestamp time, double value) {
    const TrackSpec& counter = tracks_[number(track)];
    write_event(fmt::format(R"("ph":"C","name":{},"pid":{},"ts":{},"args":{{"{}":{}}})",
                            quote(counter.name), json_id_of(counter.group), time_of(time),
                            counter.unit, value));
}

void ChromeJsonExport::state_ended(ThreadIndex index, Timestamp end) {
    const Thread& thread = model_.threads[index];
    const std::optional<ThreadSpan> span = span_until(model_, thread, end);
    if (!span) {
        return;
    }
    if (span->is_run) {
        write_slice_at(place_of(thread), {"thread", "running", span->interval},
                       {{"cpu", number(thread.cpu)}});
        if (is_valid(thread.cpu)) {
            shared_tracks_.write_run(thread, span->interval);
        }
    } else if (thread.pid != kNoPid || thread.host == Host::xen ||
               !model_.census.knows_processes()) {
        // Until its first run has told its process, a thread has no track.
        write_slice_at(place_of(thread), {"thread", "waiting for a CPU", span->interval}, {});
    }
}

void ChromeJsonExport::write_names() {
    for (const TrackSpec& track : tracks_) {
        process_names_.try_emplace(json_id_of(track.group),
                                   name_of_group(track.group, model_.xen.is_present()));
    }
    for (const auto& [process, name] : process_names_) {
        write_event(fmt::format(R"("ph":"M","name":"process_name","pid":{},"args":{{"name":{}}})",
                                process, quote(name)));
    }
    for (const auto& [place, name] : track_names_) {
        write_event(
            fmt::format(R"("ph":"M","name":"thread_name","pid":{},"tid":{},"args":{{"name":{}}})",
                        place.process, place.thread, quote(name)));
    }
}

Result<> ChromeJsonExport::finish() {
    const Interval window = model_.window.elapsed();
    for (const ThreadIndex index : threads_with_open_spans(model_)) {
        state_ended(index, window.end);
    }
    shared_tracks_.finish();
    write_names();
    write_(fmt::format("\n],\"metadata\":{{\"origin_ns\":\"{}\"}}}}\n", nanoseconds_of(origin())));
    return {};
}

}  // namespace

std::unique_ptr<Export> start_perfetto_export(Timeline& timeline, ExportRequest request) {
    return std::make_unique<ChromeJsonExport>(timeline, std::move(request.write));
}

}  // namespace ringside
