// A story that an export listens to. It must do so before the window opens.
#pragma once

#include <memory>
#include <string>

#include "report/export/export.h"
#include "tests/support/story.h"

namespace ringside {

class ExportStory {
public:
    explicit ExportStory(decltype(ExportFormat::start) start,
                         Coverage coverage = {.switches = true, .waits = true},
                         Timestamp opening = at(0))
        : export_(start(timeline, {[this](std::string_view part) { written += part; }})) {
        timeline.push(coverage);
        timeline.push(CpuListed{CpuId{0}});
        timeline.push(WindowOpened{opening});
    }

    template <class Event>
    void tell(const Event& event) {
        timeline.advance(event.time);
        timeline.push(event);
    }

    void introduce(int id, const std::string& name) {
        timeline.push(ThreadSeen{at(0), task(id), Pid{1}, false, name});
    }

    void launch(int id, const std::string& name) {
        timeline.push(WorkloadRoot{Pid{id}, name});
        introduce(id, name);
    }

    void switch_at(std::int64_t time, int from, int to, Departure departure = Departure::asleep,
                   int cpu = 0) {
        tell(Switch{at(time), CpuId{cpu}, task(from), departure, Tid{to}});
    }

    void present_at(std::int64_t time, int id) {
        timeline.advance(at(time));
        timeline.push(Present{at(time), task(id), FrameSource::layer, 1});
    }

    const std::string& end_at(Timestamp time) {
        tell(WindowClosed{time});
        EXPECT_TRUE(export_->finish());
        return written;
    }

    Timeline timeline{{}};
    std::string written;

private:
    std::unique_ptr<Export> export_;
};

}  // namespace ringside
