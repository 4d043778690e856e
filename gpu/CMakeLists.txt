ringside_library(gpu
    SOURCES
    devices/discovery.cpp devices/marketing_name.cpp
    trace/display_decoder.cpp trace/fence_decoder.cpp trace/gpu_channel.cpp trace/job_decoder.cpp
    poll/drm_holders.cpp poll/engine_accounts.cpp poll/fdinfo.cpp poll/fdinfo_probe.cpp
    poll/gpu_metrics.cpp poll/gpu_poller.cpp poll/gpu_watch.cpp poll/intel_pmu_probe.cpp
    poll/kfd_probe.cpp poll/nvml.cpp poll/nvml_load.cpp poll/nvml_mig.cpp poll/nvml_probe.cpp
    poll/nvml_sensors.cpp poll/sysfs_probe.cpp
    PUBLIC ringside_perf
    PRIVATE PkgConfig::drm PkgConfig::pci)
