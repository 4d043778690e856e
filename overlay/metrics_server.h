// Serves a capture's figures to Prometheus, on threads of its own.
#pragma once

#include <memory>
#include <string>

#include "capture/capture.h"

namespace ringside {

struct ListenAddress {
    std::string host = "127.0.0.1";
    int port = 9464;  // Zero takes any that is free.

    // "PORT", "HOST:PORT" or "[IPV6]:PORT".
    static Result<ListenAddress> parse(std::string_view text);
};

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

    MetricsServer();

    std::unique_ptr<State> state_;
};

}  // namespace ringside
