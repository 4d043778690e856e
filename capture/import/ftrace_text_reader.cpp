#include "capture/import/ftrace_text_reader.h"

#include <map>

#include "base/text.h"
#include "capture/decoders.h"
#include "capture/ftrace/ftrace_line.h"
#include "capture/ftrace/printed_event.h"
#include "capture/import/trace_text.h"

namespace ringside {
namespace {

constexpr std::size_t kEventNameLimit = 10000;
// Lines of something else that may come before the first event, such as trace-cmd's warnings.
constexpr std::int64_t kStrangersBeforeFirst = 1000;
constexpr std::uint64_t kBytesBeforeFirstLine = 4 << 20;

// Text that is copied from a web page has these for its runs of blanks.
std::string without_no_break_spaces(std::string_view line) {
    constexpr std::string_view kNoBreakSpace = "\u00A0";
    std::string plain;
    for (std::size_t at = 0; (at = line.find(kNoBreakSpace)) != std::string_view::npos;) {
        plain.append(line.substr(0, at)) += ' ';
        line.remove_prefix(at + kNoBreakSpace.size());
    }
    return plain.append(line);
}

class FtraceTextReader final : public FileReader {
public:
    using FileReader::FileReader;

    Result<bool> step() override;
    Result<> finish(bool at_end) override;

private:
    struct Way {
        PrintedEvent printed;
        std::optional<BoundTracepoint> bound{};
    };

    [[nodiscard]] std::unexpected<Error> not_ftrace() const;
    Result<> take_line(std::string_view text);
    bool understand(std::string_view text);
    bool take_event(FtraceLine line);
    std::vector<Way>& ways_of(std::string_view event);

    std::map<std::string, std::vector<Way>, std::less<>> ways_;
    std::map<CpuId, std::uint64_t> losses_;  // Each ends at its CPU's next event.
    ByteBuffer raw_;
    TraceText text_{[this](std::string_view line) { return take_line(line); }};
    std::int64_t events_ = 0;
    std::int64_t samples_ = 0;
    std::int64_t strangers_ = 0;
    std::int64_t first_stranger_ = 0;
    bool has_header_ = false;
    bool lacks_cpus_ = false;
};

std::unexpected<Error> FtraceTextReader::not_ftrace() const {
    if (lacks_cpus_) {
        return fail("it is `perf script` text that names no CPUs; name the perf.data itself");
    }
    if (text_.is_web_page() && !has_header_) {
        return fail("it is an HTML page, and has no ftrace text in it as a systrace page would");
    }
    if (has_header_ && strangers_ > 0) {
        return fail(
            "line {} is not an ftrace event with a task, a CPU and a time in seconds; record "
            "events with the `nop` tracer and a clock such as `local` or `mono`",
            first_stranger_);
    }
    return fail("{}", kUnknownKind);
}

std::vector<FtraceTextReader::Way>& FtraceTextReader::ways_of(std::string_view event) {
    if (ways_.size() >= kEventNameLimit && !ways_.contains(event)) {
        event = "";
    }
    auto found = ways_.find(event);
    if (found == ways_.end()) {
        found = ways_.emplace(event, std::vector<Way>{}).first;
        for (PrintedEvent& printed : PrintedEvent::ways_to_print(event)) {
            found->second.push_back({std::move(printed)});
        }
    }
    return found->second;
}

bool FtraceTextReader::take_event(FtraceLine line) {
    if (events_ == 0 && !line.is_from_perf) {
        decoders_.clock().expect_overwriting();
    }
    Origin& origin = line.origin;
    if (line.event == "PERF_RECORD_LOST") {  // "lost 31"
        losses_[origin.cpu] +=
            parse_number<std::uint64_t>(split_once(line.details, ' ').second).value_or(0);
    }
    if (const auto loss = losses_.extract(origin.cpu)) {
        decoders_.clock().report_loss(origin.cpu, origin.time, loss.mapped());
    }
    decoders_.clock().begin_record(origin);
    decoders_.sink().push(NameHint{origin.task, line.name});
    ++events_;
    samples_ += line.is_sample ? 1 : 0;
    for (Way& way : ways_of(line.event)) {
        if (way.printed.encode(line, raw_)) {
            if (!way.bound) {
                way.bound = decoders_.tracepoints().bind(way.printed.format());
            }
            decoders_.tracepoints().decode(*way.bound, origin, raw_);
            return true;
        }
    }
    return false;
}

bool FtraceTextReader::understand(std::string_view text) {
    // A thread's name can start like a comment, but the line of an event is indented.
    if (const auto line = text.starts_with('#') ? std::nullopt : parse_ftrace_line(text)) {
        return take_event(*line);
    }
    if (const auto loss = parse_ftrace_loss(text); loss && is_valid(loss->cpu)) {
        losses_[loss->cpu] += loss->count;
        return true;
    }
    if (tells_of_overrun(text)) {
        decoders_.clock().report_overrun();
    }
    has_header_ = has_header_ || text.starts_with("# tracer:") || text.starts_with("cpus=");
    return is_ftrace_preamble(text) || is_stack_line(text);
}

Result<> FtraceTextReader::take_line(std::string_view text) {
    constexpr std::size_t kColumnsOfTask = 48;
    const bool is_from_the_web = text.substr(0, kColumnsOfTask).contains("\u00A0");
    if (understand(is_from_the_web ? without_no_break_spaces(text) : text)) {
        return {};
    }
    decoders_.sink().push(Counted{Counter::malformed});
    first_stranger_ = strangers_++ == 0 ? text_.line_number() : first_stranger_;
    lacks_cpus_ = lacks_cpus_ || is_perf_line_without_cpu(text);
    return events_ == 0 && strangers_ > kStrangersBeforeFirst ? not_ftrace() : Result<>{};
}

Result<bool> FtraceTextReader::step() {
    const bool more = TRY(input_.fill());
    TRY(text_.feed(input_.available()));
    input_.consume(input_.available().size());
    if (text_.line_number() == 0 && input_.position() > kBytesBeforeFirstLine) {
        return not_ftrace();
    }
    return more;
}

Result<> FtraceTextReader::finish(bool at_end) {
    const std::int64_t strangers_before = strangers_;
    const bool ends_inside_line = at_end && text_.is_inside_line();
    if (at_end) {
        TRY(text_.finish());
    }
    if (at_end && events_ == 0 && (!has_header_ || strangers_ > 0)) {
        return not_ftrace();
    }
    if (samples_ > 0 && samples_ == events_) {
        return fail(
            "it is `perf script` text of samples alone, and text's samples are not read; name the "
            "perf.data itself");
    }
    if (samples_ > 0) {
        decoders_.sink().push(SourceStatus{
            "text", Availability::on,
            fmt::format("{} samples in it were skipped; for those, name the perf.data itself",
                        samples_)});
    }
    // A last line that has no end and still makes sense is how some editors save a file.
    const std::int64_t strangers = ends_inside_line ? strangers_before : strangers_;
    if (strangers > 0) {
        warnings_.push_back(
            fmt::format("{} of its lines, from line {}, are not events that ringside can read",
                        strangers, first_stranger_));
    }
    if (strangers < strangers_ || (at_end && text_.is_cut())) {
        // Lines are in time order, so every CPU is complete up to the cut.
        warn_of_cut(false);
    }
    return {};
}

}  // namespace

bool looks_like_text(Bytes start) {
    return !text_of(start).contains('\0') || TraceText::has_banner(text_of(start));
}

Result<std::unique_ptr<FileReader>> open_ftrace_text(InputStream& input, Decoders& decoders) {
    return std::make_unique<FtraceTextReader>(input, decoders);
}

}  // namespace ringside
