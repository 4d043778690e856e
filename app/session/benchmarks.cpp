#include "app/session/benchmarks.h"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <utility>

#include "app/session/outputs.h"
#include "app/session/warm_up.h"
#include "base/system/files.h"
#include "base/system/messages.h"
#include "base/text.h"
#include "capture/import/file_capture.h"
#include "capture/sinks/recording_writer.h"

namespace ringside {
namespace {

constexpr std::string_view kBenchRecording = ".data";
constexpr std::string_view kBenchReport = ".json";

std::string bench_path(const std::string& stem, std::string_view extension) {
    return stem + std::string{extension};
}

struct BenchFile {
    UniqueFd fd;
    std::string stem;
};

// Under a name that is free for the report too.
Result<BenchFile> create_bench_file(const Options& options) {
    const std::string dated = dated_path(options, "");
    const std::string first = dated.substr(0, dated.size() - 1) + "-bench";
    for (int count = 1;; ++count) {
        const std::string stem = count == 1 ? first : fmt::format("{}-{}", first, count);
        const std::string path = bench_path(stem, kBenchRecording);
        if (exists(bench_path(stem, kBenchReport))) {
            continue;
        }
        if (UniqueFd fd{open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600)}) {
            return BenchFile{std::move(fd), stem};
        }
        if (errno != EEXIST) {
            return fail("cannot write {}: {}; choose another folder with --output-dir", path,
                        describe_errno(errno));
        }
    }
}

// The report is made from the recording, so that a replay gives the same figures.
Result<Answer> report_on_benchmark(const std::string& stem, Options options) {
    const std::string recording = bench_path(stem, kBenchRecording);
    FileOptions reading{.guest_kernels = options.capture.guest_kernels};
    reading.timeline.warm_up.reset();
    const auto file = TRY(FileCapture::open(TRY(InputStream::open(recording)), recording, reading));
    std::ranges::for_each(TRY(file->read_to_end()), say_line);
    const Summary summary = TRY(file->summary(Detail::all));
    const std::string report = bench_path(stem, kBenchReport);
    options.format = ReportFormat::json;
    options.output = report;
    if (const auto written = write_report(summary, *file, options); !written) {
        return fail("{}; the recording is in {}", written.error().message, recording);
    }
    return Answer{fmt::format("{}\n{}", recording, report),
                  explain_endless_warm_up(file->model()).value_or(benchmark_line(summary))};
}

void tell_of_benchmark(const Result<Answer>& outcome) {
    if (!outcome) {
        say_line(outcome.error().message);
        return;
    }
    say_line(outcome->remark);
    for (const std::string_view path : split(outcome->text, '\n')) {
        say("saved {}", path);
    }
}

}  // namespace

std::string benchmark_line(const Summary& summary) {
    const std::string length = format_duration(summary.window.length());
    const auto stream = std::ranges::find_if(summary.frames, [&](const StreamSummary& frames) {
        return frames.figures.p99 && (frames.in_workload || !summary.has_workload);
    });
    if (stream == summary.frames.end()) {
        const auto workload =
            std::ranges::find(summary.domains, DomainKind::workload, &DomainSummary::kind);
        const std::optional<Duration> ran =
            workload == summary.domains.end() ? std::nullopt : workload->time.run;
        return ran ? fmt::format("{}: no frames, {} of CPU time", length, format_duration(*ran))
                   : fmt::format("{}: no frames", length);
    }
    const FrameFigures& figures = stream->figures;
    const std::string stutters =
        fmt::format("{} stutter{}", stream->stutter_count, stream->stutter_count == 1 ? "" : "s");
    if (stream->step) {
        return fmt::format("{}: {} calls, p99 {}, {}", length, stream->count,
                           format_duration(figures.p99.value_or(0ns)), stutters);
    }
    return fmt::format("{}: {:.1f} fps, lows {:.0f}/{:.0f}, {}", length,
                       figures.average_fps.value_or(0), figures.low_fps().value_or(0),
                       figures.low_01_fps().value_or(0), stutters);
}

void Benchmarks::perform(BenchStep step, const Reply& reply) {
    const Reply answer = reply ? reply : tell_of_benchmark;
    if (running_ && step == BenchStep::start) {
        answer(fail("a benchmark is running already; `ringside ctl bench stop` ends it"));
    } else if (running_) {
        stop(answer);
    } else if (step == BenchStep::stop) {
        answer(fail("no benchmark is running; `ringside ctl bench start` begins one"));
    } else {
        const Result<Answer> started = start();
        notify_(started ? "benchmark started" : started.error().message);
        answer(started);
    }
}

Result<Answer> Benchmarks::start() {
    if (options_.anonymises) {
        return fail(
            "a benchmark's files would name every process; take it without --anonymise, and then "
            "use `ringside export --anonymise`");
    }
    if (saver_.is_full()) {
        return std::unexpected(
            Error{"earlier benchmarks are still being saved; try again in a moment", EAGAIN});
    }
    BenchFile file = TRY(create_bench_file(options_));
    const std::string path = bench_path(file.stem, kBenchRecording);
    auto recording = capture_.record_stretch({std::move(file.fd), path, true});
    if (!recording) {
        unlink(path.c_str());
        return std::unexpected(recording.error());
    }
    loop_.watch((*recording)->failure_fd(), [this] { stop(tell_of_benchmark); });
    running_ = Running{std::move(*recording), file.stem, monotonic_now()};
    return Answer{.remark = "a benchmark is being recorded to " + path};
}

void Benchmarks::stop(const Reply& reply) {
    if (!running_) {
        return;
    }
    const Running ended = *running_;
    running_.reset();
    loop_.forget(ended.recording->failure_fd());
    ended.recording->end();
    notify_("saving the benchmark");
    saver_.add([this, ended, reply, options = options_] {
        const Result<> written = ended.recording->finish();
        const Result<Answer> saved =
            written ? report_on_benchmark(ended.stem, options) : std::unexpected(written.error());
        const std::string line = saved ? saved->remark : saved.error().message;
        loop_.post([this, line] { show_for_a_while(line, 3); });
        reply(saved);
    });
}

// A notice is gone too soon for so many figures. The next benchmark's takes its place.
void Benchmarks::show_for_a_while(const std::string& line, int repeats) {
    notify_(line);
    if (repeats > 0) {
        loop_.after(2s, [this, line, repeats] {
            if (!running_) {
                show_for_a_while(line, repeats - 1);
            }
        });
    }
}

Status Benchmarks::status() const {
    if (!running_) {
        return {{"running", false}, {"elapsed_ns", nullptr}, {"recording", nullptr}};
    }
    return {{"running", true},
            {"elapsed_ns", (monotonic_now() - running_->started).count()},
            {"recording", bench_path(running_->stem, kBenchRecording)}};
}

Result<> Benchmarks::conclude() {
    Result<> outcome;
    stop([&outcome](const Result<Answer>& saved) {
        if (saved) {
            tell_of_benchmark(saved);
        } else {
            outcome = std::unexpected(saved.error());
        }
    });
    saver_.wait_until_idle();
    return outcome;
}

}  // namespace ringside
