// A folder that stands for a machine's /sys and /proc, and a GPU poller that tells a timeline of
// it.
#pragma once

#include <gmock/gmock.h>
#include <linux/perf_event.h>

#include <filesystem>

#include "base/system/files.h"
#include "gpu/poll/gpu_poller.h"
#include "tests/support/environment.h"
#include "tests/support/sandbox.h"
#include "tests/support/story.h"

namespace ringside {

// Each counter is a pipe, from which a read takes the next of the values that the test has fed.
class PipedCounters final : public Rights {
public:
    Result<UniqueFd> open_event(const perf_event_attr& attributes, Tid /*thread*/,
                                CpuId /*cpu*/) override {
        asked_types.insert(attributes.type);
        const auto step = steps.find({attributes.type, attributes.config});
        if (refusal != 0 || step == steps.end()) {
            return fail_system(refusal != 0 ? refusal : ENOENT, "perf_event_open");
        }
        Pipe pipe = TRY(make_pipe());
        ByteBuffer counts;
        for (std::int64_t read = 0; read < 1000; ++read) {
            append(counts, read * step->second);
        }
        TRY(write_all(pipe.write_end.get(), counts));
        return std::move(pipe.read_end);
    }
    Result<std::string> read_format(std::string_view /*system*/,
                                    std::string_view /*name*/) override {
        return fail_system(ENOENT, "tracefs");
    }

    std::map<std::pair<std::uint32_t, std::uint64_t>, std::int64_t> steps;  // By type and config.
    std::set<std::uint32_t> asked_types;
    int refusal = 0;
};

class PolledMachine : public Story {
protected:
    static constexpr const char* kDevice = "sys/class/drm/card0/device/";

    void write(const std::string& path, const std::string& text) { root.write(path, text + "\n"); }

    void add_card(const std::string& driver, const std::string& address = "0000:03:00.0") {
        write(std::string{kDevice} + "uevent",
              fmt::format("DRIVER={}\nPCI_SLOT_NAME={}", driver, address));
    }

    void hold_card(int pid, int fd, const std::string& fdinfo,
                   const std::string& node = "/dev/dri/card0") {
        write(fmt::format("proc/{}/fdinfo/{}", pid, fd), fdinfo);
        std::error_code ignored;
        std::filesystem::create_directories(root.path(fmt::format("proc/{}/fd", pid)));
        std::filesystem::create_symlink(node, root.path(fmt::format("proc/{}/fd/{}", pid, fd)),
                                        ignored);
    }

    void tell_timeline(const auto& event) { timeline.push(event); }
    static void tell_timeline(const InPidNamespace& /*event*/) {}  // It is for the decoders.

    void take(const Notes& notes) {
        for (const Note& note : notes) {
            std::visit([this](const auto& event) { tell_timeline(event); }, note);
        }
    }

    void start(const std::string& nvml = "absent") {
        std::vector<GpuDevice> gpus = find_gpus(root.path(""));
        for (GpuDevice& gpu : gpus) {
            gpu.identity.is_polled = true;
            timeline.push(gpu.identity);
        }
        poller.emplace(
            gpus, GpuPollOptions{.sources = sources, .root = root.path(""), .nvml_library = nvml},
            rights);
        take(poller->start(at(0)));
    }

    void poll(std::int64_t time) {
        timeline.advance(at(time));
        take(poller.value().poll(at(time), true));
    }

    // As a live run does: each poll comes when it is due, and reads only what is.
    void poll_when_due(std::int64_t until, const auto& before_each) {
        for (Timestamp now; (now = poller.value().due()) <= at(until);) {
            before_each((now - at(0)) / 1ms);
            timeline.advance(now);
            take(poller.value().poll(now));
        }
    }

    Summary finish(std::int64_t time) {
        poll(time);
        return end_at(time);
    }

    static EngineSummary engine(const Summary& summary, const std::string& name) {
        const auto found = std::ranges::find(summary.engines, name, &EngineSummary::name);
        return summary.engines.at(static_cast<std::size_t>(found - summary.engines.begin()));
    }

    Sandbox root;
    PipedCounters rights;
    GpuSources sources = kAllGpuSources;
    std::optional<GpuPoller> poller;
};

}  // namespace ringside
