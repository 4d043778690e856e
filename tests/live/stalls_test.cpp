// When one side stalls, the other goes on: ringside beside its readers and clients, and the
// workload beside ringside.
#include <arpa/inet.h>
#include <gmock/gmock.h>
#include <poll.h>
#include <sys/socket.h>

#include <csignal>

#include "base/system/files.h"
#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"
#include "tests/support/scrape.h"

namespace ringside {
namespace {

using testing::HasSubstr;

class Stalls : public testing::Test {
protected:
    // It must end by itself. One that does not is killed, so that the test can end.
    static int status_once_ended(Job& job) {
        const auto is_zombie = [&] {
            return read_line(fmt::format("/proc/{}/stat", job.pid())).contains(") Z ");
        };
        if (!eventually(is_zombie, 15s)) {
            job.send(SIGKILL);
        }
        return job.wait().status;
    }

    // Returns the port.
    std::string wait_for_server() {
        EXPECT_TRUE(eventually([&] { return sandbox.read("said").contains("/metrics"); }));
        return std::string{
            trim(sandbox.run(R"(sed -n 's|.*127.0.0.1:\([0-9]*\)/.*|\1|p' said)").out)};
    }

    Outcome scrape(const std::string& port) {
        return sandbox.run(
            fmt::format("curl -sf --max-time 10 --noproxy '*' http://127.0.0.1:{}/metrics", port));
    }

    Sandbox sandbox;
};

TEST_F(Stalls, AReaderOfIntervalsHoldsUpNeitherCtlNorASignal) {
    sandbox.run("mkfifo pipe");
    const Job reader = sandbox.start("exec sleep 600 < pipe");
    Job job = sandbox.start_ringside("report --interval 10ms --format csv > pipe 2>&1");
    EXPECT_EQ(sandbox.run("sleep 2").status, 0);
    job.send(SIGUSR2);  // It has a message for the same pipe.
    EXPECT_EQ(sandbox.run("sleep 1; timeout 10 ringside ctl status").status, 0);
    job.send(SIGTERM);
    EXPECT_EQ(status_once_ended(job), 1);
}

TEST_F(Stalls, NorDoesItWhenTheInputIsAStream) {
    sandbox.run("mkfifo input pipe");
    const Job reader = sandbox.start("exec sleep 600 < pipe");
    const Job recorder = sandbox.start("exec ringside record -o - > input");
    Job job = sandbox.start_ringside("report --interval 10ms --format csv - < input > pipe");
    EXPECT_EQ(
        sandbox.run(fmt::format("sleep 3; timeout 10 ringside ctl --instance {} status", job.pid()))
            .status,
        0);
    job.send(SIGTERM);
    EXPECT_EQ(status_once_ended(job), 1);
}

TEST_F(Stalls, NorDoesTheReaderOfARecording) {
    sandbox.run("mkfifo pipe");
    const Job reader = sandbox.start("exec sleep 600 < pipe");
    Job job = sandbox.start_ringside("record -o - > pipe");
    sandbox.run("head -c 65536 /dev/zero | timeout 1 cat > pipe");
    job.send(SIGTERM);
    EXPECT_EQ(status_once_ended(job), 1);
}

TEST_F(Stalls, AFifoInTheConfigurationsPlaceIsRefusedAndHoldsNothingUp) {
    Job job = sandbox.start_ringside("report --channels sched 2> said");
    sandbox.run("mkdir -p .config/ringside; mkfifo .config/ringside/ringside.conf; sleep 1.5");
    EXPECT_EQ(sandbox.run("timeout 10 ringside ctl status").status, 0);
    job.send(SIGTERM);
    EXPECT_EQ(status_once_ended(job), 0);
    EXPECT_THAT(sandbox.read("said"), HasSubstr("FIFO"));
    EXPECT_THAT(sandbox.run("timeout 10 ringside report -- true").err, HasSubstr("FIFO"));
    EXPECT_EQ(sandbox.run("ringside report -c <(echo 'channels = sched') -- true").status, 0);
}

TEST_F(Stalls, IdleAndDrippingClientsDoNotDelayAScrape) {
    const Job job = sandbox.start_ringside("serve --channels sched --listen 0 2> said");
    const std::string port = wait_for_server();
    const sockaddr_in address{
        AF_INET, htons(parse_number<std::uint16_t>(port).value()), {htonl(INADDR_LOOPBACK)}, {}};
    std::vector<UniqueFd> clients;
    for (int count = 0; count < 100; ++count) {
        clients.emplace_back(socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
        std::ignore = connect(clients.back().get(), reinterpret_cast<const sockaddr*>(&address),
                              sizeof address);
        const std::string_view start = count % 2 == 0 ? "" : "GET /metrics HTTP/1.1\r\nHost: ";
        send(clients.back().get(), start.data(), start.size(), MSG_NOSIGNAL);
    }
    EXPECT_THAT(scrape(port).out, HasSubstr("ringside_records_total"));
    pollfd first{clients.front().get(), POLLIN, 0};
    EXPECT_EQ(poll(&first, 1, 0), 0) << "the scrape had to wait until others were turned out";
}

TEST_F(Stalls, TheMetricsShowASourceThatIsInAGap) {
    NEEDS_TRACING();
    const Job job = sandbox.start_ringside("serve --listen 0 2> said");
    const std::string port = wait_for_server();
    sandbox.run("ringside ctl pause sched; sleep 0.5");
    Scrape during = parse_scrape(scrape(port).out);
    EXPECT_EQ(during[R"(source_in_gap{source="sched"})"], 1);
    EXPECT_EQ(during[R"(source_up{source="sched"})"], 0);
    EXPECT_EQ(during[R"(source_up{source="irq"})"], 1);
    sandbox.run("ringside ctl resume sched; sleep 0.1");
    Scrape after = parse_scrape(scrape(port).out);
    EXPECT_EQ(after[R"(source_up{source="sched"})"], 1);
    EXPECT_GE(after[R"(source_gap_seconds_total{source="sched"})"], 0.5);
}

TEST_F(Stalls, TwoHundredCallsOfCtlAtOnceAreAllServedOnce) {
    Job job = sandbox.start_ringside("report --channels sched --format json");
    job.send(SIGSTOP);  // So they really are all there at once.
    Job calls = sandbox.start(
        "for call in $(seq 200); do ringside ctl mark $call || echo failed & done\n"
        "for call in $(seq 40); do ringside ctl dump $call.data > /dev/null || echo failed & done\n"
        "touch started; wait");
    ASSERT_TRUE(eventually([&] { return sandbox.has("started"); }));
    sandbox.run("sleep 1");
    job.send(SIGCONT);
    EXPECT_EQ(calls.wait().out, "");
    sandbox.run("ringside ctl quit");
    EXPECT_EQ(job.wait().json()["marks"].size(), 200U);
    EXPECT_EQ(sandbox.run("ls *.data | wc -l").out, "40\n");
}

TEST_F(Stalls, AStoppedRingsideDoesNotBlockAWriterToItsFifo) {
    Job job =
        sandbox.start_ringside("report --channels sched,frames --format json --frame-fifo steps");
    job.send(SIGSTOP);
    EXPECT_EQ(sandbox.run("timeout 20 seq 1000000 > steps").status, 0);
    job.send(SIGCONT);
    sandbox.run("ringside ctl quit");
    const Json report = job.wait().json();
    std::int64_t lines = report["health"]["lost"];
    for (const Json& stream : report["frames"]) {
        lines += stream["count"].get<std::int64_t>();
    }
    EXPECT_EQ(lines, 1'000'000);
    EXPECT_EQ(find_by(report["health"]["gaps"], "channel", "frames")["reason"], "lost");
}

TEST_F(Stalls, AnEndedWorkloadsLibrariesKeepNoMountBusy) {
    NEEDS_TRACING();
    sandbox.write("script", R"(set -e
        mkdir disk; mount -t tmpfs none disk
        cp $(ldd $(which test-swapper) | awk '/libEGL/ { print $3 }') disk
        LD_LIBRARY_PATH=$PWD/disk ringside report --frames uprobe --format json -- test-swapper swap 20 1ms
        umount disk
        mount -t tmpfs none disk
        cp $(ldd $(which test-swapper) | awk '/libEGL/ { print $3 }') disk
        LD_LIBRARY_PATH=$PWD/disk test-swapper swap 1 1ms touch drawing sleep 600s & game=$!
        until [ -e drawing ]; do sleep 0.1; done
        ringside report --channels frames > /dev/null --pid $game & watcher=$!
        until ringside ctl status &> /dev/null; do sleep 0.1; done
        kill -STOP $watcher; kill $game; wait $game || true
        umount disk || status=$?
        kill -CONT $watcher; exit ${status:-0})");
    const Outcome outcome = sandbox.run("unshare --mount bash script");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    EXPECT_EQ(outcome.json()["frames"].at(0)["count"], 20);
}

}  // namespace
}  // namespace ringside
