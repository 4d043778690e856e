#include "timeline/frames/echo_filter.h"

namespace ringside {
namespace {

// So many calls can be under way at once, on several threads or in a driver's queue.
constexpr std::size_t kMostInFlight = 4;
constexpr std::size_t kMostEchoSources = 1024;  // Of processes, and of one process's windows.

}  // namespace

bool EchoFilter::has_shim(Pid pid) const {
    const auto found = processes_.find(pid);
    return found != processes_.end() && found->second.has_shim;
}

bool EchoFilter::pass_gl(Echoes& echoes, FrameSource source) {
    if (source == FrameSource::uprobe && echoes.calls_to_come > 0) {
        --echoes.calls_to_come;
        return false;
    }
    if (source == FrameSource::shim) {
        echoes.has_shim = true;
        echoes.calls_to_come = std::min(echoes.calls_to_come + 1, kMostInFlight);
    }
    echoes.has_gl = true;
    std::erase_if(echoes.windows,
                  [](const auto& window) { return window.second.streak <= kMostInFlight; });
    return true;
}

// A window that goes on by itself while OpenGL shows nothing is not OpenGL's.
std::vector<KnownPresent> EchoFilter::pass_vulkan(Echoes& echoes, const KnownPresent& present) {
    if (echoes.windows.size() > kMostEchoSources) {
        echoes.windows.clear();
    }
    VulkanWindow& window = echoes.windows[present.window];
    window.withheld.push_back(present);
    const bool is_its_own = ++window.streak > kMostInFlight || !echoes.has_gl;
    return is_its_own ? std::exchange(window.withheld, {}) : std::vector<KnownPresent>{};
}

std::vector<KnownPresent> EchoFilter::pass(const KnownPresent& present) {
    if (present.source == FrameSource::fifo || present.source == FrameSource::program ||
        present.source == FrameSource::mangohud) {
        return {present};
    }
    if (processes_.size() > kMostEchoSources) {
        processes_.clear();
    }
    Echoes& echoes = processes_[present.task.pid];
    if (present.source == FrameSource::layer) {
        return pass_vulkan(echoes, present);
    }
    return pass_gl(echoes, present.source) ? std::vector{present} : std::vector<KnownPresent>{};
}

}  // namespace ringside
