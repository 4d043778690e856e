ringside_library(gpu
    SOURCES discovery.cpp display_decoder.cpp drm_holders.cpp engine_accounts.cpp fdinfo.cpp
        fdinfo_probe.cpp fence_decoder.cpp gpu_channel.cpp gpu_metrics.cpp gpu_poller.cpp
        gpu_watch.cpp intel_pmu_probe.cpp job_decoder.cpp marketing_name.cpp nvml.cpp nvml_load.cpp
        nvml_probe.cpp sysfs_probe.cpp
    PUBLIC ringside_base ringside_timeline ringside_perf
    PRIVATE PkgConfig::drm PkgConfig::pci)
