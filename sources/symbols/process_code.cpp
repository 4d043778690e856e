#include "sources/symbols/process_code.h"

#include <unistd.h>

#include <algorithm>

#include "base/system/files.h"
#include "base/text.h"
#include "sources/proc/proc_files.h"
#include "sources/symbols/process_maps.h"

namespace ringside {
namespace {

// A program in a container writes it there, under the pid that it has there.
Result<UniqueFd> open_own_perf_map(Pid pid) {
    const std::string folder = folder_of(living_id_of(pid));
    const std::string status = TRY(read_file(folder + "/status"));
    std::string inner = std::to_string(number(pid));
    for (const std::string_view line : split(status, '\n')) {
        if (line.starts_with("NStgid:")) {
            inner = line.substr(line.rfind('\t') + 1);
        }
    }
    return open_regular_file(fmt::format("{}/root/tmp/perf-{}.map", folder, inner));
}

}  // namespace

void ProcessCode::look_into(Pid holder, Rights* rights) {
    if (holder == kNoPid || is_resting()) {
        return;
    }
    const Duration before = thread_cpu_time();
    if (std::vector<CodeMapped> now = read_mapped_code(holder, rights); !now.empty()) {
        mappings_ = std::move(now);
    }
    cost_ += thread_cpu_time() - before;
}

const CodeMapped* ProcessCode::mapping_at(std::uint64_t address) const {
    const auto found = std::ranges::upper_bound(mappings_, address, {}, &CodeMapped::end);
    return found != mappings_.end() && found->start <= address ? &*found : nullptr;
}

void ProcessCode::find_perf_map(Pid holder) {
    if (auto own = holder == kNoPid ? fail("it is gone") : open_own_perf_map(owner_)) {
        perf_map_ = std::move(*own);
    } else if (!perf_map_) {
        if (auto outer = open_regular_file(fmt::format("/tmp/perf-{}.map", number(owner_)))) {
            perf_map_ = std::move(*outer);
        }
    }
}

SymbolTable ProcessCode::read_perf_map(Pid holder) {
    find_perf_map(holder);  // It may have been replaced.
    if (!perf_map_ || lseek(perf_map_.get(), 0, SEEK_SET) != 0) {
        return {};
    }
    const Duration before = thread_cpu_time();
    SymbolTable table = SymbolTable::from_perf_map(perf_map_.get());
    cost_ += thread_cpu_time() - before;
    return table;
}

void ProcessCode::rest(bool was_fruitful) {
    const Duration cost = std::exchange(cost_, 0ns);
    resting_until_ = monotonic_now() + std::min<Duration>(cost * (was_fruitful ? 200 : 5000), 5s);
}

}  // namespace ringside
