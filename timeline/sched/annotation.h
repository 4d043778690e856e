// Evidence: a dated remark on a thread, a CPU or a GPU's engine, which the journal keeps.
#pragma once

#include <memory>
#include <string>
#include <variant>

#include "base/ids.h"
#include "base/time.h"
#include "timeline/store/indices.h"

namespace ringside {

// Each has a row in explain/rules.h, which says what it is evidence of.
enum class AnnotationKind : std::uint8_t {
    sample,
    unwound_stack,
    major_fault,
    gpu_job,
    gpu_reading,
    zone,
    pipeline_build,
    count
};

using Subject = std::variant<ThreadHandle, CpuId, EngineIndex>;

struct Annotation {
    Interval interval;  // Empty for an instant.
    // Whose doing it was, where that is not the subject's own.
    ThreadHandle thread{};
    Pid pid = kNoPid;
    StackIndex stack = kNoStack;
    Duration busy{};  // Of a reading, which does not say when in its interval that was.
    std::shared_ptr<const std::string> name{};  // Of its file or its zone.
};

}  // namespace ringside
