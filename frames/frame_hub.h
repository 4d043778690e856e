// ringside's side of the shared memory, and the environment that leads a command to it.
#pragma once

#include <map>
#include <memory>
#include <variant>
#include <vector>

#include "base/mapping.h"
#include "base/unique_fd.h"
#include "frames/wire.h"
#include "timeline/events.h"
#include "timeline/frame_events.h"

namespace ringside {

using FrameNotes = std::vector<std::variant<Present, SourceStatus, GapBegan, GapEnded>>;
using Environment = std::map<std::string, std::string>;

class FrameHub {
public:
    static Result<std::shared_ptr<FrameHub>> create(bool with_layer, bool with_shim);
    FrameHub(UniqueFd fd, Mapping mapping) : fd_(std::move(fd)), mapping_(std::move(mapping)) {}

    // What is to be set for the command.
    [[nodiscard]] const Environment& environment() const { return environment_; }
    [[nodiscard]] bool has_shim() const { return environment_.contains("LD_PRELOAD"); }

    [[nodiscard]] FrameNotes start(Timestamp /*now*/) { return std::move(statuses_); }
    [[nodiscard]] FrameNotes poll(Timestamp now, bool is_last);
    [[nodiscard]] Timestamp due() const { return due_; }

private:
    void inject(const char* source, const std::string& file, const char* variable,
                const std::string& entry, const char* usual);

    UniqueFd fd_;
    Mapping mapping_;
    Environment environment_;
    FrameNotes statuses_;
    std::uint64_t next_ = 0;
    std::optional<std::uint64_t> stuck_at_;
    Timestamp polled_ = kDawn;
    Timestamp due_ = kDawn;
};

}  // namespace ringside
