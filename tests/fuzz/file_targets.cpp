#include "base/system/files.h"
#include "base/text.h"
#include "capture/checkpoint.h"
#include "capture/import/file_capture.h"
#include "capture/import/ftrace_text_reader.h"
#include "capture/import/perf_data_reader.h"
#include "capture/import/xentrace_reader.h"
#include "capture/recording/compression.h"
#include "capture/recording/notes.h"
#include "capture/recording/perf_data.h"
#include "capture/recording/tracing_data.h"
#include "query/view/view_builder.h"
#include "report/compare/change_condition.h"
#include "report/compare/comparison_output.h"
#include "report/compare/mangohud_log.h"
#include "report/compare/report_reader.h"
#include "report/export/export.h"
#include "report/metrics/prometheus.h"
#include "report/report.h"
#include "tests/fuzz/targets.h"

namespace ringside {
namespace {

constexpr std::size_t kSeedBytes = 3000;
constexpr const char* kSpecimenPath = "tests/fixtures/busy-machine.data";

void read_out(const Model& model, ViewRange range) {
    const Summary summary = summarise(model);
    std::ignore = text_report(summary);
    std::ignore = json_report(summary, true);
    std::ignore = PrometheusMetrics{}.render(summary);
    std::ignore = ViewBuilder{range}.build(model);
    std::ignore = checkpoint_of(model, model.window.now());
}

// The input's length chooses what is made of it.
void read_file_of(Bytes input) {
    auto stream = InputStream::adopt(create_memory_file(input).value(), "input");
    const bool exports = input.size() % 4 == 1;
    const auto file = FileCapture::open(std::move(stream.value()), "input",
                                        {.timeline = {.history = kWholeHistory}});
    if (!file) {
        return;
    }
    std::unique_ptr<Export> exporter;
    if (exports) {
        const ExportFormat& format = kExportFormats.at(input.size() / 4 % kExportFormats.size());
        if (format.start != nullptr) {
            exporter = format.start((*file)->timeline(), {[](std::string_view /*part*/) {}});
        }
    }
    while ((*file)->step().value_or(false)) {
    }
    if (!(*file)->finish()) {
        return;
    }
    if (exporter) {
        std::ignore = exporter->finish();
    } else {
        read_out((*file)->model(), ViewRange::whole);
    }
}

template <bool (*is_kind)(Bytes)>
void read_if(Bytes input) {
    if (is_kind(input)) {
        read_file_of(input);
    }
}

// A recording of the lab's, taken apart, so that its formats are parsed only once.
struct Specimen {
    std::vector<std::pair<perf_event_attr, std::vector<std::uint64_t>>> events;
    std::vector<TracepointFormat> formats;
    ByteBuffer records;

    void take(Record record, ByteReader& rest, Decompressor& decompressor) {
        ByteReader body{record.body()};
        if (record.type() == perf_data::kAttributes) {
            auto& [attributes, ids] = events.emplace_back();
            const Bytes stored = body.take(load<std::uint32_t>(record.body(), 4));
            std::memcpy(&attributes, stored.data(), std::min(stored.size(), sizeof attributes));
            while (!body.rest().empty()) {
                ids.push_back(body.read<std::uint64_t>());
            }
        } else if (record.type() == perf_data::kTracingData) {
            const auto texts = parse_tracing_data(rest.take(body.read<std::uint32_t>()));
            for (const FormatText& text : texts.value()) {
                formats.push_back(parse_format(text).value());
            }
        } else if (record.type() == perf_data::kCompressed) {
            std::ignore = decompressor.unpack(record.body(), [this](Bytes piece) {
                append_bytes(records, piece);
                return Result<>{};
            });
        } else if (record.type() < perf_data::kFirstOwnType) {
            append_bytes(records, record.bytes);
        }
    }
};

const Specimen& specimen() {
    static const Specimen parts = [] {
        const std::string file = read_file(kSpecimenPath).value();
        ByteReader rest{bytes_of(file).subspan(perf_data::kPipeHeaderSize)};
        Specimen found;
        Decompressor decompressor;
        while (const auto record = first_record(rest.rest())) {
            rest.take(record->bytes.size());
            found.take(*record, rest, decompressor);
        }
        return found;
    }();
    return parts;
}

void decode_events(Bytes input) {
    Decoders decoders{{.history = kPresentHistory,
                       .triggers = {{std::nullopt, 20ms}, {"", 5ms}},
                       .longest = kLongestRecording}};
    for (const auto& [attributes, ids] : specimen().events) {
        decoders.records().add_event(attributes, ids);
    }
    for (const TracepointFormat& format : specimen().formats) {
        decoders.records().add_format(format);
    }
    Timeline& timeline = decoders.timeline();
    timeline.push(WindowOpened{Timestamp{1s}});
    timeline.push(Coverage{.relayed_presents = true});
    decoders.records().decode_all(input);
    timeline.push(StreamEnded{});
    read_out(timeline.model(), ViewRange::present);
}

template <std::size_t... Kinds>
Notes blank_notes(std::index_sequence<Kinds...> /*kinds*/) {
    return {Note{std::in_place_index<Kinds>}...};
}

// Stretches of the specimen, and every kind of note.
Seeds event_seeds() {
    Seeds seeds{""};
    for_each_record(specimen().records, [&](Record record) {
        (seeds.back().size() > kSeedBytes ? seeds.emplace_back() : seeds.back()) +=
            text_of(record.bytes);
    });
    for (const Note& note : blank_notes(std::make_index_sequence<std::variant_size_v<Note>>{})) {
        ByteBuffer records;
        for (const Duration time : {2s, 3s, 4s}) {
            NoteEncoder{Pid{1}, CpuId{0}}.append_to(records, {&note, 1}, Timestamp{time});
        }
        seeds.emplace_back(text_of(records));
    }
    return seeds;
}

Seeds perf_data_seeds() {
    Seeds seeds = corpus_seeds("perf-data", 32 << 10);
    seeds.push_back(read_file(kSpecimenPath).value().substr(0, 64 << 10));
    return seeds;
}

Seeds ftrace_seeds() {
    Seeds seeds = corpus_seeds("ftrace-text", kSeedBytes);
    seeds.emplace_back(R"(
 a-1 (1) [000] d..2 1.000100: sched_waking: comm=b pid=2 prio=120 target_cpu=001
 a-1 [000] 1.000200: sched_switch: prev_comm=a prev_pid=1 prev_prio=120 prev_state=R+ ==> next_comm=b next_pid=2 next_prio=120
 b-2 [000] 1.000300: sched_switch: b:2 [120] S ==> a:1 [120]
 a-1 [000] 1.000400: irq_handler_entry: irq=5 name=eth0
 a-1 [000] 1.000500: softirq_entry: vec=3 [action=NET_RX]
CPU:0 [LOST 5 EVENTS]
 a-1 [000] 1.000600: tracing_mark_write: B|1|step
 a-1 [000] 1.000700: amdgpu_cs_ioctl: sched_job=7, timeline=gfx, context=5, seqno=3, ring_name=gfx, num_ibs=1
 a-1 [000] 1.000800: amdgpu_sched_run_job: sched_job=7, timeline=gfx, context=5, seqno=3, ring_name=gfx, num_ibs=1
 a-1 [000] 1.000900: dma_fence_signaled: driver=amd_sched timeline=gfx context=5 seqno=3
 a-1 [000] 1.001000: drm_vblank_event: crtc=0, seq=9, time=1001000000, high-prec=true
 a-1 [000] 1.001100: kvm_entry: vcpu 0, rip 0x1
)");
    using namespace std::string_literals;
    const std::string markers =
        " a 1/2 [000] 1.1: 5 ftrace:print: w: C|1|queue|3\n"
        " a-1 0d..2. 7us+: 0: S|1|load|7\n"
        " a-1 [000] 1.3: tracing_mark_write: x (lduration=-5)\n";
    seeds.push_back(markers);
    seeds.push_back("<html>\n<script class=\"trace-data\">\n" + markers + "</script>\n");
    // A zlib stream with one block that is stored as it is.
    seeds.push_back("TRACE:\n\x78\x01\x00\x80\x00\x7f\xff"s + markers);
    return seeds;
}

Seeds xentrace_seeds() {
    Seeds seeds = corpus_seeds("xentrace", 16 << 10);
    // A CPU's header, and a change of run state with its time.
    constexpr std::array<std::uint32_t, 7> kWords{0x2001F003, 0, 16, 0x90021101, 1000, 0, 0x10000};
    seeds.emplace_back(text_of(std::as_bytes(std::span{kWords})));
    return seeds;
}

void read_log(Bytes input) {
    std::ignore = looks_like_mangohud_log(text_of(input));
    std::ignore = parse_mangohud_log(text_of(input));
}

Seeds log_seeds() {
    return {
        "os,cpu,gpu,ram,kernel,driver,cpuscheduler\nDebian,Ryzen,Radeon,16000000,6.1,Mesa,"
        "ondemand\n"
        "fps,frametime,cpu_load,elapsed\n100,10,30,10000000\n50,20,30,30000000\ninf,0,,30000001\n"
        "100,10,31,40000000\n100,10,0,900000000\n",
        "v1\r\n--SYSTEM INFO--\r\nos;cpu;gpu\r\n\"a;b\";c;d\r\n--FRAME METRICS--\r\n"
        "fps;frametime;elapsed\r\n62,5;16000;1e5\r\n62,5;16000;2e5\r\n50;20000;3e5\r\n"};
}

// Each line is a report. The first is set against the others, or against itself.
void compare_reports(Bytes input) {
    RunSet runs;
    for (const std::string_view text : split(text_of(input), '\n')) {
        const auto report = parse_report(text);
        const auto run = report ? run_in_report(*report, "input") : fail("");
        if (run && runs.size() < 4) {
            runs.push_back(*run);
        }
    }
    if (runs.empty()) {
        return;
    }
    const RunComparison comparison =
        compare_runs({runs.front()}, {runs.begin() + (runs.size() > 1 ? 1 : 0), runs.end()});
    std::ignore = text_comparison(comparison);
    std::ignore = json_comparison(comparison);
    std::ignore = csv_comparison(comparison);
    std::ignore = ChangeCondition::parse("p99_ms>+1% or cpu_ms=worse").value().check(comparison);
}

Seeds report_seeds() {
    const std::string whole =
        R"({"schema":1,"window":{"start_ns":0,"end_ns":2000000000},)"
        R"("run":{"command":["a"],"exit_status":1,"machine":{"cpu":"c","gpus":[{"name":"g"}]}},)"
        R"("domains":[{"id":"workload","kind":"workload","cpu_ns":900000000,"wait_ns":5,)"
        R"("off_cpu_ns":{"io":7},"counters":{"cycles":{"value":9}},"functions":[)"
        R"({"name":"f","samples":400},{"name":"[other functions]","samples":90}]}],)"
        R"("engines":[{"name":"gfx","busy_ns":8}],"zones":[{"name":"z","total_ns":6}])";
    const std::string frames =
        R"(,"frames":[{"domain":"workload","count":120,"avg_fps":60,"p99_ms":20,)"
        R"("stutter_count":1,"stutters":[{"cause":"io","excess_ns":30000000}]}]})";
    return {whole + "}\n" + whole + "}",
            whole + frames + "\n" + whole + frames + "\n" + whole + frames};
}

constexpr std::array kFileTargets{
    FuzzTarget{"perf-data", read_if<looks_like_perf_data>, perf_data_seeds},
    FuzzTarget{"events", decode_events, event_seeds},
    FuzzTarget{"ftrace-text", read_if<looks_like_text>, ftrace_seeds},
    FuzzTarget{"xentrace", read_if<looks_like_xentrace>, xentrace_seeds},
    FuzzTarget{"mangohud-log", read_log, log_seeds},
    FuzzTarget{"json-report", compare_reports, report_seeds},
};

}  // namespace

std::span<const FuzzTarget> file_targets() {
    return kFileTargets;
}

}  // namespace ringside
