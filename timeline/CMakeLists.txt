ringside_library(timeline
    SOURCES
    events/channel_kind.cpp events/sensors.cpp events/system_events.cpp
    store/cpus.cpp store/domains.cpp store/health.cpp store/history.cpp store/identity.cpp
    store/ledger.cpp store/tallies.cpp store/threads.cpp store/timers.cpp store/usage.cpp
    machine/system.cpp
    marks/marks.cpp marks/plots.cpp marks/zones.cpp
    owners/census.cpp owners/cgroup_owner.cpp owners/cgroups.cpp owners/placement.cpp
    owners/process_name.cpp
    sched/guests.cpp sched/journal.cpp sched/prefetcher.cpp sched/scheduler.cpp sched/throttling.cpp
    sched/unprivileged.cpp sched/waker.cpp sched/xen.cpp
    waits/disks.cpp waits/memory_use.cpp waits/off_cpu.cpp
    gpu/displays.cpp gpu/engines.cpp gpu/gpus.cpp gpu/jobs.cpp
    profile/address_spaces.cpp profile/call_chain.cpp profile/event_counters.cpp profile/profile.cpp
    profile/sampled_event.cpp profile/sampler.cpp profile/stack_table.cpp
    explain/blame.cpp explain/explanation.cpp explain/gpu_use.cpp explain/interval_explainer.cpp
    explain/circumstances.cpp explain/clues.cpp explain/particulars.cpp explain/path.cpp
    explain/path_outline.cpp
    explain/zone_times.cpp
    frames/bottleneck.cpp frames/echo_filter.cpp frames/frame_judge.cpp frames/frame_prospects.cpp
    frames/frames.cpp frames/pace.cpp frames/present_gaps.cpp frames/stream_table.cpp
    frames/steps.cpp frames/stream_tracker.cpp frames/workload_name.cpp
    open_spans.cpp sweeper.cpp timeline.cpp
    PUBLIC ringside_base)
target_compile_options(ringside_timeline PRIVATE $<$<CONFIG:Release>:-O3>)
