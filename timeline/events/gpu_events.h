// What the timeline can be told about GPUs and displays.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "base/ids.h"
#include "base/time.h"
#include "timeline/events/sensors.h"

namespace ringside {

// Telling of one again replaces what was known.
struct GpuFound {
    std::string device;  // The PCI address, or the kernel's name for the device.
    std::string name{};
    std::string driver{};
    bool may_own_rings =
        false;               // A ring of the shared scheduler's that names no driver may be its.
    std::string card{};      // Its primary node, such as "card0", by which some events name it.
    bool is_polled = false;  // Readings tell its engines' time, so ambiguous events need not.
};

// From worst to best.
enum class Quality : std::uint8_t {
    in_flight,  // Work was outstanding, which is an upper bound on being busy.
    polled,
    traced,
    count
};

inline constexpr auto kQualityNames = names_of<Quality>({"in_flight", "polled", "traced"});

// ---- Jobs

// What joins the events of one job. It may be used again once the job has ended.
struct JobKey {
    std::uint64_t family = 0;  // Keeps apart the numbers of different drivers and devices.
    std::uint64_t context = 0;
    std::uint64_t sequence = 0;
    auto operator<=>(const JobKey&) const = default;
};

struct EngineName {
    std::string_view device;  // A GPU's device or card. Empty where the event does not say.
    std::string_view name;
    std::string_view driver{};  // If it is known, it may single out the device.
};

struct JobQueued {
    Timestamp time;
    JobKey key;
    Task submitter;
    // Given by drivers that may never tell more, so that their jobs can at least be counted.
    std::optional<EngineName> engine{};
};

// How a hand-over relates to the shared scheduler's. A driver's own event that fires inside that
// one, on the same thread, tells of the same job.
enum class Witness : std::uint8_t {
    independent,
    scheduler,
    driver,           // The scheduler's events go on to tell the job's end.
    driver_with_end,  // The driver's do.
    fence,            // A fence was made. Unless it belongs to a job, it may stand for one.
};

// The job is going onto the ring, behind any others.
struct JobHandedOver {
    Timestamp time;
    JobKey key;
    EngineName engine;
    Task current{};
    Witness witness = Witness::scheduler;
    Quality quality = Quality::traced;
    bool expects_end = true;     // False if it may be that no end is recorded at all.
    bool is_submission = false;  // `current` is the submitter, and no JobQueued comes.
    std::optional<std::uint64_t>
        gpu_context{};  // Jobs of one context follow each other without a switch.
};

// The driver has finished taking the job that this thread handed over last.
struct HandOverEnded {
    Timestamp time;
    Tid scheduler;
};

// The job left the hardware unfinished, and may be handed over again.
struct JobPreempted {
    Timestamp time;
    JobKey key;
};

struct JobDone {
    Timestamp time;
    JobKey key;
    bool ends_earlier_ones = false;      // Those of its context were merged into it.
    std::optional<Duration> measured{};  // Its length by the GPU's own clock.
};

// What was taken for a job is none, or is one that other events tell of.
struct JobDismissed {
    JobKey key;
};

// A thread starts or stops waiting for a fence. Waits can nest.
struct GpuWait {
    Timestamp time;
    Task task;
    bool begins;
};

// A fence has been signalled, or a client is told of a vblank or a flip. Whoever waits for that is
// woken next, on the same CPU.
struct Signalled {
    Timestamp time;
    CpuId cpu;
    bool by_display;
};

// ---- Readings. Each covers an interval that has passed, and follows the one before.

// An engine's time that no process is known to own. One comes for every interval that is measured.
struct EngineReading {
    Interval interval{};
    std::string device{};
    std::string engine{};
    std::int64_t capacity = 1;
    Duration unowned{};
    bool has_stalls = false;  // The next two are known. They are parts of the busy time.
    Duration event_wait{};
    Duration semaphore_wait{};
};

// A process's time on an engine that has had an EngineReading.
struct ClientReading {
    Interval interval{};
    std::string device{};
    std::string engine{};
    Pid pid = kNoPid;
    Duration busy{};
};

struct SensorReading {
    Interval interval{};
    std::string device{};
    Sensor sensor{};
    double value = 0;
};

struct ThrottleReading {
    Interval interval{};
    std::string device{};
    Throttles reasons{};
};

struct PowerReading {
    Interval interval{};
    std::string device{};
    PowerState state{};
};

// What a process holds now. With kNoPid it says only that the processes were looked at.
struct MemoryReading {
    Timestamp time;
    std::string device{};
    Pid pid = kNoPid;
    std::int64_t bytes = 0;
    bool has_shared = false;  // The next is known.
    std::int64_t shared_bytes = 0;
};

// ---- Displays

struct Vblank {
    Timestamp time;
    std::uint32_t crtc;
    std::uint32_t sequence;
};

// A client asked to be told of a vblank, or was told of that or of a flip.
struct DisplayEvent {
    Timestamp time;
    std::uint32_t crtc;
    std::uint32_t sequence;
    std::uint64_t client;
    bool is_request;
};

// A driver's own word that it has put up a new picture.
struct DriverFlip {
    Timestamp time;
    std::uint32_t crtc;
};

}  // namespace ringside
