// What the command line asks for, checked and typed.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "capture/capture_options.h"
#include "report/report.h"
#include "widgets/hud_state.h"

namespace ringside {

enum class Verb : std::uint8_t { hud, replay, report, record, export_file, ctl, print };

struct Options {
    Verb verb = Verb::hud;
    std::string text_to_print;  // Help or the version.

    // What to measure: a command, a running process, a file, or else the whole system.
    std::vector<std::string> command;
    std::optional<Pid> pid;
    std::optional<std::string> input;
    std::optional<Duration> duration;
    Interval limits{kDawn, kNever};
    CaptureOptions capture;

    // What to make of it. "-" is standard output.
    std::optional<ReportFormat> format;
    std::optional<std::string> output;  // Of a report or an export.
    std::optional<Duration> interval;
    std::optional<std::string> recording;
    bool compress = false;
    bool flight = false;
    std::optional<std::string> screenshot;
    std::optional<std::string> output_folder;
    PanelSet panels = kDefaultPanels;

    // For `ctl`.
    std::optional<Pid> instance;
    std::vector<std::string> action;
};

// `arguments` leaves out the program's name. Every error is one of usage.
[[nodiscard]] Result<Options> parse_command_line(std::span<const std::string> arguments);

}  // namespace ringside
