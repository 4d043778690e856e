ringside_library(capture
    SOURCES
    recording/compression.cpp recording/dump.cpp recording/notes.cpp recording/recording_format.cpp
    recording/tracing_data.cpp
    anonymise/anonymiser.cpp anonymise/logins.cpp anonymise/record_anonymiser.cpp
    anonymise/stand_ins.cpp anonymise/survey.cpp
    capture.cpp checkpoint.cpp decoders.cpp
    ftrace/ftrace_line.cpp ftrace/printed_event.cpp
    import/closeup.cpp import/file_capture.cpp import/file_mapping.cpp import/file_reader.cpp
    import/foreign_formats.cpp
    import/ftrace_text_reader.cpp import/input_stream.cpp import/perf_data_reader.cpp
    import/perf_features.cpp import/record_sorter.cpp import/recording_copy.cpp
    import/trace_dat_library.cpp import/trace_dat_reader.cpp import/trace_text.cpp
    import/unread_kinds.cpp import/xentrace_reader.cpp
    sinks/recent_records.cpp sinks/recording_writer.cpp sinks/trigger_catcher.cpp
    live/broker_rights.cpp live/channel_plans.cpp live/flight_recorder.cpp live/live_capture.cpp
    live/live_dumps.cpp live/live_pauses.cpp live/live_sources.cpp live/new_drivers.cpp
    live/polled_sources.cpp live/profile_sources.cpp live/pump.cpp live/rights_advice.cpp
    live/run_description.cpp live/shedder.cpp live/stretch_recorder.cpp
    PUBLIC ringside_query ringside_gpu ringside_sources
    PRIVATE PkgConfig::tracecmd PkgConfig::traceevent PkgConfig::zstd ZLIB::ZLIB)
