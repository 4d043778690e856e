// Opens events and reads tracefs with the rights of this very process.
#pragma once

#include <unistd.h>

#include <optional>

#include "base/system/rights.h"

namespace ringside {

class OwnRights final : public Rights {
public:
    [[nodiscard]] bool is_root() const override { return geteuid() == 0; }
    Result<UniqueFd> open_event(const perf_event_attr& attributes, Tid thread, CpuId cpu) override;
    Result<UniqueFd> open_member(const perf_event_attr& attributes, CpuId cpu, int leader) override;
    Result<UniqueFd> open_probe(const perf_event_attr& attributes, Tid thread, CpuId cpu,
                                int file) override;
    Result<std::string> read_format(std::string_view system, std::string_view name) override;
    Result<> raise_priority(Tid thread) override;

private:
    std::optional<Result<UniqueFd>> tracefs_;  // Its root, looked for on first use.
};

}  // namespace ringside
