// Polls the wires of all the processes that have brought one.
#pragma once

#include <list>
#include <memory>

#include "sources/presents/wire_listener.h"
#include "sources/presents/wire_reader.h"

namespace ringside {

class FrameHub {
public:
    // `sources` says which of the layer and the shim the command has been given.
    FrameHub(std::unique_ptr<WireListener> listener, std::vector<SourceStatus> sources)
        : listener_(std::move(listener)), sources_(std::move(sources)) {}

    // For where only /proc tells who is who, which can miss a short-lived process.
    void introduce_processes() { introduces_ = true; }

    [[nodiscard]] Notes start(Timestamp now);
    [[nodiscard]] Notes poll(Timestamp now, bool is_last);
    [[nodiscard]] Timestamp due() const { return due_; }

private:
    struct Connection {
        WireReader reader;
        UniqueFd process;  // Readable once the process has ended.
        bool has_ended = false;
    };

    void connect(WireArrival arrival, Notes& notes);
    [[nodiscard]] Duration period() const;

    std::unique_ptr<WireListener> listener_;
    std::vector<SourceStatus> sources_;
    std::list<Connection> connections_;
    bool introduces_ = false;
    Timestamp due_ = kTimeZero;
};

}  // namespace ringside
