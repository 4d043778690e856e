#include "timeline/store/history.h"

#include <numeric>

namespace ringside {
namespace {

std::int64_t bucket_of(Timestamp time, Duration width) {
    return time.time_since_epoch() / width;
}

std::int64_t divide_rounding_up(Duration length, Duration width) {
    return (length + width - 1ns) / width;
}

}  // namespace

Grid Grid::covering(Interval interval, std::size_t columns, HistoryShape shape) {
    Duration width = shape.finest;
    for (std::size_t level = 1; level < shape.levels; ++level) {
        if (interval.length() / width >= HistoryShape::kBucketsKept - 1) {
            width *= HistoryShape::kRatio;
        }
    }
    interval.start =
        std::max(interval.start, interval.end - width * (HistoryShape::kBucketsKept - 1));

    const auto wanted = static_cast<std::int64_t>(columns);
    const Duration step =
        width * std::max<std::int64_t>(divide_rounding_up(interval.length(), width * wanted), 1);
    const Timestamp start{step * bucket_of(interval.start, step)};
    const std::int64_t count = divide_rounding_up(interval.end - start, step);
    return {start, step, static_cast<std::size_t>(std::max<std::int64_t>(count, 1))};
}

Grid Grid::as_kept(HistoryShape shape, Timestamp now) const {
    Duration width = shape.finest;
    for (std::size_t level = 1; level < shape.levels; ++level) {
        const bool is_forgotten = now - start >= width * (HistoryShape::kBucketsKept - 1);
        width *=
            is_forgotten || step % (width * HistoryShape::kRatio) == 0ns ? HistoryShape::kRatio : 1;
    }
    const Duration kept_step = width * divide_rounding_up(step, width);
    const Timestamp first{kept_step * bucket_of(start, kept_step)};
    return {first, kept_step,
            static_cast<std::size_t>(divide_rounding_up(interval().end - first, kept_step))};
}

void History::Level::add(const Spread& spread) {
    const Timestamp last_moment = std::max(spread.interval.start, spread.interval.end - 1ns);
    const std::int64_t last = bucket_of(last_moment, width);
    const std::int64_t first =
        std::max(bucket_of(spread.interval.start, width), last - HistoryShape::kBucketsKept);
    Duration before = spread.amount_before(Timestamp{width * first});
    for (std::int64_t bucket = first; bucket <= last; ++bucket) {
        const Duration through = spread.amount_before(Timestamp{width * (bucket + 1)});
        add_to_bucket(bucket, through - before);
        before = through;
    }
}

void History::Level::add(const Page& page) {
    for (std::int64_t bucket = page.number * kPageBuckets; const Duration sum : page.sums) {
        if (sum != 0ns) {
            add_to_bucket(bucket, sum);
        }
        ++bucket;
    }
}

void History::Level::add_to_bucket(std::int64_t bucket, Duration amount) {
    const std::int64_t number = bucket / kPageBuckets;
    auto& page = pages[static_cast<std::size_t>(number) % pages.size()];
    if (!page) {
        page = std::make_unique<Page>();
    }
    if (page->number < number) {
        *page = Page{number};
    }
    if (page->number == number) {
        page->sums[static_cast<std::size_t>(bucket % kPageBuckets)] += amount;
    }
}

void History::Level::read(std::int64_t first, std::int64_t buckets_of_a_column,
                          std::span<Duration> sums) const {
    const std::int64_t end = first + buckets_of_a_column * std::ssize(sums);
    for (const auto& page : pages) {
        if (!page) {
            continue;
        }
        const std::int64_t start = page->number * kPageBuckets;
        const std::int64_t last = std::min(start + kPageBuckets, end);
        std::int64_t bucket = std::max(start, first);
        for (std::int64_t column = (bucket - first) / buckets_of_a_column; bucket < last;
             ++column) {
            const std::int64_t next = std::min(first + (column + 1) * buckets_of_a_column, last);
            const Duration* from = &page->sums[static_cast<std::size_t>(bucket - start)];
            sums[static_cast<std::size_t>(column)] += std::reduce(from, from + (next - bucket));
            bucket = next;
        }
    }
}

void History::add_to_levels(const Spread& spread) {
    for (Level& level : levels_) {
        level.add(spread);
    }
}

void History::make_levels() {
    for (Duration width = shape_.finest; levels_.size() < shape_.levels;
         width *= HistoryShape::kRatio) {
        levels_.push_back(Level{width});
    }
}

History& History::operator+=(const History& other) {
    if (other.levels_.empty()) {
        return *this;
    }
    make_levels();
    for (std::size_t level = 0; level < levels_.size(); ++level) {
        for (const auto& page : other.levels_[level].pages) {
            if (page) {
                levels_[level].add(*page);
            }
        }
    }
    if (other.open_sum_ != 0ns) {
        add_to_levels({other.open_, other.open_sum_});
    }
    return *this;
}

void History::add_elsewhere(Spread spread) {
    make_levels();
    if (open_sum_ != 0ns) {
        add_to_levels({open_, open_sum_});
    }
    add_to_levels(spread);
    const Timestamp start{shape_.finest * bucket_of(spread.interval.end, shape_.finest)};
    open_ = {start, start + shape_.finest};
    open_sum_ = 0ns;
}

void History::read(const Grid& grid, std::span<Duration> sums) const {
    const Level* coarsest = nullptr;
    for (const Level& level : levels_) {
        if (grid.step % level.width == 0ns && grid.start.time_since_epoch() % level.width == 0ns) {
            coarsest = &level;
        }
    }
    if (coarsest == nullptr) {
        return;
    }
    coarsest->read(bucket_of(grid.start, coarsest->width), grid.step / coarsest->width,
                   sums.first(grid.columns));
    if (open_.start >= grid.start && open_.start < grid.interval().end) {
        sums[static_cast<std::size_t>((open_.start - grid.start) / grid.step)] += open_sum_;
    }
}

}  // namespace ringside
