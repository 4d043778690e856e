// What the command line asks for, checked and typed.
#pragma once

#include <climits>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "app/cli/listen_address.h"
#include "capture/capture.h"
#include "capture/import/file_reader.h"
#include "capture/live/capture_options.h"
#include "overlay/actions/key_bindings.h"
#include "overlay/render/settings.h"
#include "overlay/window/easels.h"
#include "report/compare/change_condition.h"
#include "report/data/condition.h"
#include "report/export/export.h"
#include "report/report.h"
#include "timeline/model.h"
#include "widgets/canvas/hud_state.h"

namespace ringside {

enum class Verb : std::uint8_t {
    hud,
    replay,
    report,
    record,
    export_file,
    compare,
    ctl,
    events,
    serve,
    doctor,
    print
};

// The value of --from or --to.
struct FileTime {
    enum class Origin : std::uint8_t { clock, start, end };

    Origin origin = Origin::clock;
    Duration offset{};

    [[nodiscard]] Timestamp in(Interval file) const {
        if (origin == Origin::end) {
            return std::max(file.end - offset, kTimeZero);
        }
        return std::min((origin == Origin::start ? file.start : kTimeZero) + offset, kNever);
    }
};

// NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): there is one, in the reader's order.
struct Options {
    Verb verb = Verb::hud;
    std::string text_to_print;           // Help or the version.
    std::vector<std::string> arguments;  // All of them, for when the configuration changes.
    std::string config_path;
    bool names_config = false;
    std::vector<std::string> config_texts;
    bool elevates = false;

    // What to measure: a command, a running process, a file, or else the whole system.
    std::vector<std::string> command;
    std::string meant_instead;  // If there is no such program: what a near miss of a verb needs.
    std::optional<Pid> pid;
    bool follows_children = false;
    std::optional<std::string> input;
    std::optional<Duration> duration;
    FileTime from{};
    FileTime to{.offset = kNever - kTimeZero};
    Interval limits{kTimeZero, kNever};  // Those two on the file's clock, once that is known.
    CaptureOptions capture;
    bool names_counters = false;  // On the command line, in place of those that are saved.
    std::optional<Grouping> grouping;
    AttentionList attention;
    std::optional<double> cycle_megahertz;

    // What to make of it. "-" is standard output.
    std::optional<ReportFormat> format;
    ExportFormat export_format = kExportFormats.front();
    std::string exported_event;
    std::optional<std::string> output;  // Of a report or an export.
    bool lists_stutters = false;
    bool anonymises = false;
    std::optional<Duration> warm_up;
    std::optional<Duration> interval;
    std::optional<std::string> recording;
    bool compress = false;
    bool flight = false;
    std::optional<std::string> screenshot;
    std::optional<std::string> output_folder;
    PanelSet panels = kDefaultPanels;
    bool names_panels = false;
    std::optional<Preset> preset = Preset::usual;
    CardFields fields = usual_card_fields();
    std::shared_ptr<Easels> easels;  // Once the command has been asked for them.
    WindowSettings window;
    Theme theme = Theme::dark;
    KeyBindings hotkeys;
    // A whole number of columns, so that the picture moves by the same step each time.
    Duration frame_period = 100ms;
    bool terminal = false;
    Duration terminal_period = 1s;

    std::optional<std::string> frame_fifo;
    std::vector<Condition> fail_if;
    std::vector<Trigger> triggers;
    Duration before = 5s;
    Duration after = 1s;
    Duration cooldown = 10s;
    std::optional<int> max_dumps;
    std::uint64_t max_disk = 1 << 30;  // For what the triggers of `serve` save.
    ListenAddress listen;

    // For `compare`: the files of each side.
    std::vector<std::string> runs_a;
    std::vector<std::string> runs_b;
    std::vector<ChangeCondition> fail_if_changed;

    // For `ctl`, and the names for `events`.
    std::optional<Pid> instance;
    std::vector<std::string> action;

    [[nodiscard]] bool can_unwind() const { return (pid || !command.empty()) && !flight; }
    [[nodiscard]] TimelineOptions timeline(HistoryShape history) const {
        return {history, limits, grouping, attention, triggers, warm_up};
    }
    [[nodiscard]] FileOptions file(HistoryShape history) const {
        return {timeline(history), capture.guest_kernels, cycle_megahertz, true};
    }
    [[nodiscard]] TriggerRules trigger_rules() const {
        constexpr int kUsualDumps = 10;
        return {before, after, cooldown,
                max_dumps.value_or(verb == Verb::serve ? INT_MAX : kUsualDumps)};
    }
};

[[nodiscard]] std::string own_version();

// As much as must be known before root's rights are given up. No file is read for it.
struct Intent {
    bool needs_rights = false;
    bool stays_root = false;
    bool controls = false;  // It is `ctl`.
    std::vector<std::string> inputs{};
};

[[nodiscard]] Intent intent_of(std::span<const std::string> arguments);

// `arguments` leaves out the program's name. Every error is one of usage.
[[nodiscard]] Result<Options> parse_command_line(std::span<const std::string> arguments);

}  // namespace ringside
