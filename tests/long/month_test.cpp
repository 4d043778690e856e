// A month on a busy server, generated as events.
#include <malloc.h>

#include "report/report.h"
#include "tests/support/churn_story.h"

namespace ringside {
namespace {

using testing::HasSubstr;

std::size_t heap_in_use() {
    const struct mallinfo2 heap = mallinfo2();
    return heap.uordblks + heap.hblkhd;
}

class Month : public ChurnStory {};

TEST_F(Month, OfAMillionContainersNamesAndWindowsStaysFlatAndRight) {
    // A tenth of it fills every table many times over. scripts/soak asks for the whole.
    const int periods = std::getenv("RINGSIDE_WHOLE_MONTH") != nullptr ? 1000 : 100;
    constexpr int kRounds = 1000;            // In each period. So a million take 30 days.
    std::array<std::size_t, 3> peak_heap{};  // In each third.
    for (int period = 0; period < periods; ++period) {
        run_rounds(kRounds, 2592ms);
        if (period % 25 == 0) {
            scrape();
            view();
        }
        std::size_t& peak = peak_heap.at(static_cast<std::size_t>(period * 3 / periods));
        peak = std::max(peak, heap_in_use());
    }
    ASSERT_EQ((now - at(0)) * 1000 / periods, 30 * 24h);
    fmt::print("heap at its peak in each third: {}, {} and {} bytes\n", peak_heap[0], peak_heap[1],
               peak_heap[2]);
    // The tables are still filling on the first day. Over the whole month, a leak of two bytes for
    // each container would be more than this.
    EXPECT_LT(peak_heap[2], peak_heap[1] + 600'000);

    const int culprit = start("culprit");
    put_in_container(culprit, "last-of-all");
    switch_to(kDatabase);
    run_for(1s);
    for (int second = 0; second < 8; ++second) {
        switch_to(culprit, Departure::runnable);
        run_for(900ms);
        truth.database_delayed += 900ms;
        sample_in({CodeKind::file, "/culprit"}, "spin");
        present();
        switch_to(kDatabase);
        run_for(100ms);
        view();
    }
    const View hud = view();
    const Scrape last = scrape();
    const Summary report = end_at(now);

    Books books;
    books.add(report);
    expect_true(books);
    EXPECT_NEAR(scraped_run, seconds_of(truth.run), 1e-6);
    EXPECT_NEAR(scraped_modes, seconds_of(truth.run), 1e-6);

    const DomainSummary& named = domain_called(report, "last-of-all");
    EXPECT_EQ(named.time.run, 7200ms);
    EXPECT_EQ(named.functions().value().at(0).name, "spin");
    EXPECT_EQ(report.threads.at(1).who.name, "culprit") << "after the database";
    EXPECT_EQ(report.frames.at(0).who.name, "culprit");
    EXPECT_EQ(domain_called(report, "database").delayed_by.value().at(1).name, "last-of-all")
        << "after other";
    EXPECT_THAT(text_report(report), HasSubstr("last-of-all"));

    EXPECT_EQ(hud.domains.at(0).name, "last-of-all");
    EXPECT_EQ(hud.domains.at(1).details.delayed_by.at(0).first, "last-of-all");
    EXPECT_EQ(hud.frames.at(0).name, "culprit");

    const std::string& id = named.id;
    EXPECT_EQ(last.at(fmt::format(R"(domain_cpu_seconds_total{{domain="{}"}})", id)), 7.2);
    EXPECT_EQ(last.at(fmt::format(
                  R"(domain_delay_seconds_total{{domain="process:database",by="{}"}})", id)),
              7.2);
    EXPECT_TRUE(last.contains(
        fmt::format(R"(domain_info{{domain="{}",name="last-of-all",kind="container"}})", id)));

    for (const Limit limit : report.health.limits.list()) {
        EXPECT_EQ(kLimits[limit].loss, Loss::of_old_detail) << kLimits[limit].key;
    }
    const std::int64_t folded = report.health.limits[Limit::ended_domains];
    EXPECT_GT(folded, 2 * periods * kRounds - 4096);
    EXPECT_EQ(hud.health.limits[Limit::ended_domains], folded);
    EXPECT_EQ(last.at(R"(limit_reached_total{limit="ended_domains"})"), folded);
}

}  // namespace
}  // namespace ringside
