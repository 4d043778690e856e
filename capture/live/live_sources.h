// Opens the best that the rights at hand allow: system-wide events; else the workload's own events
// beside /proc; else /proc alone. What is missing is noted, with what would enable it.
#pragma once

#include <vector>

#include "capture/capture.h"
#include "capture/live/capture_options.h"
#include "capture/live/channel_plans.h"
#include "capture/live/polled_sources.h"
#include "capture/live/profile_sources.h"
#include "perf/rings/channel.h"
#include "sources/proc/cpu_watch.h"
#include "sources/proc/proc_scanner.h"
#include "sources/steps/step_watch.h"
#include "sources/symbols/symboliser.h"

namespace ringside {

class LiveSources {
public:
    // With `overwrite`, the rings keep the newest records and nothing is polled. `rights` must
    // outlive the sources.
    static Result<LiveSources> open(const CaptureOptions& options, bool overwrite, Rights& rights);

    // All channels, or only one.
    [[nodiscard]] Result<> enable(std::optional<ChannelKind> only = {}) const;

    // Returns the notes that tell of the change: none if the channel was in that state already.
    [[nodiscard]] Result<Notes> set_paused(ChannelKind kind, bool paused,
                                           GapReason reason = GapReason::paused);
    [[nodiscard]] ChannelStates states() const { return states_; }

    // Every channel once more, on a CPU that has come online. None if the events follow threads,
    // because those live on. This can block, and changes nothing.
    [[nodiscard]] Result<std::vector<Channel>> open_again(CpuId cpu) const;
    // Counts the CPU in, and returns what the stream must be told of it.
    [[nodiscard]] Notes admit(CpuId cpu);
    [[nodiscard]] CpuWatch& cpu_watch() { return cpu_watch_; }
    // What a GPU's driver or KVM has brought since the last call, for the channels that are wanted.
    [[nodiscard]] std::vector<ChannelPlan> plan_for_new_drivers();
    // Opens that, disabled, in the channel's rings or in new ones. It must not run beside the pump.
    [[nodiscard]] Result<Channel*> extend(const ChannelPlan& plan);
    // Has it polled on the thread that reads /proc. Call it before any polling starts.
    void add_to_procfs_thread(const Poller& poller) { join(polled_.procfs(), poller); }
    // Something to tell, once, after the broker has gone.
    [[nodiscard]] Notes review_rights();

    [[nodiscard]] std::vector<Channel>& channels() { return channels_; }
    [[nodiscard]] const std::vector<CpuId>& cpus() const { return machine_.cpus; }
    [[nodiscard]] ProcDuty proc_duty() const { return proc_duty_; }
    [[nodiscard]] const std::vector<Poller>& pollers() const { return polled_.pollers; }
    [[nodiscard]] const std::shared_ptr<CounterWatch>& counters() const { return polled_.counters; }
    [[nodiscard]] const std::shared_ptr<GpuPoller>& gpus() const { return polled_.gpus; }
    [[nodiscard]] const SymbolOptions& symbol_options() const { return symbol_options_; }
    [[nodiscard]] const std::optional<CommandTree>& command_tree() const { return command_tree_; }
    [[nodiscard]] const HistoryLimits& history() const { return history_; }
    [[nodiscard]] Rights& rights() const { return *rights_; }
    // These three are null if there is none.
    [[nodiscard]] StackWatch* stacks() const { return stacks_.get(); }
    [[nodiscard]] StepWatch* steps() const { return steps_.get(); }
    [[nodiscard]] FrameFifo* frame_fifo() const { return frame_fifo_.get(); }
    [[nodiscard]] NoteEncoder note_encoder() const;

    // The notes' event first, then every channel's.
    [[nodiscard]] std::vector<EventDescription> events() const;

    // What a stream opens with: the CPUs, the GPUs, the workload, and the state of each source.
    [[nodiscard]] const Notes& preamble() const { return preamble_; }

private:
    explicit LiveSources(Rights& rights) : rights_(&rights), had_root_(rights.is_root()) {}

    Result<> choose_cpus(const CaptureOptions& options);
    Result<> open_system(const CaptureOptions& options, bool overwrite, Rights& rights);
    void open_own(const CaptureOptions& options, bool overwrite, Rights& rights);
    void fall_back(const CaptureOptions& options, bool overwrite, const Error& refusal,
                   Rights& rights);
    void prepare_polling(CaptureOptions options, bool overwrite, Rights& rights);
    void watch_frames(const CaptureOptions& options, bool overwrite, Rights& rights);
    Result<> watch_steps(const CaptureOptions& options, Rights& rights);
    void open_profiles(const CaptureOptions& options, Rights& rights);
    void note_source(std::string_view name, Availability state, std::string reason = {});

    Rights* rights_;
    bool had_root_;
    CpuWatch cpu_watch_{"", {}, false};
    std::vector<Channel> channels_;
    ChannelStates states_;
    Machine machine_;
    ProfileReach reach_;
    std::shared_ptr<StackWatch> stacks_;
    PolledSources polled_;
    SymbolOptions symbol_options_;
    std::optional<CommandTree> command_tree_;
    HistoryLimits history_;
    std::shared_ptr<FrameFifo> frame_fifo_;
    std::shared_ptr<StepWatch> steps_;
    ProcDuty proc_duty_ = ProcDuty::first_names;
    Notes preamble_;
    std::vector<ChannelKind> awaits_drivers_;
    DriverChanges driver_changes_{""};
};

}  // namespace ringside
