#include "capture/recent_records.h"

#include <algorithm>

#include "capture/recording_format.h"
#include "timeline/timeline.h"

namespace ringside {
namespace {

constexpr Duration kChunkSpan = 1s;
constexpr std::size_t kChunkBytes = 512 << 10;

// Every thread that can have been alive at `start`. One that was born later does no harm: its
// fork replaces it.
void note_threads(const Timeline& timeline, Timestamp start, Notes& notes) {
    std::vector<const Thread*> threads;
    for (const Thread& thread : timeline.threads().entries()) {
        if (thread.pid != kNoPid && (!thread.exited || thread.state_since >= start)) {
            threads.push_back(&thread);
        }
    }
    std::ranges::sort(threads, {}, &Thread::serial);
    for (const Thread* thread : threads) {
        const Domain& domain = timeline.domains()[thread->domain];
        if (thread->in_workload) {
            notes.emplace_back(WorkloadRoot{thread->pid, domain.name});
        }
        notes.emplace_back(ThreadSeen{kDawn,
                                      {thread->pid, thread->tid},
                                      kNoPid,
                                      domain.kind == DomainKind::kernel,
                                      thread->name});
    }
}

}  // namespace

void RecentRecords::settle(Timestamp horizon) {
    end_ = horizon;
    Chunk& last = chunks_.back();
    last.start = std::min(last.start, horizon);
    if (horizon - last.start < kChunkSpan && last.records.size() < kChunkBytes) {
        return;
    }
    closed_bytes_ += last.records.size();
    ByteBuffer spare;
    while (chunks_.size() > 1 &&
           (closed_bytes_ > kByteLimit || horizon - chunks_[1].start > kSpan)) {
        closed_bytes_ -= chunks_.front().records.size();
        spare = std::move(chunks_.front().records);
        chunks_.pop_front();
        has_beginning_ = false;
    }
    // Using the memory again saves page faults, unless it is what a burst left behind.
    spare.clear();
    if (spare.capacity() > 2 * chunks_.back().records.size()) {
        spare.shrink_to_fit();
    }
    chunks_.push_back({horizon, std::move(spare)});
}

void RecentRecords::append_to(ByteBuffer& stream, const Notes& preamble, const Timeline& timeline,
                              const NoteEncoder& encoder) const {
    if (!has_beginning_) {
        const Timestamp start = chunks_.front().start;
        Notes checkpoint = preamble;
        for (const Gpu& gpu : timeline.gpus().all()) {
            checkpoint.emplace_back(gpu.identity);
        }
        std::ranges::copy(timeline.health().sources(), std::back_inserter(checkpoint));
        note_threads(timeline, start, checkpoint);
        for (const Gap& gap : timeline.health().gaps_within({start, start + 1ns})) {
            checkpoint.emplace_back(GapBegan{kDawn, gap.cpu, gap.channel, gap.reason});
        }
        checkpoint.emplace_back(WindowOpened{});
        encoder.append_to(stream, checkpoint, start);
    }
    for (const Chunk& chunk : chunks_) {
        append_bytes(stream, chunk.records);
        append_round_end(stream);
    }
    encoder.append_to(stream, Notes{WindowClosed{}}, end_);
}

}  // namespace ringside
