#include "report/export/pftrace_packets.h"

#include <zlib.h>

namespace ringside::pftrace {
namespace {

std::optional<std::string> deflate_batch(std::string_view batch) {
    uLongf size = compressBound(batch.size());
    std::string deflated(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(deflated.data()), &size,
                 reinterpret_cast<const Bytef*>(batch.data()), batch.size()) != Z_OK) {
        return std::nullopt;
    }
    deflated.resize(size);
    return deflated;
}

}  // namespace

void Packets::flush() {
    if (batch_.empty()) {
        return;
    }
    // Without the memory to deflate them, the packets are as good as they are.
    if (const std::optional<std::string> deflated = deflate_batch(batch_)) {
        batch_.clear();
        Message<Trace> trace{batch_};
        Message<TracePacket>{trace, Trace::packet}.add_bytes(TracePacket::compressed_packets,
                                                             *deflated);
    }
    write_(batch_);
    batch_.clear();
}

}  // namespace ringside::pftrace
