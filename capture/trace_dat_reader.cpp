#include "capture/trace_dat_reader.h"

#include <sys/sendfile.h>

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

// trace-cmd.h includes tracefs.h and uses nothing of it. Version 1.6 of that is not valid C++.
#define _TRACE_FS_H  // NOLINT(bugprone-reserved-identifier)
extern "C" {
#include <trace-cmd.h>
}

#include "base/files.h"
#include "base/owned.h"
#include "base/trial.h"
#include "capture/decoders.h"
#include "capture/tracing_data.h"

namespace ringside {
namespace {

constexpr int kRecordsPerStep = 4096;

using Handle = Owned<tracecmd_input, tracecmd_close>;

Handle open_handle(int fd) {
    // Plugins only print, and would run code from the user's home folder.
    tracecmd_set_loglevel(TEP_LOG_NONE);
    const auto open = [fd] {
        lseek(fd, 0, SEEK_SET);
        return tracecmd_open_fd(fcntl(fd, F_DUPFD_CLOEXEC, 0), TRACECMD_FL_LOAD_NO_PLUGINS);
    };
    // Version 1.3 crashes while it cleans up after a file that it cannot open.
    return Handle{succeeds_in_trial([&] { return open() != nullptr; }) ? open() : nullptr};
}

// The library refuses a file that is shorter than its header says. A copy of its whole pages with
// a long hole after them reads as the same records and then empty pages. This helps only with
// version 6: version 7 keeps its table of contents at the end.
Result<UniqueFd> copy_with_hole(const InputStream& input) {
    constexpr off_t kHole = off_t{1} << 40U;
    ByteReader header{input.available().subspan(kTracingMagic.size())};
    const bool is_version_6 = header.read_c_string() == "6";
    header.take(2);
    const auto page_size = header.read<std::uint32_t>();
    if (!is_version_6 || page_size == 0) {
        return fail(
            "it is trace.dat, but damaged, of a version after 7, or cut short: version 7 keeps its "
            "index at the end");
    }
    UniqueFd copy = TRY(create_nameless_file());
    const auto kept = static_cast<off_t>(input.size().value_or(0) / page_size * page_size);
    off_t copied = 0;
    while (copied < kept &&
           sendfile(copy.get(), input.fd(), &copied, static_cast<std::size_t>(kept - copied)) > 0) {
    }
    if (copied < kept || ftruncate(copy.get(), kept + kHole) != 0) {
        return fail_system(errno, "it is cut short, and a copy to mend cannot be made in TMPDIR");
    }
    return copy;
}

// The library does not tell which clock a file has. The choice is in the header as tracefs showed
// it, in brackets among the others.
bool has_counting_clock(const InputStream& input) {
    constexpr std::uint64_t kLongestHeader = 32 << 20;
    constexpr std::array<std::string_view, 4> kChoices{"[x86-tsc]", "[ppc-tb]", "[counter] uptime",
                                                       "counter [uptime]"};
    constexpr std::uint64_t kPiece = 1 << 20;
    const std::uint64_t end = std::min(input.size().value_or(0), kLongestHeader);
    for (std::uint64_t start = 0; start < end; start += kPiece) {
        const auto piece = input.read_at(start, std::min(kPiece + 64, end - start));
        const auto is_chosen = [&](std::string_view choice) {
            return text_of(*piece).contains(choice);
        };
        if (piece && std::ranges::any_of(kChoices, is_chosen)) {
            return true;
        }
    }
    return false;
}

class TraceDatReader final : public FileReader {
public:
    using FileReader::FileReader;

    Result<> open();
    Result<bool> step() override;
    Result<> finish(bool at_end) override;
    [[nodiscard]] std::optional<double> progress() const override;

private:
    // One CPU's part of one buffer.
    struct Cursor {
        tracecmd_input* buffer;
        int cpu;
        Owned<tep_record, tracecmd_free_record> record;
    };

    static bool is_later(const Cursor& left, const Cursor& right) {
        return left.record->ts > right.record->ts;
    }

    void push(tracecmd_input* buffer, int cpu);
    const BoundTracepoint& tracepoint_of(tep_record& record);
    void decode(tep_record& record, CpuId cpu);

    std::vector<Handle> buffers_;  // The top one, then any instances.
    tep_handle* parser_ = nullptr;
    std::vector<Cursor> heap_;  // The oldest record is on top.
    std::unordered_map<int, BoundTracepoint> tracepoints_;
    std::unordered_set<int> named_threads_;
    std::uint64_t bytes_decoded_ = 0;
    bool is_cut_ = false;
};

Result<> TraceDatReader::open() {
    TRY(input_.make_seekable());
    TRY(input_.fill_to(kTracingMagic.size() + 8));
    Handle top = open_handle(input_.fd());
    if (!top) {
        is_cut_ = true;
        top = open_handle(TRY(copy_with_hole(input_)).get());
    }
    if (!top) {
        return fail("it is trace.dat, but its header is cut short or damaged; copy it again");
    }
    parser_ = tracecmd_get_tep(top.get());
    if (tep_is_file_bigendian(parser_)) {
        return fail(
            "it is from a big-endian machine; give ringside the text of `trace-cmd report -t`");
    }
    buffers_.push_back(std::move(top));
    for (int index = 0; index < tracecmd_buffer_instances(buffers_.front().get()); ++index) {
        if (Handle instance{tracecmd_buffer_instance_handle(buffers_.front().get(), index)}) {
            buffers_.push_back(std::move(instance));
        }
    }
    for (const Handle& buffer : buffers_) {
        for (int cpu = 0; cpu < std::min(tep_get_cpus(parser_), kCpuLimit); ++cpu) {
            decoders_.timeline().apply(CpuListed{CpuId{cpu}});
            push(buffer.get(), cpu);
        }
    }
    if (is_cut_ && heap_.empty()) {
        return fail("it is trace.dat, but cut short before its first event; copy it again");
    }
    if (has_counting_clock(input_)) {
        warnings_.emplace_back(
            "its clock counts ticks, so unless it was recorded with --tsc2nsec "
            "its times are not nanoseconds; record with `-C mono`");
    }
    decoders_.clock().expect_overwriting();
    return {};
}

void TraceDatReader::push(tracecmd_input* buffer, int cpu) {
    if (Cursor cursor{buffer, cpu, decltype(Cursor::record){tracecmd_read_data(buffer, cpu)}};
        cursor.record) {
        heap_.push_back(std::move(cursor));
        std::ranges::push_heap(heap_, is_later);
    }
}

// The file has the format of every event in the kernel, so one counts as recorded once it occurs.
const BoundTracepoint& TraceDatReader::tracepoint_of(tep_record& record) {
    const int type = tep_data_type(parser_, &record);
    const auto [entry, is_new] = tracepoints_.try_emplace(type);
    if (const tep_event* event = is_new ? tep_find_event(parser_, type) : nullptr) {
        entry->second = decoders_.tracepoints().bind(copy_format(*event));
    }
    return entry->second;
}

void TraceDatReader::decode(tep_record& record, CpuId cpu) {
    constexpr int kCommonSize = 8;
    Timeline& timeline = decoders_.timeline();
    Origin origin{timestamp_from(record.ts), cpu};
    if (record.size < kCommonSize || record.data == nullptr || origin.time == kNever) {
        timeline.count(Counter::malformed);
        return;
    }
    if (record.missed_events != 0) {
        const auto count = static_cast<std::uint64_t>(std::max(record.missed_events, 0LL));
        decoders_.clock().report_loss(cpu, origin.time, count);
    }
    decoders_.clock().advance(origin);
    timeline.count(Counter::records, timeline.window().is_within_limits(origin.time) ? 1 : 0);
    if (const int tid = tep_data_pid(parser_, &record);
        named_threads_.insert(tid).second && tep_is_pid_registered(parser_, tid)) {
        timeline.apply(NameHint{{kNoPid, Tid{tid}}, tep_data_comm_from_pid(parser_, tid)});
    }
    const Bytes raw{static_cast<const std::byte*>(record.data),
                    static_cast<std::size_t>(record.size)};
    decoders_.tracepoints().decode(tracepoint_of(record), origin, raw);
    bytes_decoded_ += static_cast<std::uint64_t>(record.record_size);
}

Result<bool> TraceDatReader::step() {
    for (int count = 0; count < kRecordsPerStep && !heap_.empty(); ++count) {
        std::ranges::pop_heap(heap_, is_later);
        Cursor cursor = std::move(heap_.back());
        heap_.pop_back();
        decode(*cursor.record, CpuId{cursor.cpu});
        cursor.record.reset();
        push(cursor.buffer, cursor.cpu);
    }
    return !heap_.empty();
}

Result<> TraceDatReader::finish(bool at_end) {
    if (is_cut_) {
        warn_of_cut(at_end);
    }
    return {};
}

// Only roughly: the file also holds formats and symbols, and may be compressed.
std::optional<double> TraceDatReader::progress() const {
    return std::min(
        static_cast<double>(bytes_decoded_) / static_cast<double>(input_.size().value_or(1)), 0.99);
}

}  // namespace

bool looks_like_trace_dat(Bytes start) {
    return text_of(start).starts_with(kTracingMagic);
}

Result<std::unique_ptr<FileReader>> open_trace_dat(InputStream& input, Decoders& decoders) {
    auto reader = std::make_unique<TraceDatReader>(input, decoders);
    TRY(reader->open());
    return reader;
}

}  // namespace ringside
