// A story that outlasts the model's tables: containers, programs and windows come and go without
// end. It keeps its own books of what they did.
#pragma once

#include <gmock/gmock.h>

#include "query/summary/snapshot.h"
#include "report/metrics/prometheus.h"
#include "tests/support/scrape.h"
#include "tests/support/story.h"

namespace ringside {

inline const DomainSummary& domain_called(const Summary& summary, const std::string& name) {
    const auto found = std::ranges::find(summary.domains, name, &DomainSummary::name);
    if (found == summary.domains.end()) {
        throw std::runtime_error{"the summary has no domain called " + name};
    }
    return *found;
}

// What a summary says of the whole machine. Those of consecutive intervals add up.
struct Books {
    Duration run{};
    Duration database_delayed{};
    Duration on_gpu{};
    std::int64_t samples = 0;
    std::int64_t presents = 0;

    void add(const Summary& summary) {
        for (const DomainSummary& domain : summary.domains) {
            run += domain.time.run.value();
            for (const HotFunction& function :
                 domain.functions().value_or(std::vector<HotFunction>{})) {
                samples += function.samples;
            }
            for (const Delay& delay : domain.delayed_by.value()) {
                database_delayed += domain.name == "database" ? delay.wait : 0ns;
            }
        }
        for (const EngineSummary& engine : summary.engines) {
            for (const ClientSummary& client : engine.clients) {
                on_gpu += client.work.busy.value();
            }
        }
        presents += summary.folded_frames.presents;
        for (const StreamSummary& stream : summary.frames) {
            presents += stream.count;
        }
    }
};

// One CPU, with a database that is there all along, and a shell that starts all the rest.
class ChurnStory : public Story {
protected:
    static constexpr int kDatabase = 5;
    static constexpr int kShell = 6;

    ChurnStory() : Story(TimelineOptions{.history = kPresentHistory}) {
        introduce(kDatabase, "database");
        introduce(kShell, "shell");
        switch_to(0);
    }

    void pass(Duration time) {
        now += time;
        timeline.advance(now);
    }

    void switch_to(int id, Departure departure = Departure::asleep) {
        tell(Switch{now, CpuId{0}, task(running), departure, Tid{id}});
        running = id;
    }

    void run_for(Duration time) {
        truth.run += time;
        pass(time);
    }

    // Its pid is one that others have had before.
    int start(const std::string& name) {
        const int id = 100 + static_cast<int>(started++ % 60'000);
        tell(Fork{now, task(id), task(kShell)});
        tell(Rename{now, task(id), name, true});
        return id;
    }

    void put_in_container(int id, const std::string& name) {
        const std::string key = fmt::format("{:012x}", started);
        const std::string path = fmt::format("/system.slice/docker-{:0<64}.scope", key);
        timeline.push(CgroupFound{static_cast<std::uint64_t>(1000 + started), path});
        tell(CgroupJoined{now, Tid{id}, 0, path});
        timeline.push(ContainerNamed{key, name});
    }

    void exit_to(int next) {
        tell(ThreadExit{now, task(running)});
        switch_to(next, Departure::dead);
    }

    void sample_in(const CodeId& code, const std::string& function) {
        timeline.push(CodeMapped{Pid{running}, 0x1000, 0x2000, 0, code});
        timeline.push(Symbol{code, 0, 0x1000, function});
        tell(Sample{now, CpuId{0}, task(running), Mode::user, true, 0x1800});
        ++truth.samples;
    }

    void present() {
        timeline.push(Present{now, task(running), FrameSource::layer, 1});
        ++truth.presents;
    }

    void run_program(const std::string& name, Duration time) {
        switch_to(start(name));
        run_for(time);
        exit_to(0);
    }

    // It takes the CPU from the database, uses the GPU, opens a window, and runs code of its own.
    void run_container(const std::string& name) {
        const int id = start("job");
        put_in_container(id, name);
        switch_to(kDatabase);
        run_for(1ms);
        switch_to(id, Departure::runnable);
        const JobKey job{1, static_cast<std::uint64_t>(started)};
        tell(JobQueued{now, job, task(id)});
        tell(JobHandedOver{now, job, {"", "gfx"}});
        present();
        run_for(3ms);
        truth.database_delayed += 3ms;
        truth.on_gpu += 3ms;
        tell(JobDone{now, job});
        sample_in({CodeKind::file, "/app", static_cast<std::uint64_t>(started)}, "work");
        present();
        exit_to(kDatabase);
        switch_to(0);
    }

    void run_rounds(int count, Duration period) {
        for (int round = 0; round < count; ++round) {
            const Timestamp end = now + period;
            run_container(fmt::format("job-{}", started));
            run_program(fmt::format("tool-{}", started), 2ms);
            pass(end - now);
        }
    }

    void expect_true(const Books& books) const {
        EXPECT_EQ(books.run, truth.run);
        EXPECT_EQ(books.database_delayed, truth.database_delayed);
        EXPECT_EQ(books.on_gpu, truth.on_gpu);
        EXPECT_EQ(books.samples, truth.samples);
        EXPECT_EQ(books.presents, truth.presents);
    }

    // No counter may step back. What they gain is added up, as increase() would.
    Scrape scrape() {
        Scrape next = parse_scrape(
            metrics.render(summarise(Snapshot::take(timeline.model(), Detail::totals))));
        for (const auto& [series, value] : next) {
            if (series.contains("_total")) {
                EXPECT_GE(value, scraped[series]) << series;
            }
            if (series.starts_with("domain_cpu_seconds_total")) {
                scraped_run += value - scraped[series];
            }
            if (series.starts_with("domain_mode_seconds_total")) {
                scraped_modes += value - scraped[series];
            }
            scraped[series] = value;
        }
        // A series can come back for as long as its domain is there. Those of a month would not
        // fit.
        if (scraped.size() > 2 * next.size() + 1000) {
            scraped = next;
        }
        return next;
    }

    View view() { return views.build(timeline.model()); }

    Timestamp now = at(0);
    int running = 0;
    std::int64_t started = 0;
    Books truth;
    ViewBuilder views{ViewRange::present};
    PrometheusMetrics metrics;
    Scrape scraped;
    double scraped_run = 0;
    double scraped_modes = 0;
};

}  // namespace ringside
