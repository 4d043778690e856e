// What the broker refuses. The lab shows what it grants.
#include "broker/broker.h"

#include <gmock/gmock.h>

#include "base/system/own_rights.h"
#include "base/system/plain_elf.h"
#include "broker/event_policy.h"
#include "capture/decoders.h"
#include "perf/records/event_catalogue.h"
#include "perf/records/pmu.h"
#include "sources/presents/uprobes.h"
#include "sources/steps/step_sites.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {
namespace {

class Refusals : public testing::Test {
protected:
    static constexpr Pid kClient{77};

    bool refuses(const BrokerRequest& request, Pid sender = kClient, UniqueFd fd = {}) {
        Parcel parcel{{}, std::move(fd), sender};
        append(parcel.bytes, request);
        const auto answer = broker.answer(parcel);
        return !answer && answer.error().code == EPERM &&
               !answer.error().message.starts_with("perf_event_open");
    }

    bool refuses_event(const std::function<void(perf_event_attr&)>& change) {
        BrokerRequest request{BrokerRequest::Kind::open_event, Tid{getpid()}, kNoCpu,
                              describe_clock_samples(1ms, true).attributes};
        change(request.attributes);
        return refuses(request);
    }

    Broker broker{kClient};
};

// The broker's list is written by itself, so that no other change can widen it.
TEST(BrokersList, AllowsEveryChannelsTracepoints) {
    std::vector<GpuDevice> gpus(1);
    gpus[0].jobs = JobSource::fences;
    int count = 0;
    for (const ChannelKind channel : kEvery<ChannelKind>) {
        for (const TracepointGroup& group : tracepoints_of(channel, gpus)) {
            for (const auto& [system, name] : group) {
                EXPECT_TRUE(EventPolicy::check_tracepoint(system, name)) << system << ":" << name;
                ++count;
            }
        }
    }
    EXPECT_GT(count, 30);
}

TEST_F(Refusals, OfAnyoneButItsClientAndOfWhatIsNoRequest) {
    const BrokerRequest symbols{.kind = BrokerRequest::Kind::open_guarded};
    EXPECT_FALSE(refuses(symbols));
    EXPECT_TRUE(refuses(symbols, Pid{78}));
    EXPECT_TRUE(refuses({std::bit_cast<BrokerRequest::Kind>(std::uint8_t{99})}));
    EXPECT_FALSE(broker.answer({ByteBuffer(7), {}, kClient}));
}

TEST_F(Refusals, OfEventsThatDoMoreThanWatch) {
    EXPECT_FALSE(refuses_event([](perf_event_attr& /*event*/) {}));
    EXPECT_TRUE(
        refuses_event([](perf_event_attr& event) { event.sample_type |= PERF_SAMPLE_REGS_USER; }));
    EXPECT_TRUE(refuses_event([](perf_event_attr& event) { event.sample_regs_intr = 1; }));
    EXPECT_TRUE(refuses_event([](perf_event_attr& event) { event.sigtrap = 1; }));
    EXPECT_TRUE(refuses_event([](perf_event_attr& event) { event.type = PERF_TYPE_BREAKPOINT; }));
    EXPECT_TRUE(refuses_event([](perf_event_attr& event) { event.type = PERF_TYPE_TRACEPOINT; }));
}

TEST(BrokersList, AllowsProfilesOnHardwareButNoRawData) {
    const auto allows = [](std::optional<std::uint64_t> period, std::uint64_t more_fields = 0) {
        perf_event_attr event = describe_counter_samples("cycles", {}, period, 499).attributes;
        event.sample_type |= more_fields;
        return EventPolicy{}.check_event(event).has_value();
    };
    EXPECT_TRUE(allows(100'000));
    EXPECT_TRUE(allows(std::nullopt, PERF_SAMPLE_CALLCHAIN));
    EXPECT_FALSE(allows(1));
    EXPECT_FALSE(allows(100'000, PERF_SAMPLE_RAW));
    EXPECT_FALSE(allows(100'000, PERF_SAMPLE_ADDR));
}

TEST(BrokersStacks, AreCopiedOnlyFromTheClientsOwnProcesses) {
    NEEDS_TRACING();
    Sandbox sandbox;
    const auto sleeper = [&](const std::string& rights) {
        Job job = sandbox.start(fmt::format("exec setpriv --clear-groups {} sleep 60", rights));
        EXPECT_TRUE(eventually(
            [&] { return read_line(fmt::format("/proc/{}/comm", job.pid())) == "sleep"; }));
        return job;
    };
    const std::string user = "--reuid 59001 --regid 59001";
    const Job client = sleeper(user);
    Broker broker{Pid{client.pid()}};
    const auto grants = [&](int thread) {
        Parcel parcel{{}, {}, Pid{client.pid()}};
        append(parcel.bytes, BrokerRequest{BrokerRequest::Kind::open_event, Tid{thread}, CpuId{0},
                                           describe_stack_copies(1ms, 1, 4096).attributes});
        return broker.answer(parcel).has_value();
    };
    EXPECT_TRUE(grants(sleeper(user).pid()));
    EXPECT_FALSE(grants(sleeper("--reuid 59002 --regid 59001").pid()));
    EXPECT_FALSE(grants(sleeper("--reuid 59001 --regid 59002").pid()));
    EXPECT_FALSE(grants(sleeper(user + " --inh-caps +chown --ambient-caps +chown").pid()));
    EXPECT_FALSE(grants(getpid()));
    EXPECT_FALSE(grants(-1)) << "every thread of a CPU";
    EXPECT_FALSE(grants(0)) << "the broker itself";
}

class BrokersSteps : public testing::Test {
protected:
    static constexpr uid_t kUser = 59001;

    void SetUp() override {
        NEEDS_TRACING();
        SKIP_UNLESS(Pmu::find("", "uprobe"), "needs uprobes");
        sandbox.run(fmt::format("cp {}/test-steps program", build_folder()));
    }

    StepSite site_of(const std::string& step) {
        const auto files = files_called(sandbox.path("program"), {}, kNoPid);
        return locate_step(StepRequest::parse(step).value(), files).value().sites.front();
    }

    static perf_event_attr probe_at(std::uint64_t offset, std::uint64_t config = 0) {
        return describe_step_probe("", Pmu::find("", "uprobe").value().type(), config, "", offset)
            .attributes;
    }

    UniqueFd program() { return open_regular_file(sandbox.path("program")).value(); }

    bool allows(const perf_event_attr& probe) {
        return EventPolicy::check_step_probe(probe, program().get(), kUser).has_value();
    }

    Job sleeper(uid_t user) {
        Job job = sandbox.start(
            fmt::format("exec setpriv --clear-groups --reuid {0} --regid {0} sleep 60", user));
        EXPECT_TRUE(eventually(
            [&] { return read_line(fmt::format("/proc/{}/comm", job.pid())) == "sleep"; }));
        return job;
    }

    Sandbox sandbox;
};

TEST_F(BrokersSteps, AreProbedOnlyOnTheClientsOwnThreads) {
    const Job client = sleeper(kUser);
    Broker broker{Pid{client.pid()}};
    const perf_event_attr probe = probe_at(site_of("handle_request").offset, 1);
    const auto grants = [&](int thread) {
        Parcel parcel{{}, program(), Pid{client.pid()}};
        append(parcel.bytes,
               BrokerRequest{BrokerRequest::Kind::open_probe, Tid{thread}, CpuId{0}, probe});
        return broker.answer(parcel).has_value();
    };
    EXPECT_TRUE(grants(sleeper(kUser).pid()));
    EXPECT_FALSE(grants(sleeper(kUser + 1).pid()));
    EXPECT_FALSE(grants(getpid()));
    EXPECT_FALSE(grants(-1)) << "every thread of a CPU";
    EXPECT_FALSE(grants(0)) << "the broker itself";
}

TEST_F(BrokersSteps, AreProbedInOthersFilesOnlyWhereThoseSaySo) {
    const std::uint64_t function = site_of("handle_request").offset;
    const StepSite usdt = site_of("usdt:shop:query__start,query__done");
    EXPECT_TRUE(allows(probe_at(function, 1)));
    EXPECT_TRUE(allows(probe_at(usdt.offset, usdt.semaphore << 32U)));
    EXPECT_FALSE(allows(probe_at(function + 1)));
    EXPECT_FALSE(allows(probe_at(function, usdt.semaphore << 32U)));
    EXPECT_FALSE(allows(probe_at(usdt.offset, (usdt.semaphore + 2) << 32U)));
    EXPECT_FALSE(allows(probe_at(usdt.offset, 1)));
    EXPECT_FALSE(allows(probe_at(site_of("_start").offset, 1)));
    perf_event_attr copying = probe_at(function);
    copying.sample_type |= PERF_SAMPLE_STACK_USER;
    EXPECT_FALSE(allows(copying));

    sandbox.run(fmt::format("chown {} program", kUser));
    EXPECT_TRUE(allows(probe_at(function + 1)));
    sandbox.run("chmod u+s program");
    EXPECT_FALSE(allows(probe_at(function)));
}

TEST_F(Refusals, OfPathsInDisguise) {
    for (const auto& [system, name] : {std::pair{"syscalls", "sys_enter_read"},
                                       {"sched", "../syscalls/sys_enter_read"},
                                       {"..", "trace"}}) {
        BrokerRequest request{BrokerRequest::Kind::read_format};
        std::string_view{system}.copy(request.system.data(), request.system.size());
        std::string_view{name}.copy(request.name.data(), request.name.size());
        EXPECT_TRUE(refuses(request)) << system << name;
    }
    EXPECT_TRUE(refuses(
        {.kind = BrokerRequest::Kind::open_guarded,
         .file = {.kind = GuardedFile::Kind::docker_container, .container = {'.', '.', '/'}}}));
    EXPECT_TRUE(refuses({.kind = BrokerRequest::Kind::open_guarded,
                         .file = {GuardedFile::Kind::drm_fdinfo, Pid{getpid()}, 1}}));
}

TEST_F(Refusals, OfAProbeInsideAFunction) {
    const auto probes = describe_present_probes({});
    SKIP_UNLESS(!probes.empty(), "needs uprobes, and libGLX or libEGL");
    const auto open = [&] { return open_regular_file(probes.front().probed_file).value(); };
    BrokerRequest request{BrokerRequest::Kind::open_probe, kNoTid, CpuId{0},
                          probes.front().attributes};
    EXPECT_EQ(function_at(open().get(), request.attributes.config2, SymbolScope::exported),
              probes.front().name);
    EXPECT_TRUE(EventPolicy::check_probe(request.attributes, open().get()));
    ++request.attributes.config2;
    EXPECT_TRUE(refuses(request, kClient, open()));
}

TEST_F(Refusals, APriorityForAThreadThatIsNotTheClients) {
    EXPECT_TRUE(refuses({BrokerRequest::Kind::raise_priority, Tid{getpid()}}));
    EXPECT_TRUE(refuses({BrokerRequest::Kind::raise_priority, Tid{0}}));
}

}  // namespace
}  // namespace ringside
