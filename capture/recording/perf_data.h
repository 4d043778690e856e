// The parts of the perf.data format that are perf's own and not the kernel's.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace ringside::perf_data {

inline constexpr std::string_view kMagic = "PERFILE2";
inline constexpr std::string_view kSwappedMagic = "2ELIFREP";
inline constexpr std::string_view kAncientMagic = "PERFFILE";

// A stream in pipe mode opens with the magic and this size, and has only records after that.
inline constexpr std::uint64_t kPipeHeaderSize = 16;

struct Section {
    std::uint64_t offset;
    std::uint64_t size;
};

struct FileHeader {
    std::array<char, 8> magic;
    std::uint64_t size;
    std::uint64_t attribute_size;  // Of one entry: the attributes, then a Section of ids.
    Section attributes;
    Section data;
    Section event_types;
    std::array<std::uint64_t, 4> features;  // Each set bit has a Section after the data.
};

// Record types.
inline constexpr std::uint32_t kFirstOwnType = 64;
inline constexpr std::uint32_t kAttributes = 64;
inline constexpr std::uint32_t kTracingData = 66;  // Its payload follows the record.
inline constexpr std::uint32_t kBuildId = 67;
inline constexpr std::uint32_t kFinishedRound = 68;
inline constexpr std::uint32_t kAuxTrace = 71;  // So does this one's.
inline constexpr std::uint32_t kEventUpdate = 78;
inline constexpr std::uint32_t kFeature = 80;
inline constexpr std::uint32_t kCompressed = 81;
inline constexpr std::uint32_t kCompressedAligned = 83;

// The kind of update that names an event.
inline constexpr std::uint64_t kUpdatesName = 2;

// Feature numbers.
inline constexpr std::uint64_t kTracingDataFeature = 1;
inline constexpr std::uint64_t kBuildIdFeature = 2;
inline constexpr std::uint64_t kHostFeature = 3;
inline constexpr std::uint64_t kReleaseFeature = 4;
inline constexpr std::uint64_t kCpuModelFeature = 8;
inline constexpr std::uint64_t kMemoryFeature = 10;
inline constexpr std::uint64_t kEventNamesFeature = 12;
inline constexpr std::uint64_t kFolderFeature = 24;
inline constexpr std::uint64_t kCompressionFeature = 27;

}  // namespace ringside::perf_data
