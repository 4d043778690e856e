// Turns the printed details of an event back into a raw record, so that ftrace text passes through
// the same decoders as everything else.
#pragma once

#include <string_view>
#include <vector>

#include "capture/ftrace/ftrace_line.h"
#include "perf/records/tracepoint_format.h"

namespace ringside {

// One way in which an event is printed.
class PrintedEvent {
public:
    // Every known way for the event of that name. An unknown event gets one with no fields.
    static std::vector<PrintedEvent> ways_to_print(std::string_view name);

    // The format of the records that encode() makes.
    [[nodiscard]] const TracepointFormat& format() const { return format_; }

    // False if its details were not printed this way.
    [[nodiscard]] bool encode(const FtraceLine& line, ByteBuffer& raw) const;

private:
    enum class Kind : std::uint8_t {
        skipped,
        decimal,
        hexadecimal,
        letter,
        queue,
        state,
        text,
        rest
    };

    // Literal text, and then a value.
    struct Piece {
        std::string_view literal;
        Kind kind;
        Field field;
    };

    PrintedEvent(std::string_view system, std::string_view name, std::string_view pattern);

    [[nodiscard]] bool match(std::size_t index, std::string_view text, ByteBuffer& raw) const;
    static bool store(const Piece& piece, std::string_view value, ByteBuffer& raw);

    TracepointFormat format_;
    std::vector<Piece> pieces_;
};

}  // namespace ringside
