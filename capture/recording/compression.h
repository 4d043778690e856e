// zstd as perf uses it: one stream, cut into records, that holds other records.
#pragma once

#include <zstd.h>

#include <functional>

#include "base/bytes.h"
#include "base/error.h"
#include "base/owned.h"

namespace ringside {

class Compressor {
public:
    // The record that tells perf how to unpack what follows.
    static void append_announcement(ByteBuffer& stream);

    // All of `records` can be unpacked from what this appends, with nothing that comes later.
    [[nodiscard]] Result<> append_compressed(ByteBuffer& stream, Bytes records);
    // The same in frames of their own, which need nothing that came before either.
    [[nodiscard]] Result<> append_frames(ByteBuffer& stream, Bytes records);

private:
    Result<> append_pieces(ByteBuffer& stream, Bytes records, int level, ZSTD_EndDirective ending);

    Owned<ZSTD_CCtx, ZSTD_freeCCtx> context_{ZSTD_createCCtx()};
    ByteBuffer piece_;
};

class Decompressor {
public:
    // Passes what `packed` holds to `take`, in pieces of bounded size.
    [[nodiscard]] Result<> unpack(Bytes packed, const std::function<Result<>(Bytes)>& take);

private:
    Owned<ZSTD_DCtx, ZSTD_freeDCtx> context_{ZSTD_createDCtx()};
    ByteBuffer piece_ = ByteBuffer(ZSTD_DStreamOutSize());
    std::uint64_t allowance_ = 16 << 20;  // How much more may come out.
};

}  // namespace ringside
