// Reads where inspection stands, once it has caught up.
#pragma once

#include <gtest/gtest.h>

#include "tests/support/sandbox.h"

namespace ringside {

inline Json inspection_once(Sandbox& sandbox, const std::function<bool(const Json&)>& holds) {
    Json state;
    EXPECT_TRUE(eventually([&] {
        state = sandbox.run("ringside ctl status").json()["inspection"];
        return !state.is_null() && state["reading"] == false && holds(state);
    })) << state;
    return state;
}

inline std::int64_t length_of(const Json& interval) {
    return interval["end_ns"].get<std::int64_t>() - interval["start_ns"].get<std::int64_t>();
}

inline int count_rows(const Json& state, const std::string& kind) {
    int count = 0;
    for (const auto& [key, middle] : state["rows"].items()) {
        count += key.starts_with(kind) ? 1 : 0;
    }
    return count;
}

}  // namespace ringside
