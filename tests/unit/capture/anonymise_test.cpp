// A recording is written here, with a name planted in each place that can hold one. Every name
// that must go has "zqx" in it, and every one that must stay has "ours".
#include <gmock/gmock.h>
#include <zlib.h>

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "base/text.h"
#include "capture/anonymise/logins.h"
#include "capture/recording/compression.h"
#include "capture/recording/notes.h"
#include "capture/recording/perf_data.h"
#include "capture/recording/recording_format.h"
#include "perf/records/event_catalogue.h"
#include "perf/records/record.h"
#include "report/export/export.h"
#include "tests/support/anonymised.h"
#include "tests/support/environment.h"

namespace ringside {
namespace {

using testing::HasSubstr;
using testing::Not;

constexpr const char* kPlantedSwitchFormat = R"(name: sched_switch
ID: 5
format:
	field:unsigned short common_type;	offset:0;	size:2;	signed:0;
	field:unsigned char common_flags;	offset:2;	size:1;	signed:0;
	field:unsigned char common_preempt_count;	offset:3;	size:1;	signed:0;
	field:int common_pid;	offset:4;	size:4;	signed:1;

	field:char prev_comm[16];	offset:8;	size:16;	signed:0;
	field:pid_t prev_pid;	offset:24;	size:4;	signed:1;
	field:int prev_state;	offset:28;	size:4;	signed:1;
	field:char next_comm[16];	offset:32;	size:16;	signed:0;
	field:pid_t next_pid;	offset:48;	size:4;	signed:1;
	field:char future[16];	offset:52;	size:16;	signed:0;

print fmt: "prev_comm=%s next_comm=%s", REC->prev_comm, REC->next_comm
)";

class PlantedRecording {
public:
    explicit PlantedRecording(bool has_workload) {
        introduce(has_workload);
        start_workload();
        for (int round = 0; round < 20; ++round) {
            for (const auto& [task, name] : runners_) {
                run(task, name);
            }
        }
        describe_code();
        tell({WindowClosed{}});
    }

    [[nodiscard]] std::string bytes(bool is_compressed) const {
        std::vector<EventDescription> events{
            describe_note_event(),
            {"sched_switch", tracepoint_attributes(5), FormatText{"sched", kPlantedSwitchFormat}},
            describe_clock_samples(1ms, false),
            describe_task_records(true)};
        events[1].ids = {kSwitches};
        events[2].ids = {kSamples};
        events[3].ids = {kTasks};
        ByteBuffer file = encode_recording_header(events);
        if (is_compressed) {
            Compressor::append_announcement(file);
            EXPECT_TRUE(Compressor{}.append_compressed(file, records_));
        } else {
            append_bytes(file, records_);
        }
        return std::string{text_of(file)};
    }

private:
    static constexpr std::uint64_t kSwitches = 11;
    static constexpr std::uint64_t kSamples = 12;
    static constexpr std::uint64_t kTasks = 13;
    static constexpr std::uint64_t kCode = 0x400000;
    static constexpr Task kLauncher{Pid{100}, Tid{100}};
    static constexpr Task kGame{Pid{200}, Tid{200}};

    static Task process(int pid) { return {Pid{pid}, Tid{pid}}; }

    void tell(const Notes& notes) {
        NoteEncoder{Pid{9}, CpuId{0}}.append_to(records_, notes, now_);
    }

    void add(std::uint32_t type, std::uint16_t misc, ByteBuffer body, Task task) {
        body.resize((body.size() + 7) / 8 * 8);
        if (type != PERF_RECORD_SAMPLE) {
            append_origin(body, task);
            append(body, kTasks);
        }
        append(records_,
               perf_event_header{type, misc, static_cast<std::uint16_t>(body.size() + 8)});
        append_bytes(records_, body);
    }

    void append_origin(ByteBuffer& body, Task task) const {
        append(body, task);
        append(body, nanoseconds_of(now_));
        append(body, std::uint64_t{0});
    }

    // What follows the NUL is left from an earlier name.
    static void append_name(ByteBuffer& body, const std::string& name) {
        std::string field = name + '\0' + "zqx";
        field.resize(16);
        append_bytes(body, bytes_of(field));
    }

    void rename(Task task, const std::string& name, bool is_exec) {
        ByteBuffer body;
        append(body, task);
        append_name(body, name);
        add(PERF_RECORD_COMM, is_exec ? PERF_RECORD_MISC_COMM_EXEC : 0, body, task);
    }

    void map(Task task, const std::string& path) {
        ByteBuffer body;
        append(body, task);
        append(body, std::array<std::uint64_t, 7>{kCode, 0x1000, 0, 0, 77, 0, 0});
        append_bytes(body, bytes_of(path + '\0'));
        add(PERF_RECORD_MMAP2, PERF_RECORD_MISC_USER, body, task);
    }

    void see(Task task, const std::string& name, const std::string& program = "") {
        tell({ThreadSeen{now_, task, Pid{1}, false, name, program}});
        runners_.emplace_back(task, name);
    }

    void introduce(bool has_workload) {
        tell({CpuListed{CpuId{0}}, ThreadSeen{now_, process(2), kNoPid, true, "kthreadd"}});
        see(kLauncher, "zqx-launcher", "zqx-launcher");
        see({Pid{100}, Tid{101}}, "zqx-thread");
        // A script goes by its title, and any other program by its own name.
        see(process(110), "zqx-script-1", "python3");
        see(process(111), "zqx-script-2", "python3");
        see(process(112), "zqx-tab-1", "zqx-browser");
        see(process(113), "zqx-tab-2", "zqx-browser");
        see(process(120), "zqx-server");
        see(process(130), "zqx-vmm");
        const std::string id(64, 'c');
        tell(
            {CgroupSeen{now_, Pid{100}, {}, "/zqx.slice/zqx-terminal.scope"},
             CgroupSeen{now_, Pid{120}, {}, "/zqx-pod/docker-" + id + ".scope"},
             ContainerNamed{id.substr(0, 12), "zqx-container", {"zqxspace", "zqxpod", "zqximage"}},
             ContainerNamed{"zqxprod/web", "zqxweb", {}, "/zqxprod/zqxweb"},
             CgroupSeen{now_, Pid{130}, {}, "/machine.slice/machine-qemu\\x2d1\\x2dzqxguest.scope"},
             CgroupFound{5, "/zqx-empty"}, GuestNamed{Pid{130}, "zqxguest"},
             ResidentReading{now_, Pid{120}, 4096, "/zqx-pod", 8192},
             CounterChosen{"cycles", "process:zqx-absent"},
             SourceStatus{"layer", Availability::unavailable,
                          "/home/zqxlogin/layer.so is absent"}});
        if (has_workload) {
            tell({WorkloadRoot{kGame.pid, "ours-game"},
                  RunDescribed{.command = {"ours-game", "--save=home/zqxlogin/ours.sav"}}});
        }
        map(kLauncher, "/opt/zqx-folder/zqx-launcher");
        map(process(110), "/memfd:zqx-memory");
        tell({WindowOpened{}});
    }

    // It runs under its parent's name at first.
    void start_workload() {
        tell({ThreadSeen{now_, kGame, kLauncher.pid, false, "zqx-launcher", "zqx-launcher"}});
        run(kGame, "zqx-launcher");
        rename(kGame, "ours-game", true);
        running_name_ = "ours-game";
        map(kGame, "/home/zqxlogin/ours-folder/ours-game");
        runners_.emplace_back(kGame, "ours-game");
        see({kGame.pid, Tid{201}}, "ours-thread");
    }

    void run(Task task, const std::string& name) {
        ByteBuffer body;
        append(body, kSwitches);
        append_origin(body, running_);
        append(body, std::uint32_t{68});
        append(body, std::uint32_t{5});
        append(body, running_.tid);
        append_name(body, running_name_);
        append(body, running_.tid);
        append(body, std::uint32_t{0});
        append_name(body, name);
        append(body, task.tid);
        append_name(body, "zqx-unknown");
        add(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_KERNEL, body, running_);
        running_ = task;
        running_name_ = name;

        now_ += 1ms;
        ByteBuffer sample;
        append(sample, kSamples);
        append(sample, kCode + 16);
        append_origin(sample, task);
        add(PERF_RECORD_SAMPLE, PERF_RECORD_MISC_USER, sample, task);
        now_ += number(task.tid) * 10us;
    }

    void describe_code() {
        const Interval just_now{now_ - 1ms, now_};
        tell(
            {Symbol{{CodeKind::file, "/opt/zqx-folder/zqx-launcher", 77}, 0, 99, "zqx_function"},
             Symbol{{CodeKind::process, "110"}, kCode, kCode + 99, "py::f:/zqx/script.py"},
             Symbol{{CodeKind::file, "/home/zqxlogin/ours-folder/ours-game", 77}, 0, 99, "ours_fn"},
             ZoneEnded{just_now, kLauncher, "zqx-zone"}, ZoneEnded{just_now, kGame, "ours-zone"},
             SleepSampled{now_, kLauncher, WaitKind::read, "/srv/zqx-file"},
             SleepSampled{now_, kGame, WaitKind::read, "/run/media/zqxlogin/disk/ours.pak"}});
    }

    ByteBuffer records_;
    Timestamp now_ = kTimeZero + 10s;
    std::vector<std::pair<Task, std::string>> runners_;
    Task running_{Pid{0}, kIdleTid};
    std::string running_name_ = "swapper/0";
};

std::string unpacked_recording(const std::string& file) {
    std::string all = file;
    Decompressor decompressor;
    for (Bytes rest = bytes_of(file).subspan(16); const auto record = first_record(rest);) {
        const bool has_payload = record->type() == perf_data::kTracingData;
        if (record->type() == perf_data::kCompressed) {
            EXPECT_TRUE(decompressor.unpack(record->body(), [&all](Bytes piece) {
                all += text_of(piece);
                return Result<>{};
            }));
        }
        rest = rest.subspan(record->bytes.size() +
                            (has_payload ? load<std::uint32_t>(record->body()) : 0));
    }
    return all;
}

// Followed by what each zlib stream in it holds, as Perfetto's format has them.
std::string with_inflated_parts(const std::string& text) {
    std::string all = text;
    std::string part(4 << 20, '\0');
    for (std::size_t at = 0; (at = text.find('\x78', at)) != std::string::npos; ++at) {
        uLongf size = part.size();
        if (uncompress(reinterpret_cast<Bytef*>(part.data()), &size,
                       reinterpret_cast<const Bytef*>(&text[at]), text.size() - at) == Z_OK) {
            all.append(part, 0, size);
        }
    }
    return all;
}

class PlantedNames : public testing::Test {
protected:
    PlantedNames() { sandbox.write("in", PlantedRecording{true}.bytes(false)); }

    // Both of its streams.
    std::string output_of(const std::string& arguments) {
        const Outcome outcome = sandbox.run("ringside " + arguments);
        EXPECT_EQ(outcome.status, 0) << arguments << outcome.err;
        return with_inflated_parts(outcome.out) + outcome.err;
    }

    Sandbox sandbox;
};

TEST_F(PlantedNames, AreInNoReportPageOrExport) {
    std::vector<std::string> commands{"report",
                                      "report --format json",
                                      "report --format csv",
                                      "report --format html",
                                      "report --interval 200ms",
                                      "report --group-by cgroup --format json",
                                      "report --group-by process",
                                      "report --passive all,zzz"};
    for (const ExportFormat& format : kExportFormats) {
        if (format.name != "mangohud") {  // It is of frames alone.
            commands.push_back(fmt::format("export -o - --format {}", format.name));
        }
    }
    for (const std::string& command : commands) {
        EXPECT_THAT(output_of(command + " in"), HasSubstr("zqx")) << command;
        const std::string hidden = output_of(command + " --anonymise in");
        EXPECT_THAT(hidden, Not(HasSubstr("zqx"))) << command;
        EXPECT_THAT(hidden, Not(HasSubstr("cccccccccccc"))) << command;
        EXPECT_THAT(hidden, HasSubstr("ours-game")) << command;
    }
}

TEST_F(PlantedNames, OfTheWorkloadStayWithoutTheLogin) {
    const std::string report = output_of("report --format json --anonymise in");
    for (const char* name : {"ours-thread", "ours_fn", "ours-zone", "/ours.sav"}) {
        EXPECT_THAT(report, HasSubstr(name));
    }
}

TEST_F(PlantedNames, ChangeNoFigureAndNoDomain) {
    for (const std::string grouping : {"auto", "cgroup", "process"}) {
        const std::string arguments = "--group-by " + grouping + " in";
        const Json plain = sandbox.report(arguments);
        EXPECT_GE(plain["domains"].size(), 4U);
        expect_same_figures(plain, sandbox.report("--anonymise " + arguments));
    }
    // Each script has a domain, and both of the browser's tabs share one.
    EXPECT_EQ(sandbox.report("--anonymise in")["domains"].size(), 7U);
}

TEST_F(PlantedNames, GetTheSameStandInsInEveryOutput) {
    const Json whole = sandbox.report("--anonymise in");
    const Json late = sandbox.report("--anonymise --from +300ms in");
    for (const Json& thread : late["threads"]) {
        EXPECT_EQ(thread["name"], find_by(whole["threads"], "tid", thread["tid"])["name"]);
    }
    output_of("export --anonymise -o out.data in");
    EXPECT_EQ(sandbox.report("out.data"), whole);
    EXPECT_EQ(sandbox.run("cat in | ringside report --anonymise --format json -").json(), whole);
}

TEST_F(PlantedNames, AreNotInACompressedCopy) {
    sandbox.write("packed", PlantedRecording{true}.bytes(true));
    output_of("export -o plain.data packed");
    output_of("export --anonymise -o hidden.data packed");
    EXPECT_THAT(unpacked_recording(sandbox.read("plain.data")), HasSubstr("zqx_function"));
    const std::string hidden = unpacked_recording(sandbox.read("hidden.data"));
    EXPECT_THAT(hidden, HasSubstr("ours-folder/ours-game"));
    EXPECT_THAT(hidden, Not(HasSubstr("zqx")));
    EXPECT_EQ(sandbox.report("hidden.data"), sandbox.report("--anonymise in"));
}

TEST_F(PlantedNames, AreWhatOptionsTake) {
    for (const std::string list : {"zqx-container,zqx-tab-1", "vm:zqxguest,process:zqx-script-1"}) {
        const std::string arguments = "--passive " + list + " in";
        expect_same_figures(sandbox.report(arguments), sandbox.report("--anonymise " + arguments));
        EXPECT_THAT(output_of("report --anonymise " + arguments), Not(HasSubstr("zqx")));
    }
    // With a workload in the file, --active keeps no other name.
    EXPECT_THAT(output_of("report --anonymise --active zqx-container in"), Not(HasSubstr("zqx")));
    EXPECT_EQ(
        sandbox.run("ringside report --anonymise --fail-if 'zqx-container.cpu_ms>1' in").status, 3);
}

TEST_F(PlantedNames, WithNoWorkloadAllGoButThoseOfActiveDomains) {
    sandbox.write("in", PlantedRecording{false}.bytes(false));
    const std::string command = "export --anonymise --format recording -o - in";
    EXPECT_THAT(output_of(command), Not(HasSubstr("ours")));
    const std::string kept = output_of(command + " --active ours-game");
    EXPECT_THAT(kept, HasSubstr("ours_fn"));
    EXPECT_THAT(kept, HasSubstr("ours-thread"));
    EXPECT_THAT(kept, Not(HasSubstr("zqx")));
}

TEST(Logins, GoFromEveryFormOfPathAndStayInsideOtherWords) {
    Logins logins;
    logins.learn_from(R"(/var/home/ann/a home/bo C:\users\cleo\x)");
    EXPECT_EQ(logins.remove_from("../home/ann/planner/ann_1.log"),
              "../home/login-1/planner/login-1_1.log");
    EXPECT_EQ(logins.remove_from("home/bo/bo"), "home/login-2/bo");
    EXPECT_EQ(logins.remove_from("--user=cleo"), "--user=login-3");
}

TEST_F(PlantedNames, OfTheUserComeFromTheEnvironmentToo) {
    const std::string report = sandbox
                                   .run(
                                       "USER=ours-thread HOME=/disk/ours.pak ringside export "
                                       "--anonymise --format recording -o - in")
                                   .out;
    EXPECT_THAT(report, HasSubstr("ours-game"));
    EXPECT_THAT(report, Not(HasSubstr("ours-thread")));
    EXPECT_THAT(report, Not(HasSubstr("ours.pak")));
}

}  // namespace
}  // namespace ringside
