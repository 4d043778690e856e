#include "gpu/poll/kfd_probe.h"

#include <algorithm>
#include <span>

#include "base/pacer.h"
#include "base/system/files.h"
#include "base/system/kept_file.h"
#include "base/text.h"

namespace ringside {
namespace {

constexpr Duration kKfdPeriod = 2s;
// A process has a file for every GPU, and most use few of them.
constexpr int kMostRoundsSkipped = 3;
constexpr long kLargestKfdSize = 1L << 46;

// A GPU that is split has a node for each part, whose number stands in the PCI function's place.
bool is_node_of(const std::string& node, const GpuDevice& gpu, const std::string& root) {
    std::map<std::string_view, unsigned> properties;
    const std::string text = read_file(node + "/properties").value_or("");
    for (const std::string_view line : split(text, '\n')) {
        const auto [key, value] = split_once(line, ' ');
        properties[key] = parse_number<unsigned>(value).value_or(0);
    }
    const unsigned location = properties["location_id"];
    const std::string slot = fmt::format("{:04x}:{:02x}:{:02x}.", properties["domain"],
                                         location >> 8U, location >> 3U & 0x1FU);
    const std::string render_node = fmt::format("renderD{}", properties["drm_render_minor"]);
    // Virtual functions also share a slot, but are devices of their own.
    const std::string address = fmt::format("{}{}", slot, location & 7U);
    const bool is_part = gpu.identity.device == slot + "0" &&
                         !exists(fmt::format("{}/sys/bus/pci/devices/{}/drm", root, address));
    return std::ranges::count(gpu.nodes, render_node) != 0 || address == gpu.identity.device ||
           is_part;
}

// On an APU whose carve-out is the smaller, what ROCm calls video memory is the system's.
bool allocates_shared_memory(const GpuDevice& gpu) {
    const auto own = read_number(gpu.folder + "/mem_info_vram_total");
    const auto has_northbridge = [&](const std::string& hwmon) {
        return read_line(fmt::format("{}/hwmon/{}/in1_label", gpu.folder, hwmon)) == "vddnb";
    };
    const bool is_apu =
        !own || std::ranges::any_of(entries_of(gpu.folder + "/hwmon"), has_northbridge);
    return is_apu && own < read_number(gpu.folder + "/mem_info_gtt_total");
}

// The longer it has held nothing, the less often it is read.
class VramFile {
public:
    explicit VramFile(std::string path) : file_(std::move(path)) {}

    long bytes() {
        if (rounds_to_skip_ > 0) {
            --rounds_to_skip_;
            return 0;
        }
        const long bytes = file_.number().value_or(0);
        empty_readings_ = bytes > 0 ? 0 : std::min(empty_readings_ + 1, kMostRoundsSkipped + 1);
        rounds_to_skip_ = std::max(empty_readings_ - 1, 0);
        return bytes < kLargestKfdSize ? bytes : 0;
    }

private:
    KeptFile file_;
    int empty_readings_ = 0;
    int rounds_to_skip_ = 0;
};

class KfdProbe final : public GpuProbe {
public:
    KfdProbe(std::string processes, std::vector<long> ids, bool is_shared)
        : processes_(std::move(processes)), ids_(std::move(ids)), is_shared_(is_shared) {}

    [[nodiscard]] Footprint footprint() const override { return Footprint::none; }
    void amend_clients(Timestamp now, ClientUse& use) override;

private:
    void read_sizes();

    std::string processes_;
    std::vector<long> ids_;
    bool is_shared_;
    Pacer pacer_;
    std::map<Pid, std::vector<VramFile>> files_;
    std::map<Pid, std::int64_t> sizes_;
};

void KfdProbe::read_sizes() {
    sizes_.clear();
    auto earlier = std::exchange(files_, {});
    for (const int id : numbered_entries(processes_)) {
        const Pid pid{id};
        std::vector<VramFile>& files = files_[pid] = std::move(earlier[pid]);
        for (const long node : std::span{ids_}.subspan(files.size())) {
            files.emplace_back(fmt::format("{}/{}/vram_{}", processes_, id, node));
        }
        for (VramFile& file : files) {
            if (const long bytes = file.bytes(); bytes > 0) {
                sizes_[pid] += bytes;
            }
        }
    }
}

// fdinfo counts the same buffers once they are mapped, so the two are not added.
void KfdProbe::amend_clients(Timestamp now, ClientUse& use) {
    pacer_.run_if_due(now, kKfdPeriod, [this] { read_sizes(); });
    MemoryByProcess& memory = use.memory ? *use.memory : use.memory.emplace();
    for (const auto& [pid, bytes] : sizes_) {
        HeldMemory& held = memory[pid];
        const std::int64_t unseen = bytes - held.own - held.shared.value_or(0);
        if (unseen > 0 && is_shared_) {
            held.shared = bytes;
        } else if (unseen > 0) {
            held.own = bytes;
        }
    }
    use.holds_awake |= !sizes_.empty();
}

}  // namespace

std::unique_ptr<GpuProbe> make_kfd_probe(const GpuDevice& gpu, const std::string& root) {
    if (gpu.identity.driver != "amdgpu") {
        return nullptr;
    }
    const std::string kfd = root + "/sys/class/kfd/kfd";
    std::vector<long> ids;
    for (const int number : numbered_entries(kfd + "/topology/nodes")) {
        const std::string node = fmt::format("{}/topology/nodes/{}", kfd, number);
        // That of a CPU is zero.
        if (const long id = read_number(node + "/gpu_id").value_or(0);
            id != 0 && is_node_of(node, gpu, root)) {
            ids.push_back(id);
        }
    }
    return ids.empty() ? nullptr
                       : std::make_unique<KfdProbe>(kfd + "/proc", std::move(ids),
                                                    allocates_shared_memory(gpu));
}

}  // namespace ringside
