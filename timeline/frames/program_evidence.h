// Puts a program's zones and its builds of pipelines into the journal, on their threads.
#pragma once

#include "timeline/frames/frames.h"
#include "timeline/marks/zones.h"

namespace ringside {

class ProgramEvidence {
public:
    struct Parts {
        const ThreadTable& threads;
        Census& census;
        Journal& journal;
        const Zones& zones;
        const Frames& frames;
    };

    explicit ProgramEvidence(Parts parts) : parts_(parts) {}

    void apply(const ZoneEnded& event) {
        if (parts_.journal.is_on()) {
            const Task task = event.is_relayed
                                  ? parts_.frames.writer_for(event.task, event.interval.end).task
                                  : event.task;
            annotate(AnnotationKind::zone, task,
                     {.interval = event.interval, .name = parts_.zones.shared_name(event.name)});
        }
    }

    void apply(const PipelineBuilt& event) {
        annotate(AnnotationKind::pipeline_build, event.task, {.interval = event.interval});
    }

private:
    void annotate(AnnotationKind kind, Task task, const Annotation& annotation) const {
        if (const ThreadIndex thread = parts_.census.identify_lately(task); thread != kNoThread) {
            parts_.journal.annotate(kind, parts_.threads.handle_of(thread), annotation);
        }
    }

    Parts parts_;
};

}  // namespace ringside
