#include "capture/import/perf_data_reader.h"

#include <algorithm>
#include <bit>
#include <tuple>

#include "capture/decoders.h"
#include "capture/import/foreign_formats.h"
#include "capture/import/perf_features.h"
#include "capture/import/record_sorter.h"
#include "capture/recording/compression.h"
#include "capture/recording/notes.h"
#include "capture/recording/perf_data.h"
#include "capture/recording/tracing_data.h"
#include "perf/decode/record_batcher.h"

namespace ringside {
namespace {

using perf_data::FileHeader;
using perf_data::Section;

// Far above what real recordings hold. They keep a damaged size from becoming an allocation.
constexpr std::uint64_t kMetadataLimit = 64 << 20;
constexpr std::size_t kEventLimit = 16384;
constexpr std::size_t kIdLimit = 1 << 22;
constexpr std::size_t kFormatSetLimit = 4;

// Fields that a newer perf added are ignored, and those that an older one lacked are zero.
perf_event_attr read_attributes(Bytes bytes) {
    perf_event_attr attributes{};
    std::ranges::copy(bytes.first(std::min(bytes.size(), sizeof attributes)),
                      reinterpret_cast<std::byte*>(&attributes));
    return attributes;
}

bool has_broken_header(Bytes bytes) {
    return bytes.size() >= sizeof(perf_event_header) &&
           load<perf_event_header>(bytes).size < sizeof(perf_event_header);
}

class PerfDataReader final : public FileReader {
public:
    using FileReader::FileReader;

    Result<> read_header();
    Result<bool> step() override;
    Result<> finish(bool at_end) override;
    [[nodiscard]] bool can_be_resumed() const override {
        return decoders_.clock().has_notes() && !decompressor_ && !has_late_event_ && to_skip_ == 0;
    }
    Result<> skip_to(std::uint64_t position) override;

private:
    Result<> read_file_header();
    [[nodiscard]] Result<ByteBuffer> read_section(Section section) const;
    Result<> read_attribute_table(const FileHeader& header);
    [[nodiscard]] Result<ByteBuffer> read_feature(const FileHeader& header,
                                                  std::uint64_t feature) const;
    Result<> read_features(const FileHeader& header);

    Result<> add_event(Bytes attributes, Bytes ids);
    Result<> add_formats(Bytes tracing_data);
    [[nodiscard]] Bytes data_available() const;
    Result<bool> take_next();
    Result<> take_outer(Record record);
    Result<> take_unpacked(Bytes piece);
    Result<> take_inner(Record record);
    std::size_t take_samples(Bytes bytes, const std::shared_ptr<const FileMapping>& mapping);

    RecordBatcher batcher_{decoders_.records(), decoders_.sink()};
    RecordSorter sorter_{[this](Record record) { return decoders_.records().time_of(record); },
                         [this](Bytes records) { batcher_.add(records); }};
    std::optional<Decompressor> decompressor_;
    ByteBuffer unpacked_;  // A record can span two compressed ones.
    std::optional<std::uint64_t> data_end_;
    std::uint64_t to_skip_ = 0;
    std::uint64_t pages_lost_at_start_ = FileMapping::pages_lost();
    std::size_t event_count_ = 0;
    std::size_t id_count_ = 0;
    std::size_t format_sets_ = 0;
    bool has_late_event_ = false;  // As when a CPU has come since the start.
    bool damaged_ = false;
    bool is_unfinished_ = false;
};

Result<> PerfDataReader::read_header() {
    TRY(input_.fill_to(perf_data::kPipeHeaderSize));
    ByteReader reader{input_.available()};
    const std::string_view magic = text_of(reader.take(perf_data::kMagic.size()));
    if (magic == perf_data::kSwappedMagic) {
        return fail("it is perf.data from a big-endian machine, which ringside does not read");
    }
    if (magic == perf_data::kAncientMagic) {
        return fail("it is perf.data from before Linux 3.4, which ringside does not read");
    }
    if (reader.read<std::uint64_t>() != perf_data::kPipeHeaderSize) {
        return read_file_header();
    }
    input_.consume(perf_data::kPipeHeaderSize);
    return {};
}

Result<ByteBuffer> PerfDataReader::read_section(Section section) const {
    if (section.size > kMetadataLimit) {
        return fail("its header is damaged: a section claims {} bytes", section.size);
    }
    return input_.read_at(section.offset, section.size);
}

Result<> PerfDataReader::read_file_header() {
    TRY(input_.make_seekable());
    const auto bytes = input_.read_at(0, sizeof(FileHeader));
    if (!bytes) {
        return fail("it is cut short inside its perf.data header; copy or record it again");
    }
    const auto header = load<FileHeader>(*bytes);
    if ((header.features[0] >> perf_data::kFolderFeature & 1U) != 0) {
        return fail("its events are in the files beside it; record without --threads");
    }
    TRY(read_attribute_table(header));
    // perf writes the size of the data, and the formats after it, only when it exits.
    if (header.data.size == 0) {
        is_unfinished_ = true;
        warnings_.emplace_back("perf did not finish writing it; reading what is there");
    } else {
        data_end_ = header.data.offset + header.data.size;
        // If the data is cut, finish() says so, and that the formats after it are gone.
        if (const auto formats = read_features(header); !formats && data_end_ <= input_.size()) {
            warnings_.push_back(formats.error().message);
        }
    }
    input_.seek(header.data.offset);
    return {};
}

Result<> PerfDataReader::read_attribute_table(const FileHeader& header) {
    if (header.attribute_size < PERF_ATTR_SIZE_VER0 + sizeof(Section)) {
        return fail("its perf.data header is damaged: events of {} bytes", header.attribute_size);
    }
    const ByteBuffer table = TRY(read_section(header.attributes));
    for (Bytes rest = table; rest.size() >= header.attribute_size;
         rest = rest.subspan(header.attribute_size)) {
        const Bytes attributes = rest.first(header.attribute_size - sizeof(Section));
        TRY(add_event(attributes, TRY(read_section(load<Section>(rest, attributes.size())))));
    }
    return {};
}

// Empty if the file does not have it.
Result<ByteBuffer> PerfDataReader::read_feature(const FileHeader& header,
                                                std::uint64_t feature) const {
    const std::uint64_t bit = std::uint64_t{1} << feature;
    if ((header.features[0] & bit) == 0) {
        return {};
    }
    const auto earlier = static_cast<std::uint64_t>(std::popcount(header.features[0] & (bit - 1)));
    const std::uint64_t entry = header.data.offset + header.data.size + earlier * sizeof(Section);
    return read_section(load<Section>(TRY(input_.read_at(entry, sizeof(Section)))));
}

Result<> PerfDataReader::read_features(const FileHeader& header) {
    for (const std::uint64_t feature :
         {perf_data::kBuildIdFeature, perf_data::kHostFeature, perf_data::kReleaseFeature,
          perf_data::kCpuModelFeature, perf_data::kMemoryFeature, perf_data::kEventNamesFeature}) {
        read_perf_feature(feature, read_feature(header, feature).value_or(ByteBuffer{}), decoders_);
    }
    const ByteBuffer formats = TRY(read_feature(header, perf_data::kTracingDataFeature));
    return formats.empty() ? Result<>{} : add_formats(formats);
}

Result<> PerfDataReader::add_event(Bytes attributes, Bytes ids) {
    const perf_event_attr event = read_attributes(attributes);
    if (++event_count_ > kEventLimit) {
        return fail("it has more than {} events, which no real recording does", kEventLimit);
    }
    if (id_count_ += ids.size() / sizeof(std::uint64_t); id_count_ > kIdLimit) {
        return fail("its events have more than {} ids, which no real recording does", kIdLimit);
    }
    if (is_note_event(event) && event.config2 > kFormatVersion) {
        return fail(
            "it has recording format {}, and this ringside reads up to {}; upgrade ringside",
            event.config2, kFormatVersion);
    }
    std::vector<std::uint64_t> numbers;
    for (ByteReader reader{ids}; reader.rest().size() >= sizeof(std::uint64_t);) {
        numbers.push_back(reader.read<std::uint64_t>());
    }
    batcher_.flush();
    has_late_event_ |= decoders_.clock().now() != kTimeZero;
    decoders_.records().add_event(event, numbers);
    return {};
}

Result<> PerfDataReader::add_formats(Bytes tracing_data) {
    if (++format_sets_ > kFormatSetLimit) {
        return fail("it has more than {} sets of tracepoint formats", kFormatSetLimit);
    }
    const std::vector<FormatText> texts = TRY(parse_tracing_data(tracing_data));
    batcher_.flush();
    // An event that is left without a format is reported by finish().
    for (const TracepointFormat& format : TRY(parse_foreign_formats(texts))) {
        decoders_.records().add_format(format);
    }
    return {};
}

Result<> PerfDataReader::take_inner(Record record) {
    RecordDecoder& decoder = decoders_.records();
    if (record.type() == perf_data::kAttributes) {
        ByteReader reader{record.body()};
        const std::uint32_t size = read_attributes(record.body()).size;
        const Bytes attributes = reader.take(size == 0 ? PERF_ATTR_SIZE_VER0 : size);
        return reader.overran() ? fail("an event's attributes are cut short")
                                : add_event(attributes, reader.rest());
    }
    if (record.type() == perf_data::kFinishedRound) {
        sorter_.end_round();
    } else if (record.type() >= perf_data::kFirstOwnType) {
        read_perf_record(record, decoders_);
    } else {
        // ringside wrote its records in the order in which it decoded them, stragglers included.
        const Timestamp time = decoders_.clock().has_notes() ? kTimeZero : decoder.time_of(record);
        if (time == kTimeZero) {
            batcher_.flush();
            decoder.decode(record);
        } else {
            sorter_.add({record.bytes, time});
        }
    }
    return {};
}

// Takes the samples at the start of `bytes` a run at a time, and returns their size.
std::size_t PerfDataReader::take_samples(Bytes bytes,
                                         const std::shared_ptr<const FileMapping>& mapping) {
    RecordDecoder& decoder = decoders_.records();
    const Run run = decoder.run_of_samples(bytes);
    if (decoders_.clock().has_notes()) {
        batcher_.add(run.records);
    } else {
        sorter_.add(run, mapping);
    }
    return run.records.size();
}

Result<> PerfDataReader::take_unpacked(Bytes piece) {
    append_bytes(unpacked_, piece);
    Bytes rest = unpacked_;
    while (const auto record = first_record(rest)) {
        const std::size_t taken = take_samples(rest, nullptr);
        if (taken == 0) {
            TRY(take_inner(*record));
        }
        rest = rest.subspan(taken == 0 ? record->bytes.size() : taken);
    }
    if (has_broken_header(rest)) {
        return fail("a compressed record has no size");
    }
    unpacked_.erase(unpacked_.begin(), unpacked_.end() - std::ssize(rest));
    return {};
}

Result<> PerfDataReader::take_outer(Record record) {
    ByteReader reader{record.body()};
    if (record.type() == perf_data::kCompressed || record.type() == perf_data::kCompressedAligned) {
        const Bytes packed = record.type() == perf_data::kCompressed
                                 ? record.body()
                                 : reader.take(reader.read<std::uint64_t>());
        Decompressor& decompressor = decompressor_ ? *decompressor_ : decompressor_.emplace();
        return decompressor.unpack(packed, [this](Bytes piece) { return take_unpacked(piece); });
    }
    if (record.type() == perf_data::kAuxTrace) {
        to_skip_ = reader.read<std::uint64_t>();
        return {};
    }
    return take_inner(record);
}

Bytes PerfDataReader::data_available() const {
    const Bytes bytes = input_.available();
    const std::uint64_t end = std::max(data_end_.value_or(UINT64_MAX), input_.position());
    return bytes.first(std::min<std::uint64_t>(bytes.size(), end - input_.position()));
}

// False when the next record has not arrived in full.
Result<bool> PerfDataReader::take_next() {
    const Bytes bytes = data_available();
    if (to_skip_ > 0) {
        const std::size_t skipped = std::min<std::uint64_t>(to_skip_, bytes.size());
        input_.consume(skipped);
        to_skip_ -= skipped;
        return to_skip_ == 0;
    }
    if (const std::size_t taken = take_samples(bytes, input_.mapping()); taken > 0) {
        input_.consume(taken);
        return true;
    }
    const auto record = first_record(bytes);
    if (!record) {
        return has_broken_header(bytes) ? fail("a record has no size") : Result<bool>{false};
    }
    std::size_t size = record->bytes.size();
    if (record->type() == perf_data::kTracingData) {
        const auto payload = ByteReader{record->body()}.read<std::uint32_t>();
        if (payload > kMetadataLimit) {
            return fail("its tracepoint formats claim {} bytes", payload);
        }
        if (bytes.size() < size + payload) {
            return false;
        }
        TRY(add_formats(bytes.subspan(size, payload)));
        size += payload;
    } else {
        TRY(take_outer(*record));
    }
    input_.consume(size);
    return true;
}

Result<> PerfDataReader::skip_to(std::uint64_t position) {
    while (true) {
        const auto record = first_record(data_available());
        if (record && record->type() < perf_data::kFirstOwnType) {
            input_.seek(position);
            return {};
        }
        if (!(record && TRY(take_next())) && !TRY(input_.fill())) {
            return fail("it has been cut since it was opened");
        }
    }
}

Result<bool> PerfDataReader::step() {
    const bool more = TRY(input_.fill());
    Result<bool> taken = true;
    while (taken && *taken) {
        taken = take_next();
    }
    batcher_.flush();
    if (!taken) {
        if (!decoders_.records().has_events()) {
            return std::unexpected(taken.error());
        }
        warnings_.push_back(fmt::format("it is damaged at byte {} ({}); the rest is left out",
                                        input_.position(), taken.error().message));
        damaged_ = true;
        return false;
    }
    return more && input_.position() + input_.available().size() < data_end_.value_or(UINT64_MAX);
}

Result<> PerfDataReader::finish(bool at_end) {
    sorter_.flush();
    batcher_.flush();
    const RecordDecoder& decoder = decoders_.records();
    if (at_end && !decoder.has_events()) {
        return fail("it ends before it has described any event; copy or record it again");
    }
    const bool is_cut = !data_available().empty() || !unpacked_.empty() || to_skip_ > 0 ||
                        input_.position() < data_end_.value_or(0) ||
                        (decoders_.clock().has_notes() && !decoders_.saw_end());
    if (at_end && is_cut && !damaged_) {
        warn_of_cut(true);
    } else if (damaged_ || (at_end && is_unfinished_)) {
        decoders_.clock().report_cut();
    }
    if (FileMapping::pages_lost() != pages_lost_at_start_) {
        warnings_.emplace_back("it was cut while it was being read; what had gone is left out");
    }
    if (decoder.lacks_formats()) {
        warnings_.emplace_back("the formats of its tracepoints are missing, so those are left out");
    }
    return {};
}

}  // namespace

bool looks_like_perf_data(Bytes start) {
    const std::string_view text = text_of(start);
    return text.starts_with(perf_data::kMagic) || text.starts_with(perf_data::kSwappedMagic) ||
           text.starts_with(perf_data::kAncientMagic);
}

Result<std::unique_ptr<FileReader>> open_perf_data(InputStream& input, Decoders& decoders) {
    auto reader = std::make_unique<PerfDataReader>(input, decoders);
    TRY(reader->read_header());
    input.read_in_place();
    return reader;
}

}  // namespace ringside
