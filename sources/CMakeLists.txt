ringside_library(sources
    SOURCES
    proc/command_tree.cpp proc/cpu_watch.cpp proc/find_program.cpp proc/missed_exits.cpp
    proc/proc_files.cpp proc/proc_scanner.cpp
    cgroups/cgroup_decoder.cpp cgroups/cgroup_files.cpp cgroups/contention_watch.cpp
    cgroups/container_names.cpp cgroups/guest_names.cpp
    cgroups/owner_watch.cpp
    waits/memory_limits.cpp waits/memory_watch.cpp waits/wait_decoder.cpp
    sensors/cpu_places.cpp sensors/gauges.cpp sensors/system_watch.cpp
    virt/kvm_decoder.cpp virt/xen_record.cpp virt/xen_trace.cpp virt/xen_watch.cpp
    counters/count_splitter.cpp counters/counter_choices.cpp counters/counter_names.cpp
    counters/counter_watch.cpp counters/cpu_counter.cpp counters/libpfm.cpp
    counters/open_counter.cpp counters/resctrl.cpp counters/sampled_counter.cpp
    counters/workload_counter.cpp
    binaries/code_layout.cpp binaries/debug_files.cpp binaries/demangle.cpp binaries/eh_frame.cpp
    binaries/elf_file.cpp binaries/elf_symbols.cpp binaries/file_window.cpp binaries/pe_symbols.cpp
    binaries/name_store.cpp binaries/plt_stubs.cpp binaries/symbol_table.cpp
    symbols/code_files.cpp symbols/debuginfod.cpp symbols/process_code.cpp symbols/process_maps.cpp
    symbols/running_kernel.cpp symbols/symboliser.cpp symbols/table_cache.cpp
    stacks/frame_expression.cpp stacks/stack_stream.cpp stacks/stack_walk.cpp stacks/stack_watch.cpp
    stacks/sleep_watch.cpp stacks/system_call.cpp
    stacks/thread_state.cpp stacks/unwind_table.cpp stacks/unwinder.cpp
    presents/fifo_words.cpp presents/frame_fifo.cpp presents/frame_hub.cpp presents/graphics_watch.cpp
    presents/injection.cpp presents/uprobes.cpp presents/wire_listener.cpp presents/wire_reader.cpp
    steps/call_pairer.cpp steps/step_request.cpp steps/step_rings.cpp steps/step_sites.cpp
    steps/step_watch.cpp steps/workload_files.cpp
    PUBLIC ringside_perf
    PRIVATE PkgConfig::dw PkgConfig::elf PkgConfig::zstd ${IBERTY_LIBRARY} ZLIB::ZLIB
    nlohmann_json::nlohmann_json)
