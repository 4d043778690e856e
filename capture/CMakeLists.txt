ringside_library(capture
    SOURCES channel_plans.cpp compression.cpp decoders.cpp file_capture.cpp flight_recorder.cpp
        input_stream.cpp live_capture.cpp live_sources.cpp notes.cpp perf_data_reader.cpp
        proc_files.cpp proc_scanner.cpp pump.cpp recent_records.cpp record_sorter.cpp
        recording_format.cpp recording_writer.cpp rights_advice.cpp tracing_data.cpp
    PUBLIC ringside_base ringside_timeline ringside_perf ringside_gpu
    PRIVATE PkgConfig::zstd)
