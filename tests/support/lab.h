// Boots the lab with one of its scenarios. The parameter is the kernel.
#pragma once

#include <fmt/core.h>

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

    void boot(const std::string& scenario, int cpus, const std::string& options = "") {
        const Outcome outcome = sandbox.run(fmt::format(
            "mkdir bin && cp -r $(which ringside test-workload test-stalls) "
            "$(dirname $(which ringside))/lib bin && chmod 755 . bin && "
            "$SOURCE/tests/lab/lab run --kernel {} --cpus {} --timeout 300 --path bin --out out {} "
            "$SOURCE/tests/lab/scenarios/{}.sh",
            GetParam(), cpus, options, scenario));
        ASSERT_EQ(outcome.status, 0)
            << outcome.out << outcome.err << sandbox.read("out/console.log");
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
