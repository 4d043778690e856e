// Polls the machine's own sensors and settings.
#pragma once

#include <vector>

#include "base/pacer.h"
#include "base/system/kept_file.h"
#include "sources/sensors/gauges.h"
#include "timeline/events/note.h"

namespace ringside {

class SystemWatch {
public:
    // `root` is empty, or a folder that stands for / in tests. `rights` must outlive it.
    SystemWatch(std::string root, std::vector<CpuId> cpus, Rights& rights)
        : root_(std::move(root)), cpus_(std::move(cpus)), rights_(rights) {}

    [[nodiscard]] Notes start(Timestamp now);
    [[nodiscard]] Notes poll(Timestamp now, bool is_last);
    [[nodiscard]] Timestamp due() const { return due_; }

private:
    // Each is paced by itself, as a battery's controller can take milliseconds to answer.
    struct Polled {
        SystemSensor sensor;
        Gauge gauge;
        Duration period;
        Timestamp read;
        Pacer pacer{4000};
    };

    static void read_gauge(Polled& polled, Timestamp now, Notes& notes);
    void read_memory(Timestamp now, Notes& notes);
    void read_settings(Notes& notes);

    std::string root_;
    KeptFile meminfo_{root_ + "/proc/meminfo"};
    std::vector<CpuId> cpus_;
    Rights& rights_;
    std::vector<Polled> gauges_;
    EnumArray<Setting, std::string> settings_;
    Timestamp memory_read_ = kTimeZero;
    Pacer memory_pacer_;
    Pacer settings_pacer_{5000};
    Timestamp due_ = kTimeZero;
};

}  // namespace ringside
