// amdgpu's gpu_metrics from version 1.6 on, as Linux 7.3's kgd_pp_interface.h and smu_cmn.h lay
// them out.
#include <gmock/gmock.h>

#include "gpu/poll/gpu_metrics.h"
#include "tests/support/polled_machine.h"

namespace ringside {
namespace {

// The start of the structures, as far as the clocks. The compiler finds the offsets.
template <std::uint8_t revision>
struct InstinctTable {
    struct Absent {};
    template <class Member>
    using From7 = std::conditional_t<(revision >= 7), Member, Absent>;
    struct LinkStatus {
        std::array<std::uint16_t, 8> links;
        std::uint16_t padding;
    };

    std::uint16_t size = sizeof(InstinctTable);
    std::uint8_t format = 1, content = revision;
    std::uint16_t hotspot = 63, memory_temperature = 51, regulator_temperature = 47;
    std::uint16_t socket_power = 612, gfx_activity = 97, memory_activity = 40;
    [[no_unique_address]] From7<std::uint64_t> memory_bandwidth{};
    std::uint64_t energy{}, system_clock{};
    std::uint32_t cycles = 9000, prochot = 0, power_limit = 100, socket = 7, regulator = 0, hbm = 0;
    std::uint32_t clock_locks{};
    std::array<std::uint16_t, 4> link_widths_and_speeds{};
    std::array<std::uint32_t, 2> activity_sums{};
    std::array<std::uint64_t, 5> pcie{};
    std::array<std::uint32_t, 2> naks{};
    std::array<std::uint64_t, 16> xgmi_data{};
    [[no_unique_address]] From7<LinkStatus> xgmi_status{};
    std::uint64_t firmware_time{};
    std::array<std::uint16_t, 8> gfx_clocks{2100, 2090};

    [[nodiscard]] std::string file() const {
        return std::string{text_of(std::as_bytes(std::span{this, 1}))};
    }
};

class AttributeList {
public:
    template <class Value>
    AttributeList& add(std::uint64_t id, std::initializer_list<Value> values) {
        const std::uint64_t type = 2U * static_cast<unsigned>(std::countr_zero(sizeof(Value)));
        append(body_, std::uint64_t{3} << 24U | type << 20U | id << 10U | values.size());
        std::ranges::for_each(values, [this](Value value) { append(body_, value); });
        ++count_;
        return *this;
    }

    [[nodiscard]] std::string file() const {
        ByteBuffer header;
        append(header, static_cast<std::uint16_t>(8 + body_.size()));
        append(header, std::array<std::uint8_t, 2>{1, 9});
        append(header, count_);
        return std::string{text_of(header)} + std::string{text_of(body_)};
    }

private:
    ByteBuffer body_;
    int count_ = 0;
};

std::string instinct_attributes(std::uint64_t hbm_residency) {
    return AttributeList{}
        .add<std::uint16_t>(0, {63})
        .add<std::uint16_t>(1, {51})
        .add<std::uint16_t>(3, {612})
        .add<std::uint16_t>(4, {97})
        .add<std::uint64_t>(11, {100})
        .add<std::uint64_t>(14, {hbm_residency})
        .add<std::uint32_t>(15, {0})
        .add<std::uint64_t>(29, {1, 2, 3, 4, 5, 6, 7, 8})
        .add<std::uint8_t>(900, {1, 2, 3})
        .add<std::uint16_t>(33, {2100, 2090})
        .add<std::uint16_t>(37, {0xFFFF})
        .file();
}

TEST(InstinctMetrics, EachVersionGivesTheSameReadings) {
    for (const std::string& file : {InstinctTable<6>{}.file(), InstinctTable<7>{}.file(),
                                    InstinctTable<8>{}.file(), instinct_attributes(7)}) {
        SCOPED_TRACE(int{file[3]});
        const GpuMetrics metrics = parse_gpu_metrics(bytes_of(file)).value();
        EXPECT_EQ(metrics.values[Sensor::hotspot_temperature], 63);
        EXPECT_EQ(metrics.values[Sensor::power], 612);
        EXPECT_EQ(metrics.values[Sensor::load], 97);
        EXPECT_EQ(metrics.values[Sensor::clock], 2100);
        EXPECT_EQ(metrics.values[Sensor::memory_clock], std::nullopt);
        EXPECT_EQ(metrics.throttle_counts.value()[Throttle::power], 100U);
        EXPECT_EQ(metrics.throttle_counts.value()[Throttle::thermal], 7U);
    }
}

TEST(InstinctMetrics, AListThatEndsEarlyGivesOnlyWhatIsInside) {
    std::string file = instinct_attributes(7);
    file.resize(37);  // In the middle of the power.
    file[0] = 37;
    const GpuMetrics metrics = parse_gpu_metrics(bytes_of(file)).value();
    EXPECT_EQ(metrics.values[Sensor::temperature], 63);
    EXPECT_EQ(metrics.values[Sensor::power], std::nullopt);
}

using Instinct = PolledMachine;

TEST_F(Instinct, IsThrottledForTheReasonsWhoseCountsGrow) {
    add_card("amdgpu");
    write(std::string{kDevice} + "gpu_metrics", instinct_attributes(7));
    start();
    write(std::string{kDevice} + "gpu_metrics", instinct_attributes(9));
    EXPECT_EQ(finish(250).gpus.at(0).throttles, std::vector{Throttle::thermal});
}

}  // namespace
}  // namespace ringside
