// Turns the records of mapped code into events, with what a file's header adds to them.
#pragma once

#include <map>
#include <string>

#include "perf/records/record.h"
#include "timeline/events/event_sink.h"

namespace ringside {

// In hexadecimal.
[[nodiscard]] std::string build_id_text(Bytes id);

class MappingDecoder {
public:
    explicit MappingDecoder(EventSink& sink) : sink_(sink) {}

    // From perf's table, for the records that have none of their own.
    void add_build_id(const std::string& path, const std::string& id);
    void set_host(std::string_view host) { kernel_.host = host; }
    void set_release(std::string_view release) { kernel_.release = release; }
    void decode(Record record);

    [[nodiscard]] const RecordedKernel& kernel() const { return kernel_; }

private:
    EventSink& sink_;
    std::map<std::string, std::string> build_ids_;  // By path. Empty if two files had one path.
    RecordedKernel kernel_;
};

}  // namespace ringside
