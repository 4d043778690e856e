// Stands in for libnvidia-ml.so.1: one GPU that is 40 % busy, three quarters of it for process 77.
// fake_nvml_fail() makes one function, or with "*" every one, return a status.
//
// Its types are written out here, apart from the product's, so that the two check each other.
#include <array>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <map>
#include <string>

namespace {

constexpr int kSuccess = 0;
constexpr int kNotFound = 6;
constexpr int kTooSmall = 7;
constexpr unsigned kProcesses = 300;  // More than a first buffer holds.

struct Sample {
    std::uint64_t time;
    union {
        double real;
        unsigned whole;
    };
};
struct Load {
    unsigned pid;
    std::uint64_t time;
    unsigned sm, memory, encoder, decoder;
};
struct Process {
    unsigned pid;
    std::uint64_t bytes;
    unsigned gpu_instance, compute_instance;
};
struct Memory {
    unsigned version;
    std::uint64_t total, reserved, free, used;
};
struct Pci {
    std::array<char, 16> legacy;
    unsigned domain, bus, device;
};

std::map<std::string, int> failures;
int sessions = 0;
unsigned mig_mode = 0;

std::uint64_t wall_microseconds() {
    return static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch() /
                                      std::chrono::microseconds{1});
}

int status_of(const char* function) {
    return failures[function] != kSuccess ? failures[function] : failures["*"];
}

template <class Value>
int answer(const char* function, Value* place, Value value) {
    if (status_of(function) == kSuccess) {
        *place = value;
    }
    return status_of(function);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming): the names are NVIDIA's.
extern "C" {

void fake_nvml_fail(const char* function, int status) {
    failures[function] = status;
}
void fake_nvml_reset(unsigned mig) {
    failures.clear();
    mig_mode = mig;
}
int fake_nvml_sessions() {
    return sessions;
}

int nvmlInit_v2() {
    return answer("nvmlInit_v2", &sessions, sessions + 1);
}
int nvmlShutdown() {
    --sessions;
    return kSuccess;
}
int nvmlDeviceGetCount_v2(unsigned* count) {
    return answer("nvmlDeviceGetCount_v2", count, 1U);
}
int nvmlDeviceGetHandleByIndex_v2(unsigned /*index*/, void** device) {
    return answer<void*>("nvmlDeviceGetHandleByIndex_v2", device, &sessions);
}
int nvmlDeviceGetHandleByPciBusId_v2(const char* /*address*/, void** device) {
    return answer<void*>("nvmlDeviceGetHandleByPciBusId_v2", device, &sessions);
}
int nvmlDeviceGetPciInfo_v3(void* /*device*/, Pci* pci) {
    return answer("nvmlDeviceGetPciInfo_v3", pci, {{}, 0, 0x2b, 0});
}
int nvmlDeviceGetName(void* /*device*/, char* name, unsigned size) {
    std::strncpy(name, "NVIDIA Test 9000", size);
    return status_of("nvmlDeviceGetName");
}
int nvmlDeviceGetMigMode(void* /*device*/, unsigned* mode, unsigned* /*pending*/) {
    return answer("nvmlDeviceGetMigMode", mode, mig_mode);
}
int nvmlDeviceGetPowerUsage(void* /*device*/, unsigned* milliwatts) {
    return answer("nvmlDeviceGetPowerUsage", milliwatts, 215500U);
}
int nvmlDeviceGetTemperature(void* /*device*/, int /*sensor*/, unsigned* degrees) {
    return answer("nvmlDeviceGetTemperature", degrees, 71U);
}
int nvmlDeviceGetClockInfo(void* /*device*/, int clock, unsigned* megahertz) {
    return answer("nvmlDeviceGetClockInfo", megahertz, clock == 0 ? 1980U : 9501U);
}
int nvmlDeviceGetMemoryInfo_v2(void* /*device*/, Memory* memory) {
    constexpr int kWrongVersion = 25;
    return memory->version != 0x02000028
               ? kWrongVersion
               : answer("nvmlDeviceGetMemoryInfo_v2", memory, {0, 8ULL << 30U, 1, 2, 3ULL << 30U});
}
int nvmlDeviceGetCurrentClocksThrottleReasons(void* /*device*/, unsigned long long* reasons) {
    return answer("nvmlDeviceGetCurrentClocksThrottleReasons", reasons, 0x5ULL);
}
int nvmlDeviceGetUtilizationRates(void* /*device*/, unsigned* rates) {
    return answer("nvmlDeviceGetUtilizationRates", rates, 40U);
}

int nvmlDeviceGetSamples(void* /*device*/, int type, unsigned long long seen, int* value_type,
                         unsigned* count, Sample* samples) {
    const std::uint64_t now = wall_microseconds();
    *value_type = 1;
    *count = 1;
    samples->time = now;
    samples->whole = type == 1 ? 40 : 0;
    return now > seen ? status_of("nvmlDeviceGetSamples") : kNotFound;
}

int nvmlDeviceGetProcessUtilization(void* /*device*/, Load* loads, unsigned* count,
                                    unsigned long long /*seen*/) {
    *count = 1;
    return answer("nvmlDeviceGetProcessUtilization", loads, {77, wall_microseconds(), 30, 9, 0, 0});
}

int nvmlDeviceGetComputeRunningProcesses_v3(void* /*device*/, unsigned* count, Process* processes) {
    const unsigned room = *count;
    *count = kProcesses;
    if (room < kProcesses) {
        return kTooSmall;
    }
    for (unsigned position = 0; position < kProcesses; ++position) {
        processes[position] = {77 + position, position == 0 ? 2ULL << 30U : UINT64_MAX, 0, 0};
    }
    return status_of("nvmlDeviceGetComputeRunningProcesses_v3");
}
}
// NOLINTEND(readability-identifier-naming)
