// What the machine offers to the tests, and how a test says that it cannot run.
#pragma once

#include <gtest/gtest.h>

#include <string>

namespace ringside {

[[nodiscard]] std::string source_path(const std::string& relative);
[[nodiscard]] std::string build_folder();

// In RINGSIDE_CORPUS, or else in ../shared/corpus beside the checkout.
[[nodiscard]] std::string corpus_path(const std::string& relative);

[[nodiscard]] bool has_corpus();
[[nodiscard]] bool can_trace_system();
[[nodiscard]] bool may_users_use_perf();
[[nodiscard]] bool skips_are_forbidden();

}  // namespace ringside

#define SKIP_UNLESS(condition, reason)                             \
    if (!(condition)) {                                            \
        ASSERT_FALSE(ringside::skips_are_forbidden()) << (reason); \
        GTEST_SKIP() << (reason);                                  \
    }

#define NEEDS_CORPUS() SKIP_UNLESS(has_corpus(), "the corpus is absent; set RINGSIDE_CORPUS")
#define NEEDS_TRACING() SKIP_UNLESS(can_trace_system(), "needs root and the kernel's tracepoints")
#define NEEDS_PERF_FOR_USERS() SKIP_UNLESS(may_users_use_perf(), "users may not use perf here")
