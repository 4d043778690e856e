// The names in a profile, against those that perf and nm give.
#include <gmock/gmock.h>

#include <csignal>
#include <filesystem>

#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

using testing::Contains;
using testing::IsSupersetOf;

// The functions with a fifth of a domain's samples or more, the hottest first.
std::vector<std::string> hot_functions_of(const Json& domain) {
    std::int64_t all = 0;
    for (const Json& function : domain.at("functions")) {
        all += function.at("samples").get<std::int64_t>();
    }
    std::vector<std::string> names;
    for (const Json& function : domain.at("functions")) {
        if (function.at("samples").get<std::int64_t>() * 5 >= all) {
            names.push_back(function.at("name"));
        }
    }
    return names;
}

class Names : public testing::Test {
protected:
    void SetUp() override {
        NEEDS_TRACING();
        shell("cp $(which test-names) game");
    }

    // It must succeed. perf's cache and debuginfod's are in the sandbox.
    std::string shell(const std::string& line) {
        const Outcome outcome =
            sandbox.run("set -e; export HOME=$PWD XDG_CACHE_HOME=$PWD\n" + line);
        EXPECT_EQ(outcome.status, 0) << line << "\n" << outcome.err;
        for (const std::string_view said : split(outcome.err, '\n')) {
            if (said.starts_with("/tmp/perf-")) {
                perf_maps_.emplace_back(said);
            }
        }
        return std::string{trim(outcome.out)};
    }

    void TearDown() override {
        for (const std::string& path : perf_maps_) {
            std::filesystem::remove(path);
        }
    }

    void perf_record(const std::string& arguments) {
        shell(isolated("perf record -q -e cpu-clock -F 999 " + arguments));
    }

    std::string hottest_for_perf() {
        return shell(isolated("perf report -q --stdio --sort symbol > by-perf") +
                     "\nawk 'NR == 1 { print $3 }' by-perf");
    }

    Json report(const std::string& arguments) {
        return Json::parse(shell(before + " ringside report --format json " + arguments));
    }

    std::vector<std::string> hot_functions(const std::string& arguments) {
        const Json domains = report(arguments)["domains"];
        return hot_functions_of(arguments.contains(".data") ? find_by(domains, "name", "game")
                                                            : find_by(domains, "kind", "workload"));
    }

    std::string hottest(const std::string& arguments) { return hot_functions(arguments).at(0); }

    // It goes on once ringside runs.
    Json report_on_paused(const std::string& line, const std::string& arguments = "") {
        Job subject = sandbox.start(line);
        EXPECT_TRUE(eventually([this] { return sandbox.has("go.waiting"); }));
        Job job = sandbox.start_ringside("report --format json " +
                                         fmt::format(fmt::runtime(arguments), subject.pid()));
        sandbox.write("go", "");
        subject.wait();
        job.send(SIGINT);
        return job.wait().json();
    }

    std::string address_of(const std::string& symbol, const std::string& nm = "nm game") {
        return shell(fmt::format(R"({} | sed -n 's/^0*\(.*\) . _\?{}$/0x\1/p')", nm, symbol));
    }

    void split_off_symbols() { shell("objcopy --only-keep-debug game game.dbg; strip game"); }

    // The same code, with another name and another build id.
    void rebuild_in_place() {
        shell(R"sh(objcopy --dump-section .note.gnu.build-id=note game unused
                 printf 'new!' | dd of=note bs=1 seek=20 conv=notrunc status=none
                 objcopy --update-section .note.gnu.build-id=note --redefine-sym planted_spin=impostor game other
                 cat other > game)sh");
    }

    Sandbox sandbox;
    std::string before;  // What comes before `ringside` in its line.

private:
    std::vector<std::string> perf_maps_;
};

TEST_F(Names, PerfsFilesFindACopyOfTheProgramByItsBuildId) {
    for (const char* option : {"", "--buildid-mmap"}) {
        perf_record(fmt::format("--no-buildid-cache {} ./game spin 200", option));
        shell("cp game copy; mv copy game");
        EXPECT_EQ(hottest("perf.data"), "planted_spin") << option;
    }
}

TEST_F(Names, ARebuiltProgramWithTheSameInodeGivesNoNames) {
    perf_record("--no-buildid-cache ./game spin 200");
    rebuild_in_place();
    EXPECT_EQ(hottest("perf.data"), "[game]");
}

TEST_F(Names, PerfsCacheStandsInForAProgramThatIsGone) {
    perf_record("./game spin 200");
    shell("rm game");
    EXPECT_EQ(hottest("perf.data"), "planted_spin");
}

TEST_F(Names, AStrippedFunctionGoesByItsAddress) {
    const std::string address = address_of("planted_spin");
    shell("strip game");
    EXPECT_EQ(hottest("-- ./game spin 200"), "game+" + address);
}

TEST_F(Names, ADebugLinkIsFollowedOnlyToTheRightFile) {
    const std::string address = address_of("planted_spin");
    shell("cp game whole; objcopy --remove-section .note.gnu.build-id game");
    split_off_symbols();
    shell("objcopy --add-gnu-debuglink game.dbg game; mkdir .debug; mv game.dbg .debug");
    EXPECT_EQ(hottest("-- ./game spin 200"), "planted_spin");
    shell("objcopy --redefine-sym planted_spin=impostor .debug/game.dbg");
    EXPECT_EQ(hottest("-- ./game spin 200"), "game+" + address);

    shell("cp whole game");
    split_off_symbols();
    shell("objcopy --add-gnu-debuglink game.dbg game; echo 'another checksum' >> game.dbg");
    EXPECT_EQ(hottest("-- ./game spin 200"), "planted_spin");
}

TEST_F(Names, MiniDebugInfoIsRead) {
    split_off_symbols();
    shell(
        "strip -K planted_spin game.dbg; xz game.dbg; objcopy --add-section "
        ".gnu_debugdata=game.dbg.xz game; rm game.dbg.xz");
    EXPECT_EQ(hottest("-- ./game spin 200"), "planted_spin");
}

class Servers : public Names {
protected:
    // It listens on loopback, and then does what `python` says.
    Job serve(const std::string& python) {
        Job server = sandbox.start(
            "exec python3 -c \"import http.server as h, os, time\n"
            "s = h.HTTPServer(('127.0.0.1', 0), h.SimpleHTTPRequestHandler)\n"
            "open('new', 'w').write(str(s.server_port)); os.rename('new', 'port')\n" +
            python + "\" 2> requests");
        EXPECT_TRUE(eventually([this] { return sandbox.has("port"); }));
        before = "no_proxy=127.0.0.1 DEBUGINFOD_URLS=http://127.0.0.1:" + sandbox.read("port");
        return server;
    }

    void publish() {
        shell(R"sh(folder=buildid/$(readelf -n game | sed -n 's/.*Build ID: //p'); mkdir -p $folder
                 mv game.dbg $folder/debuginfo; cp game $folder/executable)sh");
    }
};

TEST_F(Servers, DebuginfodIsAskedOnlyWhereTheUserHasSetIt) {
    const std::string address = address_of("planted_spin");
    split_off_symbols();
    publish();
    const Job server = serve("s.serve_forever()");
    const std::string with_server = std::exchange(before, "");
    EXPECT_EQ(hottest("-- ./game spin 200"), "game+" + address);
    EXPECT_EQ(sandbox.read("requests"), "");
    before = with_server;
    EXPECT_EQ(hottest("-- ./game spin 600"), "planted_spin");
}

TEST_F(Servers, DebuginfodSuppliesAProgramThatIsNotHere) {
    split_off_symbols();
    publish();
    perf_record("--no-buildid-cache ./game spin 200");
    shell("rm game");
    const Job server = serve("s.serve_forever()");
    EXPECT_EQ(hottest("perf.data"), "planted_spin");
}

TEST_F(Servers, ASilentServerDelaysTheExitOnlyALittle) {
    const std::string address = address_of("planted_spin");
    split_off_symbols();
    const Job server = serve("time.sleep(600)");
    const Timestamp start = monotonic_now();
    EXPECT_EQ(hottest("-- ./game spin 400"), "game+" + address);
    EXPECT_LT(monotonic_now() - start, 15s);  // The library alone would wait 90 s.
}

TEST_F(Names, RustIsDemangledWithoutItsHash) {
    EXPECT_THAT(hot_functions("-- ./game rust 200"),
                IsSupersetOf({"arena::Actor::tick<T>", "arena::render::draw_quad"}));
}

TEST_F(Names, OfSeveralNamesPerfsIsChosen) {
    perf_record("./game alias 200");
    EXPECT_EQ(hottest("perf.data"), hottest_for_perf());
}

TEST_F(Names, TheVdsoIsNamedLiveAndInPerfsFiles) {
    const auto is_clock = testing::MatchesRegex("__(vdso|kernel)_clock_gettime");
    EXPECT_THAT(hot_functions("-- ./game clock 300"), Contains(is_clock));
    for (const char* options : {"--no-buildid-cache", "--buildid-mmap", "-o - > perf.data"}) {
        perf_record(fmt::format("{} ./game clock 300", options));
        EXPECT_THAT(hot_functions("perf.data"), Contains(is_clock)) << options;
    }
}

TEST_F(Names, TheKernelIsNamedInPerfsFilesOfThisBoot) {
    for (const char* options : {"--no-buildid-cache", "--buildid-mmap", "-o - > perf.data"}) {
        perf_record(fmt::format("{} ./game kernel 300", options));
        EXPECT_EQ(hottest("perf.data"), hottest_for_perf()) << options;
    }
}

TEST_F(Names, TheKernelOfAnotherBootOrBuildIsNot) {
    perf_record("--no-buildid-cache ./game kernel 200");
    shell(
        R"sh(python3 - $(perf buildid-list -i perf.data | awk '/kernel.kallsyms/ { print $1 }') <<'END'
import sys
data = bytearray(open('perf.data', 'rb').read())
open('build.data', 'wb').write(data.replace(bytes.fromhex(sys.argv[1]), bytes(range(20))))
data[data.index(b'[kernel.kallsyms]_') - 5] ^= 2  # In the symbol's address, which comes just before.
open('boot.data', 'wb').write(data)
END)sh");
    EXPECT_EQ(hottest("build.data"), "[kernel]");
    EXPECT_EQ(hottest("boot.data"), "[kernel]");
}

TEST_F(Names, PerfsFilesUsePerfMaps) {
    perf_record("./game jit 200");
    EXPECT_EQ(hottest("perf.data"), hottest_for_perf());
    EXPECT_EQ(hottest("perf.data"), "script::alone");
}

TEST_F(Names, AForkedChildHasAPerfMapOfItsOwn) {
    EXPECT_THAT(hot_functions("-- ./game jit-fork 300"),
                IsSupersetOf({"script::parent", "script::child"}));
}

TEST_F(Names, APerfMapOutlivesItsContainer) {
    const std::string line =
        "-- unshare --mount sh -c 'exec 3< game; mount -t tmpfs none /tmp; exec /proc/self/fd/3 "
        "jit 1500' 2> /dev/null";
    EXPECT_EQ(hottest(line), "script::alone");
}

TEST_F(Names, TheMainThreadNeedNotLive) {
    const Json found = report_on_paused("exec ./game leave pause go spin 400", "--pid {}");
    EXPECT_EQ(hot_functions_of(find_by(found["domains"], "kind", "workload")).at(0),
              "planted_spin");
}

TEST_F(Names, AProcessThatWasThereFirstMayEndAtOnce) {
    const Json found = report_on_paused("exec ./game pause go spin 60", "--pid {}");
    EXPECT_EQ(hot_functions_of(find_by(found["domains"], "kind", "workload")).at(0),
              "planted_spin");
}

class Renaming : public Names {
protected:
    static void expect_two_domains(const Json& report) {
        for (const char* name : {"process:game", "process:editor"}) {
            EXPECT_GT(find_by(report["domains"], "id", name)["cpu_ns"], 150e6)
                << name << report["health"];
        }
    }

    const std::string both =
        "cp game editor; for p in game editor; do ./$p title MainThread pause go spin 200 & done; "
        "wait";
};

TEST_F(Renaming, ProgramsThatWereThereFirstStayApart) {
    expect_two_domains(report_on_paused(both));
}

TEST_F(Renaming, ProgramsThatStartLaterStayApartAndAnswerToTheirTitle) {
    sandbox.write("go", "");
    Job job = sandbox.start_ringside("report --format json --active MainThread");
    shell(both);
    job.send(SIGINT);
    expect_two_domains(job.wait().json());
}

TEST_F(Renaming, ProgramsStayApartInPerfsFiles) {
    const auto expect_both = [this] {
        const Json domains = report("perf.data")["domains"];
        for (const char* name : {"game", "editor"}) {
            EXPECT_THAT(hot_functions_of(find_by(domains, "name", name)), Contains("planted_spin"));
        }
    };
    const Job first = sandbox.start(both);
    ASSERT_TRUE(eventually([&] {
        return sandbox.run(fmt::format("pgrep -cx -g {} MainThread", first.pid())).out == "2\n";
    }));
    perf_record("-a sh -c 'touch go; sleep 1'");
    expect_both();
    perf_record(fmt::format("sh -c '{}'", both));
    expect_both();
}

// The parameter is the prefix of MinGW's tools.
class Windows : public Names, public testing::WithParamInterface<std::string> {
protected:
    void SetUp() override {
        Names::SetUp();
        if (shell("uname -m") != "x86_64") {
            GTEST_SKIP() << "the code is for x86";
        }
        shell(fmt::format(
            "{0}as {1} $SOURCE/tests/support/windows_subject.s -o engine.o; "
            "{0}ld --shared -e 0 --image-base {2:#x} engine.o -o whole.dll; cp whole.dll "
            "engine.dll",
            GetParam(), GetParam().starts_with("x86_64") ? "--defsym WIDE=1" : "", kBase));
    }

    std::string address(const std::string& function) {
        return address_of(function, GetParam() + "nm whole.dll");
    }

    std::string line_for(const std::string& function, const std::string& wine,
                         int milliseconds = 200) {
        return fmt::format("./game {} {} engine.dll {}", wine, milliseconds,
                           parse_integer(address(function)).value_or(0) - kBase);
    }

    static constexpr std::uint64_t kBase = 0x10000000;
};

TEST_P(Windows, SymbolsNameACopiedSection) {
    EXPECT_EQ(hottest("-- " + line_for("inner_physics_step", "wine8")), "inner_physics_step");
    EXPECT_EQ(hottest("-- " + line_for("inner_leaf", "wine9", 1000)), "inner_leaf");
    perf_record(line_for("inner_physics_step", "wine8"));
    EXPECT_EQ(hottest("perf.data"), "inner_physics_step");
}

TEST_P(Windows, AStrippedFileHasItsExportsAndItsUnwindTable) {
    shell(GetParam() + "strip engine.dll");
    EXPECT_EQ(hottest("-- " + line_for("exported_update", "wine8")), "exported_update");
    EXPECT_EQ(hottest("-- " + line_for("exported_leaf", "wine8")), "exported_leaf");
    EXPECT_EQ(hottest("-- " + line_for("inner_physics_step", "wine8")),
              "engine.dll+" + address("inner_physics_step"));
    EXPECT_EQ(hottest("-- " + line_for("inner_leaf", "wine8")), "[engine.dll]");
}

INSTANTIATE_TEST_SUITE_P(Names, Windows,
                         testing::Values("x86_64-w64-mingw32-", "i686-w64-mingw32-"));

}  // namespace
}  // namespace ringside
