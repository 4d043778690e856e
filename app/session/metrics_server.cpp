#include "app/session/metrics_server.h"

#include <event2/buffer.h>
#include <event2/event.h>
#include <event2/http.h>
#include <event2/listener.h>
#include <netinet/in.h>
#include <pthread.h>
#include <sys/socket.h>

#include <thread>

#include "app/cli/options.h"
#include "base/owned.h"
#include "base/system/doorbell.h"
#include "base/system/messages.h"
#include "base/text.h"
#include "overlay/window/hud_window.h"
#include "report/metrics/prometheus.h"

namespace ringside {
namespace {

constexpr int kIdleSeconds = 10;
constexpr int kLargestHeaders = 16 << 10;

int port_of(int socket) {
    sockaddr_in6 address{};  // The port is in the same place for both families.
    socklen_t size = sizeof address;
    getsockname(socket, reinterpret_cast<sockaddr*>(&address), &size);
    return ntohs(address.sin6_port);
}

void reply_with(evhttp_request* request, int status, const std::string& text) {
    evkeyvalq* headers = evhttp_request_get_output_headers(request);
    evhttp_add_header(headers, "Content-Type", "text/plain; version=0.0.4; charset=utf-8");
    evhttp_add_header(headers, "Connection", "close");
    if (evhttp_request_get_command(request) == EVHTTP_REQ_GET) {
        evbuffer_add(evhttp_request_get_output_buffer(request), text.data(), text.size());
    }
    evhttp_send_reply(request, status, nullptr, nullptr);
}

}  // namespace

// One thread attends to all clients, and none that is slow makes it wait.
struct MetricsServer::State {
    Capture& capture;
    Doorbell stop_bell;
    PrometheusMetrics metrics{
        {{"version", own_version()}, {"hud", HudWindow::is_built() ? "true" : "false"}}};
    Owned<event_base, event_base_free> events{event_base_new()};
    Owned<evhttp, evhttp_free> http{events ? evhttp_new(events.get()) : nullptr};
    std::jthread thread{};

    static void answer(evhttp_request* request, void* self);
    static void tell_health(evhttp_request* request, void* self);
};

void MetricsServer::State::answer(evhttp_request* request, void* self) {
    State& state = *static_cast<State*>(self);
    reply_with(request, HTTP_OK,
               state.metrics.render(state.capture.summary(Detail::totals).value_or(Summary{})));
}

// It is well for as long as the model keeps up with the clock. A restart would mend nothing else.
void MetricsServer::State::tell_health(evhttp_request* request, void* self) {
    constexpr Duration kLongestLag = 10s;
    Timestamp reached = kTimeZero;
    std::ignore = static_cast<State*>(self)->capture.read(
        [&](const Model& model) { reached = model.window.now(); });
    if (const Duration lag = monotonic_now() - reached; lag > kLongestLag) {
        reply_with(request, HTTP_SERVUNAVAIL,
                   fmt::format("nothing has been measured for {}\n", format_duration(lag)));
    } else {
        reply_with(request, HTTP_OK, "ok\n");
    }
}

MetricsServer::MetricsServer(std::unique_ptr<State> state) : state_(std::move(state)) {}

MetricsServer::~MetricsServer() {
    state_->stop_bell.ring();
}

Result<std::unique_ptr<MetricsServer>> MetricsServer::start(const ListenAddress& address,
                                                            Capture& capture) {
    event_set_log_callback([](int /*severity*/, const char* /*message*/) {});
    std::unique_ptr<State> owned{new State{capture, TRY(Doorbell::create())}};
    State& state = *owned;
    std::unique_ptr<MetricsServer> server{new MetricsServer{std::move(owned)}};
    evhttp* http = state.http.get();
    evhttp_bound_socket* bound =
        http == nullptr ? nullptr
                        : evhttp_bind_socket_with_handle(http, address.host.c_str(),
                                                         static_cast<std::uint16_t>(address.port));
    if (bound == nullptr) {
        return fail(
            "cannot listen on {}:{}; it is in use, or not this machine's; choose another --listen",
            address.host, address.port);
    }
    const int socket = evhttp_bound_socket_get_fd(bound);
    listen(socket, SOMAXCONN);  // The library's queue is short.
    // With no descriptor left to accept a client, the listener stays readable.
    evconnlistener_set_error_cb(
        evhttp_bound_socket_get_listener(bound),
        [](evconnlistener* /*listener*/, void* /*http*/) { std::this_thread::sleep_for(10ms); });

    evhttp_set_allowed_methods(http, EVHTTP_REQ_GET | EVHTTP_REQ_HEAD);
    evhttp_set_timeout(http, kIdleSeconds);
    evhttp_set_max_headers_size(http, kLargestHeaders);
    evhttp_set_max_body_size(http, 0);
    for (const char* path : {"/", "/metrics"}) {
        evhttp_set_cb(http, path, State::answer, &state);
    }
    for (const char* path : {"/healthz", "/health"}) {
        evhttp_set_cb(http, path, State::tell_health, &state);
    }
    const auto stop = [](int /*fd*/, short /*what*/, void* events) {
        event_base_loopbreak(static_cast<event_base*>(events));
    };
    event_base_once(state.events.get(), state.stop_bell.fd(), EV_READ, stop, state.events.get(),
                    nullptr);

    state.thread = std::jthread{[&state] {
        pthread_setname_np(pthread_self(), "ringside-http");
        event_base_dispatch(state.events.get());
    }};
    say("serving http://{}:{}/metrics",
        address.host.contains(':') ? fmt::format("[{}]", address.host) : address.host,
        port_of(socket));
    return server;
}

}  // namespace ringside
