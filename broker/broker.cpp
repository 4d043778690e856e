#include "broker/broker.h"

#include <sys/resource.h>

#include <cerrno>

#include "base/text.h"
#include "broker/guarded_files.h"
#include "broker/own_thread.h"

namespace ringside {
namespace {

std::string_view name_in(const BrokerRequest::Name& name) {
    return split_once({name.data(), name.size()}, '\0').first;
}

}  // namespace

// Locked memory is charged to the process that maps a ring. Only the ceiling is raised, and only as
// far as the rings can need.
Result<UniqueFd> Broker::greet() const {
    constexpr rlim_t kRingsOfACpu = 14 << 20;
    rlimit limit{};
    if (prlimit(number(client_), RLIMIT_MEMLOCK, nullptr, &limit) == 0) {
        limit.rlim_max = std::max(
            limit.rlim_max, kRingsOfACpu * static_cast<rlim_t>(sysconf(_SC_NPROCESSORS_CONF)));
        prlimit(number(client_), RLIMIT_MEMLOCK, &limit, nullptr);
    }
    return create_memory_file({});
}

Result<UniqueFd> Broker::read_format(const BrokerRequest& request) {
    TRY(EventPolicy::check_tracepoint(name_in(request.system), name_in(request.name)));
    const std::string format =
        TRY(rights_.read_format(name_in(request.system), name_in(request.name)));
    policy_.admit(format);
    return create_memory_file(bytes_of(format));
}

Result<UniqueFd> Broker::raise_priority(Tid thread) {
    if (has_raised_ || !exists(fmt::format("/proc/{}/task/{}", number(client_), number(thread)))) {
        return fail_system(EPERM, "the broker raises one thread of its ringside, once");
    }
    has_raised_ = true;
    TRY(rights_.raise_priority(thread));
    return create_memory_file({});
}

// The kernel itself takes events from a thread that goes on to run a program with more rights.
Result<UniqueFd> Broker::open_event(const BrokerRequest& request) {
    if ((request.attributes.sample_type & PERF_SAMPLE_STACK_USER) == 0) {
        TRY(policy_.check_event(request.attributes));
        return rights_.open_event(request.attributes, request.thread, request.cpu);
    }
    TRY(EventPolicy::check_stack_copies(request.attributes));
    const OwnThread thread = TRY(OwnThread::find(request.thread, client_));
    UniqueFd event = TRY(rights_.open_event(request.attributes, request.thread, request.cpu));
    TRY(thread.check());
    return event;
}

Result<UniqueFd> Broker::open_probe(const BrokerRequest& request, int file) {
    if (request.thread == kNoTid) {
        TRY(EventPolicy::check_probe(request.attributes, file));
        return rights_.open_probe(request.attributes, kNoTid, request.cpu, file);
    }
    const OwnThread thread = TRY(OwnThread::find(request.thread, client_));
    TRY(EventPolicy::check_step_probe(request.attributes, file, TRY(thread.user())));
    UniqueFd probe = TRY(rights_.open_probe(request.attributes, request.thread, request.cpu, file));
    TRY(thread.check());
    return probe;
}

Result<UniqueFd> Broker::answer(const Parcel& parcel) {
    if (parcel.sender != client_ || parcel.bytes.size() != sizeof(BrokerRequest)) {
        return fail_system(EPERM, "the broker serves only the ringside that started it");
    }
    const auto request = ByteReader{parcel.bytes}.read<BrokerRequest>();
    using Kind = BrokerRequest::Kind;
    switch (request.kind) {
        case Kind::greet:
            return greet();
        case Kind::open_event:
            return open_event(request);
        case Kind::open_member:
            TRY(policy_.check_event(request.attributes));
            return rights_.open_member(request.attributes, request.cpu, parcel.fd.get());
        case Kind::open_probe:
            return open_probe(request, parcel.fd.get());
        case Kind::read_format:
            return read_format(request);
        case Kind::open_guarded:
            return open_guarded_file(request.file);
        case Kind::raise_priority:
            return raise_priority(request.thread);
    }
    return fail_system(EPERM, "the broker knows no such request");
}

}  // namespace ringside
