#include "capture/recording/compression.h"

#include <linux/perf_event.h>

#include <array>

#include "capture/recording/perf_data.h"

namespace ringside {
namespace {

constexpr int kLevel = 1;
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
    return append_pieces(stream, records, ZSTD_e_flush);
}

Result<> Compressor::append_frame(ByteBuffer& stream, Bytes records) {
    ZSTD_CCtx_reset(context_.get(), ZSTD_reset_session_only);
    ZSTD_CCtx_setPledgedSrcSize(context_.get(), records.size());  // It then needs less memory.
    return append_pieces(stream, records, ZSTD_e_end);
}

Result<> Compressor::append_pieces(ByteBuffer& stream, Bytes records, ZSTD_EndDirective last) {
    ZSTD_CCtx_setParameter(context_.get(), ZSTD_c_compressionLevel, kLevel);
    while (!records.empty()) {
        const std::size_t start = stream.size();
        stream.resize(start + UINT16_MAX);
        ZSTD_inBuffer input{records.data(), std::min(records.size(), kChunk), 0};
        ZSTD_outBuffer output{&stream[start], UINT16_MAX, sizeof(perf_event_header)};
        const std::size_t left = ZSTD_compressStream2(
            context_.get(), &output, &input, input.size == records.size() ? last : ZSTD_e_flush);
        if (left != 0) {
            return fail("zstd cannot compress: {}", ZSTD_getErrorName(left));
        }
        const perf_event_header header{perf_data::kCompressed, 0,
                                       static_cast<std::uint16_t>(output.pos)};
        std::memcpy(&stream[start], &header, sizeof header);
        stream.resize(start + output.pos);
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
