// Chooses the domains that get a row, busiest first, and keeps rows and colours from jumping about.
#pragma once

#include <array>
#include <optional>
#include <span>
#include <vector>

#include "base/time.h"
#include "timeline/indices.h"
#include "timeline/view.h"

namespace ringside {

class DomainRanking {
public:
    static constexpr std::size_t kRows = kColourSlots;
    static constexpr Duration kReviewPeriod = 1s;

    // Rows move at most once each review period. Free rows are filled at once.
    [[nodiscard]] bool is_due(Timestamp now) const {
        return rows_.size() < kRows || now - reviewed_ >= kReviewPeriod;
    }

    // `loads` is indexed by domain, in CPUs. The `favourite` has a row however idle it is.
    void review(std::span<const float> loads, std::optional<DomainIndex> favourite, Timestamp now);

    [[nodiscard]] const std::vector<DomainIndex>& rows() const { return rows_; }
    [[nodiscard]] ColourSlot slot_of(DomainIndex domain) const;

private:
    void admit(DomainIndex domain);
    void reorder(std::span<const float> loads);

    std::vector<DomainIndex> rows_;
    std::array<std::optional<DomainIndex>, kColourSlots> slots_;
    Timestamp reviewed_ = kDawn - kReviewPeriod;
};

}  // namespace ringside
