#include "capture/import/file_capture.h"

#include <fcntl.h>

#include <algorithm>
#include <array>

#include "capture/anonymise/survey.h"
#include "capture/checkpoint.h"
#include "capture/import/ftrace_text_reader.h"
#include "capture/import/perf_data_reader.h"
#include "capture/import/recording_copy.h"
#include "capture/import/trace_dat_reader.h"
#include "capture/import/unread_kinds.h"
#include "capture/import/xentrace_reader.h"
#include "gpu/trace/gpu_channel.h"
#include "perf/decode/interrupt_decoder.h"
#include "sources/symbols/symboliser.h"

namespace ringside {
namespace {

constexpr std::uint64_t kReadPastLimitInAHurry = 2 << 20;
constexpr std::size_t kMagicSize = 16;

// Bookmarks take a small part of the memory that the file would.
constexpr std::uint64_t kBytesBetweenBookmarks = 1 << 20;
constexpr std::uint64_t kBytesForEachNote = 16 * sizeof(Note);

struct FileKind {
    bool (*recognises)(Bytes start);
    Result<std::unique_ptr<FileReader>> (*open)(InputStream&, Decoders&, const FileOptions&);
};

template <auto open>
Result<std::unique_ptr<FileReader>> without_options(InputStream& input, Decoders& decoders,
                                                    const FileOptions& /*options*/) {
    return open(input, decoders);
}

constexpr std::array kFileKinds{
    FileKind{looks_like_perf_data, without_options<open_perf_data>},
    FileKind{looks_like_trace_dat, without_options<open_trace_dat>},
    FileKind{looks_like_xentrace, open_xentrace},
    FileKind{looks_like_text, without_options<open_ftrace_text>},
};

TimelineOptions for_a_file(TimelineOptions options) {
    options.longest = kLongestRecording;
    return options;
}

TimelineOptions without_history(TimelineOptions options) {
    options.history = {};
    options.triggers.clear();
    return options;
}

// A note that comes in a stream has the time of its record.
Note stamped(Note note, Timestamp time) {
    std::visit(
        [time](auto& event) {
            if constexpr (requires { event.time = time; }) {
                event.time = time;
            }
        },
        note);
    return note;
}

double clock_seconds(Timestamp time) {
    return seconds_of(time.time_since_epoch());
}

}  // namespace

FileCapture::FileCapture(std::string name, InputStream input, const FileOptions& options,
                         std::shared_ptr<StandIns> stand_ins, EventSink* survey)
    : name_(std::move(name)),
      options_(options),
      limits_(options.timeline.limits),
      input_(std::move(input)),
      stand_ins_(std::move(stand_ins)),
      anonymiser_(stand_ins_
                      ? std::make_unique<Anonymiser>(for_a_file(options.timeline), stand_ins_)
                      : nullptr),
      decoders_(for_a_file(anonymiser_ ? without_history(options.timeline) : options.timeline),
                anonymiser_ ? anonymiser_.get() : survey) {
    options_.keeps_bookmarks &= !anonymiser_;  // They would not be places in what past() gives.
    decoders_.records().set_unwinder([this](const Sample& sample, const StackCopy& copy) {
        return unwinder_.chain_of(sample, copy);
    });
}

std::unexpected<Error> FileCapture::named(const Error& error) const {
    return fail("{}: {}", name_, error.message);
}

Result<std::unique_ptr<FileCapture>> FileCapture::open(InputStream input, const std::string& name,
                                                       const FileOptions& options,
                                                       std::shared_ptr<StandIns> stand_ins) {
    std::unique_ptr<FileCapture> capture{
        new FileCapture{name, std::move(input), options, std::move(stand_ins)}};
    if (const auto chosen = capture->choose_reader(); !chosen) {
        return capture->named(chosen.error());
    }
    return capture;
}

Result<std::shared_ptr<StandIns>> FileCapture::survey(InputStream input, const std::string& name,
                                                      FileOptions options) {
    Survey survey{options.timeline.attention};
    options.timeline = {.grouping = options.timeline.grouping,
                        .attention = {{"all", Attention::active}}};
    options.keeps_bookmarks = false;
    const std::unique_ptr<FileCapture> file{
        new FileCapture{name, std::move(input), options, nullptr, &survey}};
    survey.watch(file->model());
    if (const auto chosen = file->choose_reader(); !chosen) {
        return file->named(chosen.error());
    }
    TRY(file->read_to_end());
    return survey.finish();
}

Result<> FileCapture::choose_reader() {
    TRY(input_.fill_to(kMagicSize));
    const Bytes start = input_.available();
    if (start.empty()) {
        return fail("it is empty");
    }
    if (const auto advice =
            looks_like_perf_data(start) ? std::nullopt : explain_unread_kind(start)) {
        return fail("{}", *advice);
    }
    for (const FileKind& kind : kFileKinds) {
        if (kind.recognises(start)) {
            reader_ = TRY(kind.open(input_, decoders_, options_));
            return {};
        }
    }
    return fail("{}", kUnknownKind);
}

Result<Interval> FileCapture::measure(InputStream input, const std::string& name,
                                      FileOptions options, bool needs_end) {
    options.timeline = {};
    const auto file = TRY(open(std::move(input), name, options));
    const TimeWindow& window = file->model().window;
    for (bool more = true; more && (needs_end || !window.is_open());) {
        more = TRY(file->step());
    }
    if (const auto finished = file->reader_->finish(file->at_end_); !finished) {
        return file->named(finished.error());
    }
    return window.elapsed();
}

Result<bool> FileCapture::step() {
    const std::scoped_lock lock{mutex_};
    const auto more = reader_->step();
    if (!more) {
        return named(more.error());
    }
    at_end_ = !*more;
    const TimeWindow& window = model().window;
    if (window.elapsed().length() >= kLongestRecording) {
        return fail(
            "{}: its clock leaps from {:.6f} to {:.6f}, more than a year, so it is damaged; read "
            "its start with --to",
            name_, clock_seconds(window.elapsed().start), clock_seconds(window.now()));
    }
    const bool needs_range = options_.limits_are_typed && !is_stream() && has_limit_before_start();
    leave_bookmark();
    return *more && (!has_read_enough() || needs_range);
}

Result<std::vector<std::string>> FileCapture::read_to_end() {
    for (bool more = true; more;) {
        more = TRY(step());
    }
    return finish();
}

bool FileCapture::has_read_enough() {
    const Timestamp now = model().window.now();
    if (options_.is_in_a_hurry && now > limits_.end && !window_end_) {
        window_end_ = input_.position();
    }
    return now - kReadPastLimit > limits_.end ||
           (window_end_ && input_.position() > *window_end_ + kReadPastLimitInAHurry);
}

void FileCapture::leave_bookmark() {
    if (!options_.keeps_bookmarks || input_.position() < next_bookmark_ || is_stream() ||
        !model().window.is_open() || !reader_->can_be_resumed()) {
        return;
    }
    Bookmark bookmark{model().window.now(), input_.position(), decoders_.preamble()};
    std::ranges::move(checkpoint_without_code(model(), bookmark.time),
                      std::back_inserter(bookmark.notes));
    next_bookmark_ = bookmark.position +
                     std::max(kBytesBetweenBookmarks, kBytesForEachNote * bookmark.notes.size());
    bookmarks_.push_back(std::make_shared<const Bookmark>(std::move(bookmark)));
}

Result<> FileCapture::resume_at(const Bookmark& bookmark) {
    TRY(reader_->skip_to(bookmark.position));
    decoders_.clock().advance(bookmark.time);
    for (const Note& note : bookmark.notes) {
        decoders_.apply(stamped(note, bookmark.time));
    }
    decoders_.apply(WindowOpened{bookmark.time});
    return {};
}

Bookmarks FileCapture::bookmarks() {
    const std::scoped_lock lock{mutex_};
    return bookmarks_;
}

// ringside's own recordings say this themselves.
void FileCapture::note_sources() {
    Tracepoints& tracepoints = decoders_.tracepoints();
    const auto note = [this](ChannelKind kind, bool present, std::string_view missing) {
        decoders_.sink().push(SourceStatus{
            std::string{kChannelNames[kind]}, present ? Availability::on : Availability::off,
            present ? "" : fmt::format("the recording has no {}", missing)});
    };
    const Coverage& coverage = model().coverage;
    note(ChannelKind::sched, known_in(model())[Quantity::run_time],
         "switches of whole CPUs; perf record needs -a");
    if (known_in(model())[Quantity::run_time] && !coverage.waits) {
        decoders_.sink().push(SourceStatus{"sched", Availability::on,
                                           "the recording has no wake-ups, so waits are unknown"});
    }
    note(
        ChannelKind::irq,
        std::ranges::any_of(kInterruptTracepoints,
                            [&](const auto& pair) { return tracepoints.is_bound(pair.exit.name); }),
        "interrupts, so their time counts as the interrupted task's");
    note(ChannelKind::gpu, has_job_events(tracepoints), "events of GPU jobs");
    note(ChannelKind::samples,
         std::ranges::any_of(model().sampler.events(), &SampledEvent::samples),
         "samples to tell user from kernel time");
}

// ringside's own recordings hold their names, other than those of a guest's kernel.
void FileCapture::name_samples() {
    Symboliser symboliser{{.guest_kernels = options_.guest_kernels,
                           .is_live = false,
                           .reads_files = !decoders_.clock().has_notes(),
                           .recorded_kernel = decoders_.records().mappings().kernel()}};
    symboliser.collect(true_model(), true);
    for (const Note& note : symboliser.resolve()) {
        decoders_.sink().push(std::get<Symbol>(note));
    }
}

bool FileCapture::has_limit_before_start() const {
    const Timestamp first = model().window.first_event().value_or(kTimeZero);
    return limits_.end < first || (limits_.start != kTimeZero && limits_.start < first);
}

std::string FileCapture::describe_range() const {
    const TimeWindow& window = model().window;
    return fmt::format("its clock runs from {:.6f}{}; --from +2s and --to -1s count from its ends",
                       clock_seconds(window.first_event().value_or(kTimeZero)),
                       at_end_ ? fmt::format(" to {:.6f}", clock_seconds(window.now())) : "");
}

Result<> FileCapture::check_window() const {
    const TimeWindow& window = model().window;
    const auto first = window.first_event();
    if (first && (*first > limits_.end || window.now() < limits_.start)) {
        return fail("--from and --to lie outside it: {}", describe_range());
    }
    return {};
}

Result<std::vector<std::string>> FileCapture::finish() {
    const std::scoped_lock lock{mutex_};
    auto finished = reader_->finish(at_end_);
    if (finished) {
        finished = check_window();
    }
    if (!finished) {
        return named(finished.error());
    }
    if (!decoders_.clock().has_notes() && !model().xen.is_present()) {
        note_sources();
    }
    decoders_.sink().push(StreamEnded{});
    name_samples();
    std::vector<std::string> warnings = reader_->warnings();
    if (!model().window.is_open()) {
        warnings.emplace_back("it holds no events");
    } else if (model().window.now() == kTimeZero) {
        warnings.emplace_back("it has no timestamps, so its window is empty; perf record needs -T");
    }
    const bool ends_late = at_end_ && limits_.end != kNever && limits_.end > model().window.now();
    if (options_.limits_are_typed && model().window.is_open() &&
        (has_limit_before_start() || ends_late)) {
        warnings.push_back(fmt::format("{} lies outside it: {}",
                                       has_limit_before_start() ? "--from" : "--to",
                                       describe_range()));
    }
    for (std::string& warning : warnings) {
        warning = fmt::format("warning: {}: {}", name_, warning);
    }
    return warnings;
}

Result<> FileCapture::read(const Reader& reader) {
    const std::scoped_lock lock{mutex_};
    reader(model());
    return {};
}

Result<> FileCapture::set_paused(ChannelKind /*channel*/, bool /*paused*/) {
    return fail("a replay has no channels; pause them where the recording is made");
}

Result<> FileCapture::mark(std::string text) {
    const std::scoped_lock lock{mutex_};
    timeline().push(Mark{model().window.elapsed().end, std::move(text)});
    return {};
}

Result<> FileCapture::set_attention(const AttentionList& list) {
    const std::scoped_lock lock{mutex_};
    timeline().set_attention(list);
    return {};
}

Result<UniqueFd> FileCapture::past() {
    const std::scoped_lock lock{mutex_};
    if (!stand_ins_) {
        return input_.again();
    }
    if (!anonymised_copy_) {
        input_.seek(0);  // All of it has been read.
        InputStream original = TRY(InputStream::adopt(TRY(input_.again()), name_));
        anonymised_copy_ =
            TRY(copy_recording(std::move(original), {.stand_ins = stand_ins_.get()}));
    }
    return UniqueFd{fcntl(anonymised_copy_.get(), F_DUPFD_CLOEXEC, 0)};
}

Result<Dump> FileCapture::dump() {
    return fail("a replay cannot be dumped; to keep a stream, pass it through tee");
}

}  // namespace ringside
