#include "sources/waits/wait_decoder.h"

#include <csignal>

namespace ringside {
namespace {

struct StallTracepoints {
    TracepointName begin;
    TracepointName end;
    MemoryWork work;
};

constexpr std::array kStallTracepoints{
    StallTracepoints{{"vmscan", "mm_vmscan_direct_reclaim_begin"},
                     {"vmscan", "mm_vmscan_direct_reclaim_end"},
                     MemoryWork::reclaim},
    StallTracepoints{{"vmscan", "mm_vmscan_memcg_reclaim_begin"},
                     {"vmscan", "mm_vmscan_memcg_reclaim_end"},
                     MemoryWork::reclaim_at_limit},
    StallTracepoints{{"compaction", "mm_compaction_begin"},
                     {"compaction", "mm_compaction_end"},
                     MemoryWork::compaction},
};

struct ExtentFields {
    explicit ExtentFields(Binding& binding)
        : disk(binding.required("dev")),
          sector(binding.required("sector")),
          sectors(binding.required("nr_sector")) {}

    [[nodiscard]] Extent in(Bytes raw) const {
        return {static_cast<DiskId>(disk.number(raw)), sector.number(raw),
                static_cast<std::uint32_t>(sectors.number(raw))};
    }

    Field disk;
    Field sector;
    Field sectors;
};

// `rwbs` has an F for a flush first, and then the operation: R, W, or D for a discard.
TraceHandler bind_disk_request(Binding& binding) {
    return [&sink = binding.sink, &completes = binding.is_bound("block_rq_complete"),
            extent = ExtentFields{binding}, kind = binding.required("rwbs"),
            has_told = false](const TraceRecord& record) mutable {
        const std::string_view letters = kind.text(record.raw);
        if (!completes || letters.contains('D')) {
            return;
        }
        if (!std::exchange(has_told, true)) {
            sink.push(Coverage{.disks = true});
        }
        sink.push(DiskRequest{record.time, record.current, extent.in(record.raw),
                              !letters.contains('R')});
    };
}

TraceHandler bind_disk_completion(Binding& binding) {
    const ExtentFields extent{binding};
    binding.sink.push(
        Coverage{.disks = binding.is_bound("block_bio_queue") && binding.missing().empty()});
    return [&sink = binding.sink, extent](const TraceRecord& record) {
        sink.push(DiskCompletion{record.time, extent.in(record.raw)});
    };
}

// A beginning whose end was not recorded would last for ever.
TraceHandler bind_stall(Binding& binding, const StallTracepoints& pair, bool begins) {
    binding.sink.push(Coverage{.reclaim = !begins && pair.work != MemoryWork::compaction});
    return [&sink = binding.sink, &ends = binding.is_bound(pair.end.name), work = pair.work,
            begins](const TraceRecord& record) {
        if (ends) {
            sink.push(MemoryStall{record.time, record.current, work, begins});
        }
    };
}

// One with a positive code is the kernel's own, as for a key on the terminal.
TraceHandler bind_signal(Binding& binding) {
    return [&sink = binding.sink, &ids = binding.ids, signal = binding.required("sig"),
            code = binding.required("code"),
            target = binding.required("pid")](const TraceRecord& record) {
        const std::uint64_t sent = signal.number(record.raw);
        if ((sent == SIGSTOP || sent == SIGTSTP) &&
            static_cast<std::int32_t>(code.number(record.raw)) <= 0) {
            sink.push(
                StopSent{record.time, record.current,
                         ids.mentioned(static_cast<std::int32_t>(target.number(record.raw)))});
        }
    };
}

}  // namespace

std::vector<TracepointGroup> wait_tracepoints() {
    std::vector<TracepointGroup> groups{
        {{"block", "block_bio_queue"}, {"block", "block_rq_complete"}},
        {{"writeback", "writeback_dirty_inode_enqueue"},
         {"writeback", "writeback_single_inode_start"},
         {"writeback", "writeback_single_inode"}},
        {{"signal", "signal_generate"}},
        {{"cgroup", "cgroup_freeze"}, {"cgroup", "cgroup_unfreeze"}}};
    for (const StallTracepoints& pair : kStallTracepoints) {
        groups.push_back({pair.end, pair.begin});
    }
    return groups;
}

TraceHandler decode_disk_event(Binding& binding) {
    const std::string& name = binding.format.name;
    if (name == "block_bio_queue") {
        return bind_disk_request(binding);
    }
    if (name == "block_rq_complete") {
        return bind_disk_completion(binding);
    }
    if (name == "writeback_dirty_inode_enqueue") {
        return [&sink = binding.sink, inode = binding.required("ino")](const TraceRecord& record) {
            sink.push(InodeDirtied{record.current, inode.number(record.raw)});
        };
    }
    if (name != "writeback_single_inode_start" && name != "writeback_single_inode") {
        return {};
    }
    return [&sink = binding.sink, inode = binding.required("ino"),
            begins = name.ends_with("_start")](const TraceRecord& record) {
        sink.push(InodeWriteback{record.current, inode.number(record.raw), begins});
    };
}

TraceHandler decode_memory_event(Binding& binding) {
    const std::string& name = binding.format.name;
    for (const StallTracepoints& pair : kStallTracepoints) {
        if (name == pair.begin.name || name == pair.end.name) {
            return bind_stall(binding, pair, name == pair.begin.name);
        }
    }
    return {};
}

TraceHandler decode_stop_event(Binding& binding) {
    const std::string& name = binding.format.name;
    if (name == "signal_generate") {
        return bind_signal(binding);
    }
    if (name != "cgroup_freeze" && name != "cgroup_unfreeze") {
        return {};
    }
    return [&sink = binding.sink, path = binding.required("path"),
            freezes = name == "cgroup_freeze"](const TraceRecord& record) {
        sink.push(CgroupFrozen{record.time, record.current, path.text(record.raw), freezes});
    };
}

}  // namespace ringside
