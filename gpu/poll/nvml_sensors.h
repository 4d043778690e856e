// An NVIDIA GPU's sensors, the traffic on its links, and its errors.
#pragma once

#include "gpu/poll/nvml.h"

namespace ringside {

class NvmlSensors {
public:
    // Call these after a session has begun and before it ends. Xid errors are heard in between.
    void connect(NvmlGpu& gpu);
    void disconnect(NvmlGpu& gpu);

    void read(NvmlGpu& gpu, Timestamp now, SensorValues& values);

    // It needs no session, so the error that ended one is still told.
    void read_xids(NvmlGpu& gpu, SensorValues& values);

private:
    struct LinkCounts {
        Timestamp read;
        std::array<std::uint64_t, 2> kibibytes;
    };

    bool take_xids(NvmlGpu& gpu);
    void read_nvlink(NvmlGpu& gpu, Timestamp now, SensorValues& values);
    void read_slow_ones(NvmlGpu& gpu, Timestamp now, SensorValues& values);

    std::optional<NvmlEventSet> events_;
    std::int64_t xids_ = 0;
    std::optional<unsigned long long> last_xid_;
    std::optional<LinkCounts> nvlink_;
    std::optional<Timestamp> slow_ones_due_;
};

}  // namespace ringside
