// Boots the lab with one of its scenarios. The parameter is the kernel.
#pragma once

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "base/text.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"

namespace ringside {

class Lab : public testing::TestWithParam<const char*> {
protected:
    void SetUp() override {
        SKIP_UNLESS(
            sandbox.run(fmt::format("$SOURCE/tests/lab/lab ready {}", GetParam())).status == 0,
            "the lab is not set up; it needs Debian 12 on x86-64, and scripts/test");
    }

    // The sandbox goes away with the test, so a failure's console log is copied out of it.
    void TearDown() override {
        std::error_code ignored;
        const std::filesystem::path kept = kept_log();
        std::filesystem::remove(kept, ignored);
        if (HasFailure() && sandbox.has("out/console.log")) {
            std::filesystem::create_directories(kept.parent_path());
            std::filesystem::copy_file(sandbox.path("out/console.log"), kept);
            fmt::print("The guest's console log is kept in {}\n", kept.string());
        }
    }

    Outcome run_script(const std::string& script, const std::string& options) {
        return sandbox.run(fmt::format("$SOURCE/tests/lab/lab run --kernel {} --out out {} {}",
                                       GetParam(), options, script));
    }

    void boot(const std::string& scenario, int cpus, const std::string& options = "") {
        const Outcome copied = sandbox.run(
            "mkdir bin && cp -r $(which ringside test-workload test-stalls test-composited) "
            "$(dirname $(which ringside))/lib bin && chmod 755 . bin");
        ASSERT_EQ(copied.status, 0) << copied.err;
        const Outcome outcome =
            run_script(fmt::format("$SOURCE/tests/lab/scenarios/{}.sh", scenario),
                       fmt::format("--cpus {} --timeout 300 --path bin {}", cpus, options));
        fmt::print("{}", outcome.err);  // Only the lab's own remarks, such as on a second boot.
        ASSERT_EQ(outcome.status, 0) << outcome.out << "The console log is " << kept_log();
    }

    static std::string kept_log() {
        std::string name = testing::UnitTest::GetInstance()->current_test_info()->name();
        std::ranges::replace(name, '/', '-');
        return fmt::format("{}/lab-logs/{}.log", build_folder(), name);
    }

    Json result(const std::string& name) {
        return Json::parse(sandbox.read("out/" + name + ".json"));
    }

    Sandbox sandbox;
};

// In nanoseconds, from either version's file.
inline double stat_of(const std::string& text, const std::string& name) {
    for (const std::string_view line : split(text, '\n')) {
        if (const auto [key, value] = split_once(line, ' '); key.starts_with(name + "_")) {
            return parse_decimal(value).value() * (key.ends_with("usec") ? 1000 : 1);
        }
    }
    return -1;
}

inline Json source_of(const Json& report, const char* name) {
    return find_by(report["health"]["sources"], "name", name);
}

}  // namespace ringside
