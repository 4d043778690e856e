ringside_library(capture
    SOURCES
    recording/compression.cpp recording/dump.cpp recording/notes.cpp
    recording/recording_format.cpp recording/tracing_data.cpp
    capture.cpp checkpoint.cpp decoders.cpp
    import/closeup.cpp import/file_capture.cpp import/file_reader.cpp import/foreign_formats.cpp
    import/ftrace_line.cpp import/ftrace_text_reader.cpp import/input_stream.cpp
    import/perf_data_reader.cpp import/perf_features.cpp import/printed_event.cpp
    import/record_sorter.cpp
    import/trace_dat_library.cpp import/trace_dat_reader.cpp import/xentrace_reader.cpp
    import/trace_text.cpp import/unread_kinds.cpp
    live/broker_rights.cpp live/channel_plans.cpp live/flight_recorder.cpp
    live/live_capture.cpp live/live_sources.cpp live/new_drivers.cpp live/polled_sources.cpp
    live/profile_sources.cpp live/pump.cpp
    live/recent_records.cpp live/recording_writer.cpp live/rights_advice.cpp live/shedder.cpp
    live/trigger_catcher.cpp
    PUBLIC ringside_query ringside_gpu ringside_sources
    PRIVATE PkgConfig::tracecmd PkgConfig::traceevent PkgConfig::zstd ZLIB::ZLIB)
