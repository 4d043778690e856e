// Opens what needs privileges by asking the broker, a small program of its own that runs as root.
#pragma once

#include <atomic>
#include <memory>
#include <mutex>
#include <vector>

#include "base/system/broker_wire.h"

namespace ringside {

class BrokerRights final : public Rights {
public:
    // Runs the broker after the words of `prefix`, such as "sudo", and waits until it answers.
    static Result<std::unique_ptr<BrokerRights>> start(std::vector<std::string> prefix);

    // False once the broker has gone. What it has opened stays open.
    [[nodiscard]] bool is_root() const override;
    Result<UniqueFd> open_event(const perf_event_attr& attributes, Tid thread, CpuId cpu) override;
    Result<UniqueFd> open_member(const perf_event_attr& attributes, CpuId cpu, int leader) override;
    Result<UniqueFd> open_probe(const perf_event_attr& attributes, Tid thread, CpuId cpu,
                                int file) override;
    Result<std::string> read_format(std::string_view system, std::string_view name) override;
    Result<UniqueFd> open_guarded(const GuardedFile& file) override;
    Result<> raise_priority(Tid thread) override;

private:
    explicit BrokerRights(UniqueFd socket) : socket_(std::move(socket)) {}

    Result<UniqueFd> ask(const BrokerRequest& request, int fd = -1);

    std::mutex mutex_;  // Keeps each request and its answer together.
    UniqueFd socket_;
    std::atomic<bool> is_there_ = true;
};

}  // namespace ringside
