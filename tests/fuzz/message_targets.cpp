#include "app/control/control_socket.h"
#include "base/cpu_list.h"
#include "base/system/plain_elf.h"
#include "base/text.h"
#include "broker/broker.h"
#include "gpu/poll/fdinfo.h"
#include "gpu/poll/gpu_metrics.h"
#include "overlay/actions/action.h"
#include "report/data/condition.h"
#include "sources/presents/fifo_words.h"
#include "sources/presents/frame_fifo.h"
#include "sources/presents/wire_reader.h"
#include "tests/fuzz/targets.h"

namespace ringside {
namespace {

constexpr uid_t kNobody = 65534;

template <class Value>
std::string seed_from(const Value& value) {
    return std::string{text_of(std::as_bytes(std::span{&value, 1}))};
}

void parse_expression(Bytes input) {
    const std::string_view text = text_of(input);
    if (const auto condition = Condition::parse(text)) {
        std::ignore = condition->check({});
    }
    std::ignore = parse_duration(text);
    std::ignore = parse_cpu_list(text);
    if (const std::string shown = printable(text);
        valid_utf8(shown) != shown || shown.contains('\n')) {
        std::abort();
    }
}

void parse_control_packet(Bytes input) {
    const auto action = parse_action(decode_request(text_of(input)));
    std::ignore = decode_answer(encode_answer(action ? Result<Answer>{Answer{action->text}}
                                                     : std::unexpected(action.error())));
    std::ignore = decode_answer(text_of(input));
}

Seeds control_seeds() {
    Seeds seeds{"status",     "toggle modes", "screenshot /tmp/a.png",
                "mark a b",   "pause irq",    "enable page_faults web --live --config",
                "passive web"};
    for (std::string& seed : seeds) {
        std::ranges::replace(seed += ' ', ' ', '\0');
    }
    return seeds;
}

// A request, and the contents of the file that comes with it. The broker gets no rights here.
void ask_broker(Bytes input) {
    const Bytes request = input.first(std::min(input.size(), sizeof(BrokerRequest)));
    const Parcel parcel{{request.begin(), request.end()},
                        create_memory_file(input.subspan(request.size())).value(),
                        Pid{getpid()}};
    const uid_t own = geteuid();
    if (own == 0 && seteuid(kNobody) != 0) {
        std::abort();
    }
    std::ignore = Broker{Pid{getpid()}}.answer(parcel);
    if (seteuid(own) != 0) {
        std::abort();
    }
    std::ignore =
        function_at(parcel.fd.get(), ByteReader{request}.read<BrokerRequest>().attributes.config2,
                    SymbolScope::any);
    std::ignore = usdt_sites_in(parcel.fd.get());
    std::ignore = answer_in({parcel.bytes});
}

Seeds broker_seeds() {
    using Kind = BrokerRequest::Kind;
    const std::string library =
        read_file(helpers_folder() + "/libringside-shim.so").value_or("\177ELF\2\1");
    Seeds seeds;
    for (const Kind kind : {Kind::greet, Kind::open_event, Kind::open_member, Kind::open_probe,
                            Kind::read_format, Kind::open_guarded}) {
        BrokerRequest request{.kind = kind, .system = {"sched"}, .name = {"sched_switch"}};
        request.attributes.size = sizeof request.attributes;
        seeds.push_back(seed_from(request) + (kind == Kind::open_probe ? library : ""));
    }
    return seeds;
}

// The same bytes as a line to the FIFO, and as what a program has left in the shared memory.
void read_presents(Bytes input) {
    std::ignore = zone_or_plot_in_line(
        text_of(input), present_in_line(text_of(input), monotonic_now(), Timing::when_read));
    Mapping mapping = Mapping::create(-1, sizeof(Wire), PROT_READ | PROT_WRITE).value();
    const std::span memory = mapping.memory();
    WireReader reader{Pid{getpid()}, std::move(mapping)};
    Notes notes;
    for (const Bytes half : {input.first(input.size() / 2), input.subspan(input.size() / 2)}) {
        std::ranges::copy(half.first(std::min(half.size(), memory.size())), memory.begin());
        reader.read(notes, half.size() % 2 == 0);
    }
}

Seeds present_seeds() {
    constexpr std::array<std::uint64_t, 6> kOnePresent{1, 5, 1, 1000, 7, 0x100000005};
    return {"pid=12 tid=13 time_ns=456", "@zone a b 2ms", "@plot a 1e3",
            seed_from(kOnePresent) + seed_from(kOnePresent)};
}

constexpr std::array kMessageTargets{
    FuzzTarget{"fdinfo", [](Bytes input) { std::ignore = parse_fdinfo(text_of(input)); },
               [] { return corpus_seeds("fdinfo", 4096); }},
    FuzzTarget{"gpu-metrics", [](Bytes input) { std::ignore = parse_gpu_metrics(input); },
               [] { return corpus_seeds("gpu-metrics", 4096); }},
    FuzzTarget{"expressions", parse_expression,
               [] { return Seeds{"p99_ms>20 or stutters>=3 and lost!=0", "1,5ms", "0-3,8"}; }},
    FuzzTarget{"control", parse_control_packet, control_seeds},
    FuzzTarget{"broker", ask_broker, broker_seeds},
    FuzzTarget{"frames", read_presents, present_seeds},
};

}  // namespace

std::span<const FuzzTarget> message_targets() {
    return kMessageTargets;
}

}  // namespace ringside
