#include "capture/recording/compression.h"

#include <linux/perf_event.h>

#include <array>

#include "capture/recording/perf_data.h"

namespace ringside {
namespace {

constexpr int kLevel = 1;
// Frames are made all the time, and seldom saved. Records shrink nearly as much at this level.
constexpr int kLevelOfFrames = -1;
// A record's size has 16 bits. This much fits even if it does not shrink at all.
constexpr std::size_t kChunk = 60000;
// perf unpacks each record into a buffer of this size, which must be a whole number of pages.
constexpr std::uint32_t kUnpackingBuffer = 30 * 4096;
// Real recordings shrink to a twentieth at best.
constexpr std::uint64_t kLargestRatio = 500;

}  // namespace

void Compressor::append_announcement(ByteBuffer& stream) {
    constexpr std::uint32_t kZstd = 1;
    // A version, the method, its level, the ratio, the size of perf's buffer, and padding.
    constexpr std::array<std::uint32_t, 6> kFields{0, kZstd, kLevel, 0, kUnpackingBuffer, 0};
    append(stream, perf_event_header{perf_data::kFeature, 0, 16 + sizeof kFields});
    append(stream, perf_data::kCompressionFeature);
    append(stream, kFields);
}

Result<> Compressor::append_compressed(ByteBuffer& stream, Bytes records) {
    return append_pieces(stream, records, kLevel, ZSTD_e_flush);
}

// zstd compresses a frame where it lies if it gets all of it in one call.
Result<> Compressor::append_frames(ByteBuffer& stream, Bytes records) {
    ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only);
    return append_pieces(stream, records, kLevelOfFrames, ZSTD_e_end);
}

Result<> Compressor::append_pieces(ByteBuffer& stream, Bytes records, int level,
                                   ZSTD_EndDirective ending) {
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, level);
    piece_.resize(UINT16_MAX - sizeof(perf_event_header));
    while (!records.empty()) {
        ZSTD_inBuffer input{records.data(), std::min(records.size(), kChunk), 0};
        ZSTD_outBuffer output{piece_.data(), piece_.size(), 0};
        if (const std::size_t left = ZSTD_compressStream2(context_.get(), &output, &input, ending);
            left != 0) {
            return fail("zstd cannot compress: {}", ZSTD_getErrorName(left));
        }
        const auto size = static_cast<std::uint16_t>(sizeof(perf_event_header) + output.pos);
        append(stream, perf_event_header{perf_data::kCompressed, 0, size});
        append_bytes(stream, Bytes{piece_}.first(output.pos));
        records = records.subspan(input.size);
    }
    return {};
}

Result<> Decompressor::unpack(Bytes packed, const std::function<Result<>(Bytes)>& take) {
    ZSTD_inBuffer input{packed.data(), packed.size(), 0};
    allowance_ += kLargestRatio * packed.size();
    for (bool more = true; more;) {
        ZSTD_outBuffer output{piece_.data(), piece_.size(), 0};
        const std::size_t status = ZSTD_decompressStream(context_.get(), &output, &input);
        if (ZSTD_isError(status) != 0) {
            return fail("its compressed data is damaged ({})", ZSTD_getErrorName(status));
        }
        if (output.pos > allowance_) {
            return fail("it unpacks to more than {} times its size", kLargestRatio);
        }
        allowance_ -= output.pos;
        TRY(take(Bytes{piece_}.first(output.pos)));
        more = input.pos < input.size || output.pos == output.size;
    }
    return {};
}

}  // namespace ringside
