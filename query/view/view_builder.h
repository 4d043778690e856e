// Prepares the HUD's view of a timeline. Between calls it remembers the order of the rows, and
// their totals of a few seconds ago.
#pragma once

#include "query/view/domain_view_builder.h"
#include "query/view/view.h"

namespace ringside {

enum class ViewRange : std::uint8_t {
    present,  // The last twelve seconds.
    whole,    // All of the window.
};

// What a timeline must keep for each range.
inline constexpr HistoryShape kPresentHistory{10ms, 2};
inline constexpr HistoryShape kWholeHistory{100us, 7};

class ViewBuilder {
public:
    static constexpr std::size_t kColumns = 240;
    // With more CPUs than this, they become a heat map of at most so many rows.
    static constexpr std::size_t kCpuLaneLimit = 16;
    static constexpr std::size_t kHeatRowLimit = 128;

    explicit ViewBuilder(ViewRange range) : range_(range) {}

    // The frame that a trigger has `caught` is the one that it explains.
    [[nodiscard]] View build(const Model& model, std::optional<Interval> caught = {});

    // Of the present, with only what the card shows: the frames, and the machine's figures.
    [[nodiscard]] View build_for_card(const Model& model);

    // The timeline must hold its history on that grid.
    [[nodiscard]] static View build(const Model& model, const Excerpt& excerpt);
    // The same with only the CPUs, the GPUs' engines and the gaps.
    [[nodiscard]] static View build_machine(const Model& model, Grid grid);

private:
    void fill(View& view, const Model& model, const Excerpt& excerpt,
              std::optional<Interval> caught = {});

    ViewRange range_;
    DomainViewBuilder domains_;
    std::vector<std::string> gpu_order_;
};

}  // namespace ringside
