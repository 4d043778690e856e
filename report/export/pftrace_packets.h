// A Perfetto trace is a list of packets. This collects them, and writes them out deflated.
#pragma once

#include <protozero/pbf_builder.hpp>

#include <cstdint>
#include <optional>
#include <string>

#include "base/time.h"
#include "report/export/export.h"
#include "report/export/pftrace_fields.h"

namespace ringside::pftrace {

// A message inside another ends when its builder does.
template <class Fields>
using Message = protozero::pbf_builder<Fields>;

// Each has interned data of its own.
enum class Sequence : std::uint32_t { main = 1, samples };

class Packets {
public:
    explicit Packets(Writer write) : write_(std::move(write)) {}

    // `fill` gets the packet's builder. Packets need not come in the order of their times.
    void add(Sequence sequence, std::optional<Timestamp> time, const auto& fill) {
        {
            Message<Trace> trace{batch_};
            Message<TracePacket> packet{trace, Trace::packet};
            if (time) {
                packet.add_int64(TracePacket::timestamp, nanoseconds_of(*time));
            }
            packet.add_uint32(TracePacket::trusted_packet_sequence_id,
                              std::to_underlying(sequence));
            fill(packet);
        }
        if (batch_.size() >= kBatchSize) {
            flush();
        }
    }

    void flush();

private:
    // Perfetto wants each compressed packet to be under 512 KiB.
    static constexpr std::size_t kBatchSize = 256 << 10;

    Writer write_;
    std::string batch_;
};

}  // namespace ringside::pftrace
