// Comparing a report with its anonymised twin.
#pragma once

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <utility>

#include "tests/support/sandbox.h"

namespace ringside {

// With every text blanked. Lists are sorted, since entries that tie are in the order of their
// names. NOLINTNEXTLINE(misc-no-recursion): a report is only a few levels deep.
inline Json figures_in(Json value) {
    if (value.is_string()) {
        return "";
    }
    // Which of the functions that tie are in a list that is cut depends on their names.
    if (value.is_array() && value.size() > 100 && value.front().contains("weight")) {
        std::int64_t weight = 0;
        for (const Json& function : value) {
            weight += function["weight"].get<std::int64_t>();
        }
        return Json::array({value.front()["weight"], weight});
    }
    if (value.is_structured()) {
        for (Json& part : value) {
            part = figures_in(std::move(part));
        }
    }
    if (value.is_array()) {
        std::ranges::sort(value.get_ref<Json::array_t&>(), std::less{});
    }
    return value;
}

inline void expect_same_figures(const Json& plain, const Json& anonymised) {
    EXPECT_EQ(Json::diff(figures_in(plain), figures_in(anonymised)), Json::array());
}

}  // namespace ringside
