#include "capture/import/perf_features.h"

#include "capture/recording/perf_data.h"

namespace ringside {
namespace {

void read_build_id(Record record, MappingDecoder& mappings) {
    constexpr std::uint16_t kHasSize = 1U << 15U;
    constexpr std::size_t kLongestId = 20;
    ByteReader reader{record.body()};
    reader.take(sizeof(Pid));
    const Bytes id = reader.take(kLongestId);
    const std::size_t size = reader.read<std::uint32_t>() & UINT8_MAX;
    const std::string path{reader.read_c_string()};
    const auto mode = record.misc() & PERF_RECORD_MISC_CPUMODE_MASK;
    if (mode == PERF_RECORD_MISC_KERNEL || mode == PERF_RECORD_MISC_USER) {
        const bool is_shorter = (record.misc() & kHasSize) != 0 && size < id.size();
        mappings.add_build_id(path, build_id_text(is_shorter ? id.first(size) : id));
    }
}

void read_event_names(Bytes bytes, RecordDecoder& decoder) {
    ByteReader reader{bytes};
    const auto count = reader.read<std::uint32_t>();
    const auto attribute_size = reader.read<std::uint32_t>();
    for (std::uint32_t event = 0; event < count && !reader.overran(); ++event) {
        reader.take(attribute_size);
        const auto id_count = reader.read<std::uint32_t>();
        const std::string_view name = c_string_in(reader.take(reader.read<std::uint32_t>()));
        ByteReader ids{reader.take(id_count * sizeof(std::uint64_t))};
        decoder.name_event(ids.read<std::uint64_t>(), name);
    }
}

std::string_view read_feature_text(Bytes bytes) {
    ByteReader reader{bytes};
    return c_string_in(reader.take(reader.read<std::uint32_t>()));
}

}  // namespace

void read_perf_feature(std::uint64_t feature, Bytes bytes, Decoders& decoders) {
    RecordDecoder& decoder = decoders.records();
    if (feature == perf_data::kBuildIdFeature) {
        for_each_record(bytes, [&](Record record) { read_build_id(record, decoder.mappings()); });
    } else if (feature == perf_data::kEventNamesFeature) {
        read_event_names(bytes, decoder);
    } else if (feature == perf_data::kHostFeature) {
        decoder.mappings().set_host(read_feature_text(bytes));
    } else if (feature == perf_data::kReleaseFeature) {
        decoder.mappings().set_release(read_feature_text(bytes));
        decoders.apply(RunDescribed{.kernel = std::string{read_feature_text(bytes)}});
    } else if (feature == perf_data::kCpuModelFeature) {
        decoders.apply(RunDescribed{.cpu = std::string{read_feature_text(bytes)}});
    } else if (feature == perf_data::kMemoryFeature) {
        const auto kibibytes = ByteReader{bytes}.read<std::int64_t>();
        const bool is_possible = kibibytes > 0 && kibibytes < INT64_MAX / 1024;
        decoders.apply(RunDescribed{.memory_bytes = is_possible ? 1024 * kibibytes : 0});
    }
}

void read_perf_record(Record record, Decoders& decoders) {
    RecordDecoder& decoder = decoders.records();
    ByteReader reader{record.body()};
    const auto kind = reader.read<std::uint64_t>();
    if (record.type() == perf_data::kBuildId) {
        read_build_id(record, decoder.mappings());
    } else if (record.type() == perf_data::kFeature) {
        read_perf_feature(kind, reader.rest(), decoders);
    } else if (record.type() == perf_data::kEventUpdate && kind == perf_data::kUpdatesName) {
        const auto id = reader.read<std::uint64_t>();
        decoder.name_event(id, reader.read_c_string());
    }
}

}  // namespace ringside
