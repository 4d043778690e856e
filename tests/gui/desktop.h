// An X server with a window manager.
#pragma once

#include <gtest/gtest.h>

#include "base/text.h"
#include "tests/support/sandbox.h"

namespace ringside {

class Desktop : public testing::Test {
protected:
    void SetUp() override {
        ASSERT_TRUE(eventually([&] { return sandbox.read("display").ends_with('\n'); }));
        display = ":" + std::string{trim(sandbox.read("display"))};
        sandbox.set_display(display);
        manager.emplace(
            sandbox.start("exec openbox --sm-disable --startup \"touch $PWD/managed\""));
        ASSERT_TRUE(eventually([&] { return sandbox.has("managed"); }));
    }

    Sandbox sandbox;
    Job server = sandbox.start(
        "exec Xvfb -displayfd 3 -nolisten tcp -noreset -screen 0 1280x900x24 3> display");
    std::optional<Job> manager;
    std::string display;
};

}  // namespace ringside
