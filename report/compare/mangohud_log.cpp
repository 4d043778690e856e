#include "report/compare/mangohud_log.h"

#include <algorithm>
#include <cmath>

#include "base/text.h"
#include "report/compare/mangohud_table.h"

namespace ringside {
namespace {

constexpr Duration kLongestLog = std::chrono::days{300};
constexpr Duration kLongestLoggedFrame = 1h;
constexpr Duration kTimeBetweenReadings = 100ms;  // MangoHud reads its sensors even less often.

// How far a frame time and `elapsed` may disagree, beyond a factor of two.
constexpr double kLogSlackMs = 250;

// In the log's own units.
struct RawLogRow {
    std::size_t line;
    std::optional<double> fps;
    std::optional<double> frametime;
    std::optional<double> elapsed;
    std::vector<std::optional<double>> readings{};
};

// A row that has a rate and a time, in milliseconds.
struct TimedLogRow {
    RawLogRow* raw;
    double frame;
    double elapsed;
    bool follows_bad_row;
};

using TimedLogRows = std::vector<TimedLogRow>;

double median_in_log(std::vector<double> values) {
    const auto middle = values.begin() + std::ssize(values) / 2;
    std::ranges::nth_element(values, middle);
    return values.empty() ? 0 : *middle;
}

// Of what `measure` gives for each row and the one before it.
double median_of_pairs(const TimedLogRows& rows, const auto& measure) {
    std::vector<double> values;
    for (std::size_t at = 1; at < rows.size(); ++at) {
        values.push_back(measure(rows[at - 1], rows[at]));
    }
    return median_in_log(std::move(values));
}

double step_between(const TimedLogRow& before, const TimedLogRow& row) {
    return row.elapsed - before.elapsed;
}

double usual_frame_of(const TimedLogRows& rows) {
    return median_of_pairs(rows, [](const auto& /*before*/, const auto& row) { return row.frame; });
}

Duration from_logged_ms(double milliseconds) {
    return Duration{std::llround(milliseconds * 1e6)};
}

double to_logged_ms(Duration time) {
    return 1000 * seconds_of(time);
}

Result<std::vector<RawLogRow>> read_raw_rows(MangoHudTable& table, MangoHudLog& log) {
    const std::vector<std::string>& columns = table.columns();
    if (std::ranges::count(columns, "elapsed") == 0) {
        return fail(
            "it has no column `elapsed`, without which frames cannot be told from timed samples; "
            "name the log as MangoHud wrote it");
    }
    const auto is_reading = [](const std::string& name) {
        return !is_listed(name, "fps frametime elapsed");
    };
    std::ranges::copy_if(columns, std::back_inserter(log.reading_names), is_reading);
    std::vector<RawLogRow> rows;
    while (const auto line = TRY(table.next())) {
        RawLogRow& row = rows.emplace_back(RawLogRow{line->number, {}, {}, {}});
        for (std::size_t column = 0; column < columns.size(); ++column) {
            const std::optional<double> value = line->values[column];
            if (columns[column] == "elapsed") {
                row.elapsed = value;
            } else if (columns[column] == "fps") {
                row.fps = value;
            } else if (columns[column] == "frametime") {
                row.frametime = value;
            } else {
                row.readings.push_back(value);
            }
        }
    }
    return rows;
}

// Older versions give frame times in microseconds. The rate beside them tells which it is.
double frametime_unit_ms(const std::vector<RawLogRow>& rows) {
    std::vector<double> products;
    for (const RawLogRow& row : rows) {
        if (row.fps > 0.0 && row.frametime > 0.0) {
            products.push_back(row.fps.value_or(0) * row.frametime.value_or(0));
        }
    }
    return median_in_log(std::move(products)) > 30'000 ? 0.001 : 1;
}

std::optional<double> frame_in_row(const RawLogRow& row, double unit_ms) {
    double frame = row.frametime.value_or(0) * unit_ms;
    if (const double rate = row.fps.value_or(0); !row.frametime && rate > 0) {
        frame = 1000 / rate;
    }
    const bool is_possible = frame >= 0.001 && frame <= to_logged_ms(kLongestLoggedFrame);
    return is_possible ? std::optional{frame} : std::nullopt;
}

// The lines of the rows that are left out go to `bad`.
Result<TimedLogRows> time_rows(std::vector<RawLogRow>& raw_rows, std::vector<std::size_t>& bad) {
    const double unit_ms = frametime_unit_ms(raw_rows);
    TimedLogRows rows;
    bool follows_bad_row = false;
    for (RawLogRow& raw : raw_rows) {
        const std::optional<double> frame = frame_in_row(raw, unit_ms);
        const double elapsed = raw.elapsed.value_or(-1) / 1e6;
        const bool goes_back = elapsed >= 0 && !rows.empty() && elapsed < rows.back().elapsed;
        // A game that is killed leaves half a line.
        if (goes_back && &raw != &raw_rows.back()) {
            return fail("`elapsed` goes back at line {}; put the rows in their order", raw.line);
        }
        if (frame && elapsed >= 0 && !goes_back) {
            rows.push_back({&raw, *frame, elapsed, std::exchange(follows_bad_row, false)});
        } else {
            bad.push_back(raw.line);
            follows_bad_row = !rows.empty();
        }
    }
    if (rows.size() < 2) {
        return fail(
            "it has fewer than two rows with a frame time and an elapsed time; log for longer");
    }
    return rows;
}

// Rows come at each frame, or a millisecond apart at the least. Older versions count microseconds.
Result<> settle_unit_of_elapsed(TimedLogRows& rows) {
    const double least_step = std::min(0.9, usual_frame_of(rows) / 2);
    if (median_of_pairs(rows, step_between) < least_step) {
        for (TimedLogRow& row : rows) {
            row.elapsed *= 1000;
        }
    }
    if (median_of_pairs(rows, step_between) < least_step ||
        rows.back().elapsed > to_logged_ms(kLongestLog)) {
        return fail(
            "its column `elapsed` is not in nanoseconds, or has been rounded; name the log as "
            "MangoHud wrote it");
    }
    return {};
}

// From frame to frame, `elapsed` follows the frame times. From sample to sample, it keeps a pace
// of its own, even where that is nearly the same.
std::optional<Duration> sampling_period_of(const TimedLogRows& rows) {
    const double step = median_of_pairs(rows, step_between);
    const double frame = usual_frame_of(rows);
    const double off_pace = median_of_pairs(rows, [step](const auto& before, const auto& row) {
        return std::abs(step_between(before, row) - step);
    });
    const double off_frame = median_of_pairs(rows, [](const auto& before, const auto& row) {
        return std::abs(step_between(before, row) - row.frame);
    });
    const bool is_sampled =
        off_frame > 2 * off_pace + 0.02 * frame || step > 1.5 * frame || frame > 1.5 * step;
    return is_sampled ? std::optional{from_logged_ms(step)} : std::nullopt;
}

// Frames are laid end to end, so that each keeps its length. `elapsed` tells where some are
// missing, and where a frame time is garbage, as the first often is.
void place_frames(const TimedLogRows& rows, MangoHudLog& log, std::vector<std::size_t>& bad) {
    bool follows_gap = false;
    for (std::size_t at = 0; at < rows.size(); ++at) {
        const TimedLogRow& row = rows[at];
        const double before = at > 0 ? rows[at - 1].frame : 0;
        const double step = row.elapsed - (at > 0 ? rows[at - 1].elapsed : 0);
        const double next_step = at + 1 < rows.size() ? step_between(row, rows[at + 1]) : 0;
        if (row.frame > 2 * std::max(step, next_step) + kLogSlackMs) {
            bad.push_back(row.raw->line);
            follows_gap = true;
            continue;
        }
        follows_gap |= row.follows_bad_row || step > 2 * std::max(row.frame, before) + kLogSlackMs;
        const Duration frame = from_logged_ms(row.frame);
        Timestamp time = (log.rows.empty() ? kTimeZero : log.rows.back().time) + frame;
        if (log.rows.empty() || follows_gap) {
            time = std::max(time + 1ns, kTimeZero + from_logged_ms(row.elapsed));
        }
        log.rows.push_back(
            {time, frame, follows_gap && !log.rows.empty(), std::move(row.raw->readings)});
        follows_gap = false;
    }
}

void place_samples(const TimedLogRows& rows, MangoHudLog& log, std::vector<std::size_t>& bad) {
    for (const TimedLogRow& row : rows) {
        if (row.frame > 2 * row.elapsed + kLogSlackMs) {
            bad.push_back(row.raw->line);
            continue;
        }
        log.rows.push_back({kTimeZero + from_logged_ms(row.elapsed), from_logged_ms(row.frame),
                            false, std::move(row.raw->readings)});
    }
}

// MangoHud writes 0 for a sensor that it does not have.
void thin_readings(MangoHudLog& log) {
    std::vector<bool> is_known(log.reading_names.size());
    Timestamp due = kTimeZero;
    for (MangoHudRow& row : log.rows) {
        if (row.time < due && !log.sampling_period) {
            row.readings = {};
            continue;
        }
        due = row.time + kTimeBetweenReadings;
        for (std::size_t column = 0; column < row.readings.size(); ++column) {
            is_known[column] = is_known[column] || row.readings[column].value_or(0) != 0;
        }
    }
    for (MangoHudRow& row : log.rows) {
        for (std::size_t column = 0; column < row.readings.size(); ++column) {
            row.readings[column] = is_known[column] ? row.readings[column] : std::nullopt;
        }
    }
}

void warn_of_flaws(MangoHudLog& log, const std::vector<std::size_t>& bad) {
    if (bad.size() == 1) {
        log.warnings.push_back(fmt::format(
            "line {} has no usable frame time or elapsed time, and is left out", bad.front()));
    } else if (!bad.empty()) {
        log.warnings.push_back(fmt::format(
            "{} rows have no usable frame time or elapsed time, and are left out; the first is at "
            "line {}",
            bad.size(), std::ranges::min(bad)));
    }
    const auto gap = std::ranges::find_if(log.rows, &MangoHudRow::follows_gap);
    if (bad.empty() && gap != log.rows.end()) {
        log.warnings.push_back(fmt::format("frames are missing from it, first before {:.3f} s",
                                           seconds_of(gap->time - kTimeZero)));
    }
}

}  // namespace

std::string_view without_byte_order_mark(std::string_view text) {
    return text.substr(text.starts_with("\xEF\xBB\xBF") ? 3 : 0);
}

bool looks_like_mangohud_log(std::string_view start) {
    const std::string_view text = without_byte_order_mark(start.substr(0, 4096));
    // With log_versioning, the headings come after a few lines of their own.
    return !text.substr(0, 16).contains('\0') && !trim(text).starts_with('{') &&
           ((text.starts_with("v1") && text.contains("-SYSTEM INFO-")) ||
            MangoHudTable::begins(text));
}

Result<MangoHudLog> parse_mangohud_log(std::string_view text) {
    MangoHudTable table = TRY(MangoHudTable::open(without_byte_order_mark(text)));
    MangoHudLog log{table.machine()};
    std::vector<RawLogRow> raw_rows = TRY(read_raw_rows(table, log));
    std::vector<std::size_t> bad;
    TimedLogRows rows = TRY(time_rows(raw_rows, bad));
    TRY(settle_unit_of_elapsed(rows));
    log.sampling_period = sampling_period_of(rows);
    if (log.sampling_period) {
        place_samples(rows, log, bad);
    } else {
        place_frames(rows, log, bad);
    }
    if (log.rows.size() < 2) {
        return fail("its frame times do not fit its column `elapsed`; log again");
    }
    thin_readings(log);
    warn_of_flaws(log, bad);
    return log;
}

}  // namespace ringside
