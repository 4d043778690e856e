#include "app/commands/text_inputs.h"

#include <algorithm>
#include <array>
#include <filesystem>

#include "base/system/files.h"
#include "base/text.h"
#include "capture/recording/notes.h"
#include "capture/recording/recording_format.h"

namespace ringside {
namespace {

constexpr std::size_t kLargestTextInput = std::size_t{1} << 30U;

// A log names no thread. One from outside the namespace has no ids in a report.
constexpr Task kLoggedTask{kNoPid, Tid{kPidLimit}};

class LogRecorder {
public:
    explicit LogRecorder(const MangoHudLog& log) : log_(log) {}

    ByteBuffer record(const std::string& program);

private:
    void add(Timestamp time, const Note& note) { encoder_.append_to(bytes_, {&note, 1}, time); }
    void add_present(Timestamp time) {
        add(time, Present{time, kLoggedTask, FrameSource::mangohud});
    }
    void describe_machine(Timestamp time);
    void add_frame(const MangoHudRow& row, Timestamp previous);
    void add_sample(const MangoHudRow& row);
    void add_readings(const MangoHudRow& row);

    const MangoHudLog& log_;
    NoteEncoder encoder_{Pid{0}, CpuId{0}};
    ByteBuffer bytes_ = encode_recording_header(std::array{describe_note_event()});
};

std::string describe_rows(const MangoHudLog& log) {
    if (!log.sampling_period) {
        return "each row of the log is a frame; a log cannot tell why one was slow";
    }
    return fmt::format(
        "the log's rows are samples taken every {}, not frames, so the plot fps estimates the "
        "rate, and percentiles and stutters are not known; log with log_interval=0 for those",
        format_duration(*log.sampling_period));
}

// MangoHud calls a log PROGRAM_2026-01-31_12-00-00.csv.
std::string program_of_log(const std::string& name) {
    constexpr std::size_t kDateSize = 20;
    const std::string stem = std::filesystem::path{name}.stem();
    const bool is_dated =
        stem.size() > kDateSize &&
        stem.find_first_not_of("0123456789_-", stem.size() - kDateSize) == std::string::npos;
    return stem.substr(0, stem.size() - (is_dated ? kDateSize : 0));
}

void LogRecorder::describe_machine(Timestamp time) {
    const auto told = [this](const std::string& heading) {
        const auto found = log_.machine.find(heading);
        return found == log_.machine.end() ? "" : found->second;
    };
    const std::int64_t kibibytes = parse_number<std::uint32_t>(told("ram")).value_or(0);
    add(time, RunDescribed{
                  .cpu = told("cpu"), .kernel = told("kernel"), .memory_bytes = kibibytes * 1024});
    if (!told("gpu").empty() || !told("driver").empty()) {
        add(time, GpuFound{"", told("gpu"), told("driver")});
    }
    if (!told("cpuscheduler").empty()) {
        add(time, SettingFound{Setting::governor, told("cpuscheduler")});
    }
}

void LogRecorder::add_frame(const MangoHudRow& row, Timestamp previous) {
    if (row.follows_gap) {
        const Timestamp start = row.time - row.frame;
        add(previous, GapBegan{previous, kNoCpu, ChannelKind::frames});
        add(start, GapEnded{start, kNoCpu, ChannelKind::frames});
        add_present(start);
    }
    add_present(row.time);
}

void LogRecorder::add_sample(const MangoHudRow& row) {
    add(row.time, ValuePlotted{row.time, "fps", 1 / seconds_of(row.frame)});
    add(row.time, ValuePlotted{row.time, "frametime", 1000 * seconds_of(row.frame)});
}

void LogRecorder::add_readings(const MangoHudRow& row) {
    for (std::size_t column = 0; column < row.readings.size(); ++column) {
        if (const std::optional<double> value = row.readings[column]) {
            add(row.time, ValuePlotted{row.time, log_.reading_names[column], *value});
        }
    }
}

ByteBuffer LogRecorder::record(const std::string& program) {
    const MangoHudRow& first = log_.rows.front();
    Timestamp previous = first.time - (log_.sampling_period ? 0ns : first.frame);
    add(previous, WindowOpened{previous});
    add(previous,
        SourceStatus{std::string{kMangoHudSource}, Availability::on, describe_rows(log_)});
    describe_machine(previous);
    if (!log_.sampling_period) {
        add(previous, ThreadSeen{previous, kLoggedTask, kNoPid, false, program, program});
        add_present(previous);
    }
    for (const MangoHudRow& row : log_.rows) {
        if (log_.sampling_period) {
            add_sample(row);
        } else {
            add_frame(row, previous);
        }
        add_readings(row);
        previous = row.time;
    }
    add(previous, WindowClosed{previous});
    return std::move(bytes_);
}

}  // namespace

std::string name_of_input(const std::string& path) {
    return path == "-" ? "standard input" : path;
}

Result<std::string> peek_at_input(InputStream& input) {
    constexpr std::uint64_t kMost = 4096;
    constexpr std::size_t kLeast = 16;  // A stream's writer may have little to say for a while.
    if (const std::optional<std::uint64_t> size = input.size()) {
        return std::string{text_of(TRY(input.read_at(0, std::min(*size, kMost))))};
    }
    TRY(input.fill_to(kLeast));
    return std::string{text_of(input.available()).substr(0, kMost)};
}

Result<std::string> read_whole_input(InputStream& input) {
    std::string text;
    for (bool more = true; more && text.size() <= kLargestTextInput;) {
        more = TRY(input.fill());
        text += text_of(input.available());
        input.consume(input.available().size());
    }
    if (text.size() > kLargestTextInput) {
        return fail("it is larger than 1 GiB; cut it into parts");
    }
    return text;
}

Result<MangoHudLog> read_mangohud_log(InputStream& input, const std::string& name) {
    const std::string text = TRY(with_input_name(name, read_whole_input(input)));
    return with_input_name(name, parse_mangohud_log(text));
}

Result<InputStream> recording_of_log(const MangoHudLog& log, const std::string& name) {
    return InputStream::adopt(
        TRY(create_memory_file(LogRecorder{log}.record(program_of_log(name)))), name);
}

}  // namespace ringside
