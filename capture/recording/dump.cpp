#include "capture/recording/dump.h"

#include "base/system/files.h"
#include "base/system/patient_output.h"
#include "capture/recording/compression.h"
#include "perf/records/record.h"

namespace ringside {
namespace {

Result<ByteBuffer> unpack_block(const RecordBlock& block, Decompressor& decompressor) {
    ByteBuffer records;
    const auto take = [&records](Bytes piece) {
        append_bytes(records, piece);
        return Result<>{};
    };
    Bytes rest = block.bytes;
    while (const auto record = first_record(rest)) {
        TRY(decompressor.unpack(record->body(), take));
        rest = rest.subspan(record->bytes.size());
    }
    return records;
}

}  // namespace

Result<std::uint64_t> Dump::write_to(int fd, bool compress) const {
    std::uint64_t size = 0;
    const auto write = [&](Bytes bytes) {
        size += bytes.size();
        return write_patiently(fd, bytes);
    };
    ByteBuffer opening = header;
    if (compress) {
        Compressor::append_announcement(opening);
    }
    TRY(write(opening));

    Compressor compressor;
    Decompressor decompressor;
    for (const SharedBlock& block : blocks) {
        if (block->is_packed == compress) {
            TRY(write(block->bytes));
        } else if (compress) {
            ByteBuffer packed;
            TRY(compressor.append_frames(packed, block->bytes));
            TRY(write(packed));
        } else {
            TRY(write(TRY(unpack_block(*block, decompressor))));
        }
    }
    return size;
}

Result<UniqueFd> Dump::to_memory_file() const {
    UniqueFd file = TRY(create_memory_file({}));
    if (const auto written = write_to(file.get(), true); !written) {
        return fail("cannot keep the dump in memory: {}", written.error().message);
    }
    lseek(file.get(), 0, SEEK_SET);
    return file;
}

}  // namespace ringside
