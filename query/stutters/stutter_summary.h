// A stutter for people: first its facts, looked up in the model, and then a sentence made of them.
#pragma once

#include <string>
#include <vector>

#include "query/stutters/activity.h"
#include "timeline/frames/frame_stream.h"

namespace ringside {

struct Model;

// As the HUD and the report's findings put them.
inline constexpr auto kCauseWords = names_of<Cause>(
    {"own code", "no free CPU", "CPU quota", "another thread", "disk or network", "sleeping",
     "own GPU work", "others' GPU work", "the display", "stopped", "short of memory", "unknown"});

// "GPU-bound", for one of kBottleneckNames.
[[nodiscard]] std::string_view words_for_bottleneck(std::string_view name);

// "84 ms". Only a very short or a very long time has decimals.
[[nodiscard]] std::string whole_milliseconds(Duration time);

// Shorter than its symbol: "World::update", or "Trainer.save of train.py".
[[nodiscard]] std::string words_for_function(std::string_view name);

struct CompetitorSummary {
    Identity who;
    double share;
};

struct StutterSummary {
    Interval interval;
    Cause cause;
    EnumArray<Cause, Duration> breakdown;
    Duration excess;
    Reason reason = Reason::none;
    std::optional<Identity> culprit{};
    std::vector<CompetitorSummary> competitors{};
    std::vector<Identity> chain{};
    Activity activity{};
    std::optional<std::string> engine{};
    std::optional<std::int64_t> page_faults{};
    bool has_ended = true;
    std::vector<std::string> wait_stack{};  // At which the thread whose work it is went to sleep.
    std::optional<std::string> zone{};
    std::optional<std::string> disk{};
    std::optional<std::string> interrupt{};
    std::optional<MemoryLimit> memory_limit{};
    std::optional<std::int64_t> pipelines{};
    std::string sentence{};
    std::string gist{};  // A few words of it: "compiling shaders".
};

struct SlowdownSummary {
    Interval interval;
    PaceChange change;
    Cause cause;
    std::string sentence;
    std::vector<Circumstance> circumstances{};
};

// A thread as a sentence names it: by its name of that time. The report's keys have its latest, but
// a sentence must not blame a program that the thread ran only afterwards.
struct Party {
    std::string name;
    std::optional<std::string> domain{};  // Its name, where that says more.
    double share = 1;
};

// All that one clause of a sentence needs.
struct FindingFacts {
    Cause cause;
    Reason reason;
    Doubt doubt;
    Duration time;
    Duration excess;
    bool awaits_child;
    std::optional<Party> owner{};
    std::optional<Party> awaited{};
    std::optional<Party> culprit{};
    std::vector<Party> competitors{};  // Those of one name are one.
    std::optional<std::string> engine{};
    Activity activity{};
    std::optional<SleepPlace> owner_sleep{};
    std::optional<SleepPlace> awaited_sleep{};
    std::optional<std::string> zone{};
    std::optional<std::string> disk{};
    std::optional<std::string> interrupt{};
    std::int64_t pipelines = 0;
    bool is_at_memory_limit = false;
    std::optional<MemoryLimit> memory_limit{};

    // Of the thread of which the cause is said.
    [[nodiscard]] const std::optional<SleepPlace>& sleep() const {
        return awaited ? awaited_sleep : owner_sleep;
    }
};

struct StutterFacts {
    StutterSummary summary;  // With no sentence yet.
    std::vector<FindingFacts> findings{};
    bool has_norm = true;
    bool knows_wake_ups = false;
    bool knows_interrupts = false;
};

struct SlowdownFacts {
    Interval interval;
    PaceChange change;
    StutterFacts example;
    std::vector<Circumstance> circumstances;
};

[[nodiscard]] StutterFacts facts_of(const Model& model, const Explanation& stutter);
[[nodiscard]] SlowdownFacts facts_of(const Model& model, const Slowdown& slowdown);

[[nodiscard]] std::string gist_of(const FindingFacts& finding);
[[nodiscard]] StutterSummary put_into_words(const StutterFacts& facts);
[[nodiscard]] SlowdownSummary put_into_words(const SlowdownFacts& facts);

}  // namespace ringside
