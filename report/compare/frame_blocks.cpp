#include "report/compare/frame_blocks.h"

#include <algorithm>
#include <numeric>

namespace ringside {
namespace {

constexpr std::size_t kFewestInBlock = 3;

template <class Item>
std::vector<RunFigures> cut_into_blocks(std::span<const Item> items,
                                        RunFigures (*figures_in)(std::span<const Item>)) {
    std::vector<RunFigures> blocks;
    if (items.size() < kFewestInBlock * kBlocksInRun) {
        return blocks;
    }
    for (std::size_t block = 0; block < kBlocksInRun; ++block) {
        const std::size_t start = block * items.size() / kBlocksInRun;
        const std::size_t end = (block + 1) * items.size() / kBlocksInRun;
        blocks.push_back(figures_in(items.subspan(start, end - start)));
    }
    return blocks;
}

RunFigures figures_of_block(std::span<const MeasuredFrame> frames) {
    const auto count = static_cast<double>(frames.size());
    RunFigures figures;
    std::vector<double> lengths;
    for (const MeasuredFrame& frame : frames) {
        lengths.push_back(frame.length_ms);
        if (frame.gpu_ms) {
            figures[RunFigure::gpu] = figures[RunFigure::gpu].value_or(0) + *frame.gpu_ms / count;
        }
    }
    std::ranges::sort(lengths);
    const auto percentile = [&lengths](std::size_t thousandths) {
        return lengths[(thousandths * lengths.size() + 999) / 1000 - 1];
    };
    figures[RunFigure::mean] = std::reduce(lengths.begin(), lengths.end()) / count;
    figures[RunFigure::p50] = percentile(500);
    figures[RunFigure::p95] = percentile(950);
    figures[RunFigure::p99] = percentile(990);
    figures[RunFigure::p999] = percentile(999);
    figures[RunFigure::longest] = lengths.back();
    figures[RunFigure::stutters] =
        static_cast<double>(std::ranges::count_if(frames, &MeasuredFrame::is_stutter)) *
        static_cast<double>(kBlocksInRun);
    return figures;
}

RunFigures figures_of_rates(std::span<const double> rates) {
    RunFigures figures;
    figures[RunFigure::mean] =
        1000 * static_cast<double>(rates.size()) / std::reduce(rates.begin(), rates.end());
    return figures;
}

}  // namespace

std::vector<RunFigures> blocks_of_frames(std::span<const MeasuredFrame> frames) {
    return cut_into_blocks(frames, figures_of_block);
}

std::vector<RunFigures> blocks_of_rates(std::span<const double> rates) {
    return cut_into_blocks(rates, figures_of_rates);
}

}  // namespace ringside
