// Stands in for libnvidia-ml.so.1: one GPU that is 40 % busy, three quarters of it for process 77.
// fake_nvml_fail() makes one function, or with "*" every one, return a status.
//
// With MIG it has two instances. FAKE_NVML_SERIES chooses an older driver's lists of processes.
//
// Its types are written out here, apart from the product's, so that the two check each other.
#include <array>
#include <chrono>
#include <cstdint>
#include <cstring>
#include <deque>
#include <map>
#include <string>

#ifndef FAKE_NVML_SERIES
#define FAKE_NVML_SERIES 580
#endif

namespace {

constexpr int kSuccess = 0;
constexpr int kBadArgument = 2;
constexpr int kNotFound = 6;
constexpr int kTooSmall = 7;
constexpr int kTimeout = 10;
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
#if FAKE_NVML_SERIES > 450
    unsigned gpu_instance = 0, compute_instance = 0;
#endif
#if FAKE_NVML_SERIES == 535
    std::uint64_t protected_bytes = 0;
#endif
};
struct Field {
    unsigned id, scope;
    std::int64_t time, latency;
    int value_type, status;
    std::uint64_t value;
};
struct Event {
    void* device;
    std::uint64_t type, data;
    unsigned gpu_instance, compute_instance;
};
struct Metrics {
    unsigned version, count;
    void *first, *second;
    unsigned id;  // Here begins the first metric.
    int status;
    double value;
};
struct Instance {
    unsigned id;
    const char* name;
    std::uint64_t gibibytes;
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
std::deque<std::uint64_t> xids;
std::uint64_t nvlink_reads = 0;
int allocations = 0;
std::array instances{Instance{1, "NVIDIA Test 9000 MIG 3g.4gb", 4},
                     Instance{13, "NVIDIA Test 9000 MIG 1g.1gb", 1}};

// Null for the whole GPU.
const Instance* instance_of(void* device) {
    return device == &sessions ? nullptr : static_cast<const Instance*>(device);
}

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
    xids.clear();
}
void fake_nvml_raise(unsigned xid) {
    xids.push_back(xid);
}
int fake_nvml_allocations() {
    return allocations;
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
int nvmlDeviceGetName(void* device, char* name, unsigned size) {
    const Instance* instance = instance_of(device);
    std::strncpy(name, instance != nullptr ? instance->name : "NVIDIA Test 9000", size);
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
int nvmlDeviceGetMemoryInfo_v2(void* device, Memory* memory) {
    const Instance* instance = instance_of(device);
    const Memory whole{0, 8ULL << 30U, 1, 2, 3ULL << 30U};
    constexpr int kWrongVersion = 25;
    return memory->version != 0x02000028
               ? kWrongVersion
               : answer("nvmlDeviceGetMemoryInfo_v2", memory,
                        instance != nullptr ? Memory{0, instance->gibibytes << 30U, 1, 2,
                                                     instance->gibibytes << 28U}
                                            : whole);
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

#if FAKE_NVML_SERIES >= 535
void nvmlDeviceGetConfComputeMemSizeInfo() {}
#endif
#if FAKE_NVML_SERIES > 535
void nvmlDeviceGetRunningProcessDetailList() {}
#endif

// Of the whole GPU's processes, NVML knows the memory of the first and the last.
#if FAKE_NVML_SERIES > 450
int nvmlDeviceGetComputeRunningProcesses_v3(void* device, unsigned* count, Process* processes) {
#else
int nvmlDeviceGetComputeRunningProcesses(void* device, unsigned* count, Process* processes) {
#endif
    const char* function = "nvmlDeviceGetComputeRunningProcesses";
    if (const Instance* instance = instance_of(device)) {
        *count = 1;
        return answer(function, processes, {500 + instance->id, instance->gibibytes << 27U});
    }
    const unsigned room = *count;
    *count = kProcesses;
    if (room < kProcesses) {
        return kTooSmall;
    }
    for (unsigned position = 0; position < kProcesses; ++position) {
        processes[position] = {77 + position, UINT64_MAX};
    }
    processes[0].bytes = 2ULL << 30U;
    processes[kProcesses - 1].bytes = 5U << 20U;
    return status_of(function);
}

int nvmlDeviceGetEnforcedPowerLimit(void* /*device*/, unsigned* milliwatts) {
    return answer("nvmlDeviceGetEnforcedPowerLimit", milliwatts, 320000U);
}
int nvmlDeviceGetPcieThroughput(void* /*device*/, int counter, unsigned* kilobytes) {
    return answer("nvmlDeviceGetPcieThroughput", kilobytes, counter == 0 ? 2048U : 12582912U);
}
int nvmlDeviceGetTotalEccErrors(void* /*device*/, int type, int span, unsigned long long* count) {
    const unsigned long long since_loading = type == 0 ? 12 : 1;
    return answer("nvmlDeviceGetTotalEccErrors", count, span == 0 ? since_loading : 4000);
}

// Between two reads, all links together send 3 GiB and receive 1 GiB.
int nvmlDeviceGetFieldValues(void* /*device*/, int count, Field* fields) {
    ++nvlink_reads;
    for (Field* field = fields; field < fields + count; ++field) {
        const bool is_known = (field->id == 138 || field->id == 139) && field->scope == UINT32_MAX;
        field->status = is_known ? status_of("field") : kBadArgument;
        field->value_type = 3;
        field->value = nvlink_reads * (field->id == 138 ? 3 : 1) << 20U;
    }
    return status_of("nvmlDeviceGetFieldValues");
}

int nvmlEventSetCreate(void** set) {
    *set = &xids;
    return answer("nvmlEventSetCreate", &allocations, allocations + 1);
}
int nvmlEventSetFree(void* /*set*/) {
    --allocations;
    return kSuccess;
}
int nvmlDeviceRegisterEvents(void* /*device*/, unsigned long long types, void* /*set*/) {
    return types == 8 ? status_of("nvmlDeviceRegisterEvents") : kBadArgument;
}
int nvmlEventSetWait_v2(void* /*set*/, Event* event, unsigned /*milliseconds*/) {
    if (xids.empty()) {
        return status_of("nvmlEventSetWait_v2") != kSuccess ? status_of("nvmlEventSetWait_v2")
                                                            : kTimeout;
    }
    *event = {&sessions, 8, xids.front(), UINT32_MAX, UINT32_MAX};
    xids.pop_front();
    return kSuccess;
}

int nvmlDeviceGetMaxMigDeviceCount(void* /*device*/, unsigned* count) {
    return answer("nvmlDeviceGetMaxMigDeviceCount", count, 7U);
}
int nvmlDeviceGetMigDeviceHandleByIndex(void* /*device*/, unsigned index, void** instance) {
    return index != 0 && index != 4 ? kNotFound
                                    : answer<void*>("nvmlDeviceGetMigDeviceHandleByIndex", instance,
                                                    &instances.at(index / 4));
}
int nvmlDeviceGetGpuInstanceId(void* device, unsigned* id) {
    const Instance* instance = instance_of(device);
    return instance != nullptr ? answer("nvmlDeviceGetGpuInstanceId", id, instance->id)
                               : kBadArgument;
}

// An instance's load is five times its id.
int nvmlGpmSampleAlloc(void** sample) {
    *sample = new unsigned{};  // NOLINT(cppcoreguidelines-owning-memory)
    ++allocations;
    return kSuccess;
}
int nvmlGpmSampleFree(void* sample) {
    delete static_cast<unsigned*>(sample);  // NOLINT(cppcoreguidelines-owning-memory)
    --allocations;
    return kSuccess;
}
int nvmlGpmMigSampleGet(void* /*device*/, unsigned instance, void* sample) {
    return answer("nvmlGpmMigSampleGet", static_cast<unsigned*>(sample), instance);
}
int nvmlGpmMetricsGet(Metrics* metrics) {
    const unsigned instance = *static_cast<unsigned*>(metrics->first);
    if (metrics->version != 1 || metrics->count != 1 || metrics->id != 1 ||
        *static_cast<unsigned*>(metrics->second) != instance) {
        return kBadArgument;
    }
    metrics->status = kSuccess;
    return answer("nvmlGpmMetricsGet", &metrics->value, 5.0 * instance);
}
}
// NOLINTEND(readability-identifier-naming)
