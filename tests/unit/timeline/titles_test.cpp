// The domains of processes that rename their main threads.
#include <gtest/gtest.h>

#include "tests/support/story.h"

namespace ringside {
namespace {

class Titles : public Story {
protected:
    Titles() { timeline.push(ThreadSeen{at(0), task(1), Pid{0}, false, "bash", "bash"}); }

    void run(int id, const char* program) {
        tell(Fork{at(1), task(id), task(1)});
        tell(Rename{at(1), task(id), program, true});
    }
    void fork(int parent, int id) { tell(Fork{at(1), task(id), task(parent)}); }
    void retitle(int id, const char* title) { tell(Rename{at(1), task(id), title}); }

    const Domain& domain_of(int id) {
        const Model& model = timeline.model();
        return model.domains[model.threads[model.threads.find(Tid{id})].domain];
    }
};

TEST_F(Titles, AProgramKeepsItsNameAndAnswersToItsTitle) {
    run(10, "game");
    retitle(10, "Render");
    fork(10, 11);
    EXPECT_EQ(domain_of(10).id, "process:game");
    EXPECT_EQ(domain_of(11).id, "process:game");
    EXPECT_TRUE(domain_of(10).is_called("Render"));
    EXPECT_TRUE(domain_of(10).is_called("process:Render"));
}

TEST_F(Titles, WinesLoaderBecomesWhatItLoads) {
    run(10, "wine64-preloade");
    retitle(10, "quake.exe");
    retitle(10, "Render");
    EXPECT_EQ(domain_of(10).id, "process:quake.exe");
}

TEST_F(Titles, AScriptGoesByItsTitleUnlessAllHaveIt) {
    run(10, "python3.12");
    retitle(10, "gunicorn");
    run(11, "node");
    retitle(11, "MainThread");
    EXPECT_EQ(domain_of(10).id, "process:gunicorn");
    EXPECT_EQ(domain_of(11).id, "process:node");
}

TEST_F(Titles, WorkersGoByTheirTitlesAndByTheirProgramsWhereThoseDiffer) {
    run(10, "web");
    run(20, "mail");
    for (const int id : {11, 12, 21}) {
        fork(id / 10 * 10, id);
        retitle(id, "worker");
    }
    EXPECT_EQ(domain_of(11).id, "process:worker");
    EXPECT_EQ(domain_of(12).id, "process:worker");
    EXPECT_EQ(domain_of(21).id, "process:worker (mail)");
    EXPECT_TRUE(domain_of(21).is_called("worker"));
}

TEST_F(Titles, ANameWithNoRecordMayBeThatOfAnotherProgram) {
    run(10, "make");
    tell(Switch{at(5), CpuId{0}, task(10), Departure::asleep, kIdleTid, "cc1"});
    EXPECT_EQ(domain_of(10).id, "process:cc1");
}

}  // namespace
}  // namespace ringside
