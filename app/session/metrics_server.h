// Serves a capture's figures to Prometheus, on a thread of its own.
#pragma once

#include <memory>
#include <string>

#include "app/cli/listen_address.h"
#include "capture/capture.h"

namespace ringside {

class MetricsServer {
public:
    // The capture must have been started, and must outlive the server.
    static Result<std::unique_ptr<MetricsServer>> start(const ListenAddress& address,
                                                        Capture& capture);
    MetricsServer(const MetricsServer&) = delete;
    MetricsServer& operator=(const MetricsServer&) = delete;
    ~MetricsServer();

private:
    struct State;

    explicit MetricsServer(std::unique_ptr<State> state);

    std::unique_ptr<State> state_;
};

}  // namespace ringside
