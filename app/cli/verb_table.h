// Every command: its word, and what its help says of it.
#pragma once

#include <array>

#include "app/cli/options.h"

namespace ringside {

struct VerbSpec {
    Verb verb;
    const char* word;
    const char* usage;
    const char* purpose;
    const char* examples;  // Each line is a command, a tab, and what it is for.
};

inline constexpr std::array kVerbs{
    VerbSpec{Verb::hud, "", "[OPTIONS] [--] [COMMAND...]",
             "The HUD, over the whole system or beside COMMAND.",
             "ringside --preset game -- ./game\tFrame rate, and why a frame was slow\n"
             "sudo ringside -- ./game\tFrames, CPUs and GPUs on one time axis\n"
             "sudo ringside --terminal\tOn a server: who is taking the CPUs\n"
             "sudo ringside report --duration 5s\tThe figures as text\n"
             "ringside doctor\tWhat works on this machine"},
    VerbSpec{Verb::replay, "replay", "replay [OPTIONS] FILE|-",
             "The HUD over a recording or a stream.",
             "ringside replay run.data\tLook through a recording\n"
             "ringside replay run.data --screenshot run.png\tA picture of it, with no display"},
    VerbSpec{Verb::report, "report", "report [OPTIONS] [FILE|-] [-- COMMAND...]",
             "The same figures as text, JSON, CSV or an HTML page; live when there is no FILE.",
             "ringside report --fail-if 'p99_ms>20' -- ./game\tFail if its frames are slow\n"
             "ringside report run.data --anonymise -o run.html\tOne page to send"},
    VerbSpec{Verb::record, "record", "record [OPTIONS] -o FILE|- [--] [COMMAND...]",
             "Save the events, for replay, report, export and perf script.",
             "sudo ringside record -z -o run.data -- ./game\tRecord until it ends, compressed"},
    VerbSpec{Verb::export_file, "export", "export [OPTIONS] FILE|- -o OUT",
             "Convert a recording for Perfetto, flame graphs or MangoHud's tools.",
             "ringside export run.data -o run.pftrace\tFor ui.perfetto.dev\n"
             "ringside export run.data --to +2s -o start.data\tIts first two seconds"},
    VerbSpec{Verb::compare, "compare", "compare [OPTIONS] A B | A... --vs B...",
             "What changed from A to B, and why: recordings, JSON reports or MangoHud logs.",
             "ringside compare before.data after.data\tIs it faster, and why\n"
             "ringside compare old-*.data --vs new-*.data\tA surer answer, from several runs"},
    VerbSpec{Verb::serve, "serve", "serve [OPTIONS]", "Metrics for Prometheus.",
             "sudo ringside serve --listen 9464\tServe them on this machine\n"
             "sudo ringside serve --trigger 'wait>200ms'\tAlso record each long wait for a CPU"},
    VerbSpec{Verb::doctor, "doctor", "doctor",
             "What works here, what does not, and the command that fixes it.", ""},
    VerbSpec{Verb::events, "events", "events [NAME...]",
             "The counters that this machine offers, or how the named ones are encoded.", ""},
    VerbSpec{
        Verb::ctl, "ctl", "ctl [--instance PID] ACTION...",
        "Control a running ringside: status | show|hide|toggle [PANEL] | keys | inspect |\n"
        "    freeze|unfreeze|toggle-freeze | screenshot [FILE] | dump [FILE|-] | mark TEXT |\n"
        "    bench start|stop|toggle | preset [NAME|next] | profile [EVENT|next] |\n"
        "    pause|resume CHANNEL | quit |\n"
        "    enable|disable EVENT [DOMAIN] [--live] [--config] | active|passive|ignore DOMAIN|all",
        "ringside ctl dump\tSave the last half minute as a recording\n"
        "ringside ctl mark 'level 2'\tPut a label on the time axis"},
};

}  // namespace ringside
