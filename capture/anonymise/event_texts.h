// Which fields of each event are text, and of what kind. An event that gains a text field does not
// compile until it has a rule here.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <variant>
#include <vector>

#include "capture/anonymise/text_kind.h"
#include "capture/recording/note_fields.h"
#include "timeline/events/event_sink.h"

namespace ringside {

struct EventText {
    TextKind kind;
    std::variant<std::string*, std::string_view*, std::vector<std::string>*> field;
};

// Each rule for a note has a row for each text of note_fields.h. Each rule for another event names
// all of its fields in a structured binding.
namespace text_rules {

using enum TextKind;
using None = std::array<EventText, 0>;

template <class... Fields>
std::array<EventText, sizeof...(Fields)> all(TextKind kind, Fields&... fields) {
    return {EventText{kind, &fields}...};
}

// ---- Notes

inline auto of(SourceStatus& note) {
    return all(advice, note.name, note.reason);
}

inline auto of(Mark& note) {
    return all(label, note.text);
}

inline auto of(ThreadSeen& note) {
    return all(thread, note.name, note.program);
}

inline auto of(WorkloadRoot& note) {
    return all(thread, note.name);
}

inline auto of(GpuFound& note) {
    return all(hardware, note.device, note.name, note.driver, note.card);
}

inline auto of(EngineReading& note) {
    return all(hardware, note.device, note.engine);
}

inline auto of(ClientReading& note) {
    return all(hardware, note.device, note.engine);
}

inline auto of(SensorReading& note) {
    return all(hardware, note.device);
}

inline auto of(ThrottleReading& note) {
    return all(hardware, note.device);
}

inline auto of(PowerReading& note) {
    return all(hardware, note.device);
}

inline auto of(MemoryReading& note) {
    return all(hardware, note.device);
}

inline auto of(CgroupFound& note) {
    return all(cgroup, note.path);
}

inline auto of(CgroupSeen& note) {
    return all(cgroup, note.path);
}

inline auto of(ContainerNamed& note) {
    return std::array{EventText{container, &note.key},
                      EventText{container, &note.name},
                      EventText{container, &note.origin.name_space},
                      EventText{container, &note.origin.pod},
                      EventText{container, &note.origin.image},
                      EventText{cgroup, &note.cgroup}};
}

inline auto of(QuotaReading& note) {
    return all(cgroup, note.path);
}

inline auto of(GuestNamed& note) {
    return all(guest, note.name);
}

inline auto of(XenDomainNamed& note) {
    return all(guest, note.name);
}

inline auto of(CounterChosen& note) {
    return std::array{EventText{hardware, &note.counter}, EventText{domain, &note.domain}};
}

inline auto of(CounterCoverage& note) {
    return all(hardware, note.counter, note.meaning, note.unit);
}

inline auto of(CounterReading& note) {
    return all(hardware, note.counter);
}

inline auto of(CodeMapped& note) {
    return std::array{EventText{code, &note.code.path}, EventText{build_id, &note.code.build_id}};
}

inline auto of(Symbol& note) {
    const bool is_kernel =
        note.code.kind == CodeKind::kernel || note.code.kind == CodeKind::guest_kernel;
    return std::array{EventText{code, &note.code.path}, EventText{build_id, &note.code.build_id},
                      EventText{is_kernel ? hardware : function, &note.name}};
}

inline auto of(AttentionChosen& note) {
    return all(domain, note.domain);
}

inline auto of(StackUnwound& note) {
    return all(file, note.file);
}

inline auto of(DiskNamed& note) {
    return all(hardware, note.name);
}

inline auto of(ResidentReading& note) {
    return all(cgroup, note.cgroup);
}

inline auto of(SleepSampled& note) {
    return all(file, note.file);
}

inline auto of(SensorMissing& note) {
    return all(advice, note.reason);
}

inline auto of(SettingFound& note) {
    return all(hardware, note.value);
}

inline auto of(StepsEnded& note) {
    return all(label, note.step);
}

inline auto of(ZoneEnded& note) {
    return all(label, note.name);
}

inline auto of(ValuePlotted& note) {
    return all(label, note.name);
}

inline auto of(RunDescribed& note) {
    return std::array{EventText{command, &note.command}, EventText{hardware, &note.cpu},
                      EventText{advice, &note.kernel}};
}

inline auto of(GraphicsDescribed& note) {
    return all(hardware, note.value);
}

// ---- Events that only records bring

inline auto of(Switch& event) {
    auto& [time, cpu, previous, departure, next, previous_name, next_name, is_uninterruptible,
           stop] = event;
    return all(thread, previous_name, next_name);
}

inline auto of(Wakeup& event) {
    auto& [time, tid, target, name, cpu, current, in_interrupt, in_hard_interrupt] = event;
    return all(thread, name);
}

inline auto of(Interrupt& event) {
    auto& [time, cpu, interrupted, edge, name] = event;
    return all(hardware, name);
}

inline auto of(Rename& event) {
    auto& [time, task, name, is_exec] = event;
    return all(thread, name);
}

inline auto of(NameHint& event) {
    auto& [task, name] = event;
    return all(thread, name);
}

inline auto of(ProfileNamed& event) {
    auto& [profile, name, is_clock] = event;
    return all(advice, name);
}

inline auto of(PlotPoint& event) {
    auto& [time, name, value] = event;
    return all(label, name);
}

inline auto of(CgroupJoined& event) {
    auto& [time, leader, root, path] = event;
    return all(cgroup, path);
}

inline auto of(CgroupFrozen& event) {
    auto& [time, by, path, is_frozen] = event;
    return all(cgroup, path);
}

inline auto of(GuestExit& event) {
    auto& [time, cpu, task, reason] = event;
    return all(hardware, reason);
}

inline auto of(XenGuestEdge& event) {
    auto& [at, cpu, reason] = event;
    return all(hardware, reason);
}

inline auto of(JobHandedOver& event) {
    auto& [time, key, engine, current, witness, quality, expects_end, is_submission, gpu_context] =
        event;
    auto& [device, name, driver] = engine;
    return std::array{EventText{hardware, &device}, EventText{hardware, &driver},
                      EventText{witness == Witness::fence ? fence_line : hardware, &name}};
}

// Its engine is named by the driver, and never by a fence.
inline None of(JobQueued& event) {
    [[maybe_unused]] auto& [time, key, submitter, engine] = event;
    return {};
}

inline None of(JobDone& event) {
    [[maybe_unused]] auto& [time, key, ends_earlier_ones, measured] = event;
    return {};
}

inline None of(Counted& event) {
    [[maybe_unused]] auto& [counter, amount, time] = event;
    return {};
}

inline None of(OwnSwitch& event) {
    [[maybe_unused]] auto& [time, cpu, task, departure] = event;
    return {};
}

inline None of(Sample& event) {
    [[maybe_unused]] auto& [time, cpu, task, mode, follows_time, address, chain, profile, weight] =
        event;
    return {};
}

// ---- The checks

template <class Event>
concept Ruled = requires(Event& event) { of(event); };

template <class Event>
concept Stored = requires(Event& note) { fields(note); };

template <class Event>
auto by_rule([[maybe_unused]] Event& event) {
    if constexpr (Ruled<Event>) {
        return of(event);
    } else {
        return None{};
    }
}

template <class Field>
inline constexpr bool kIsText =
    !std::is_trivially_copyable_v<Field> && !std::is_same_v<Field, std::vector<std::uint64_t>>;

template <>
inline constexpr bool kIsText<std::string_view> = true;

template <class... Fields>
constexpr std::size_t count_texts(std::type_identity<std::tuple<Fields&...>> /*fields*/) {
    return (std::size_t{0} + ... + std::size_t{kIsText<Fields>});
}

// A pointer, and so a view of text, cannot be made from bytes while compiling.
template <class Event>
consteval bool holds_no_pointer() {
    [[maybe_unused]] const auto event = std::bit_cast<Event>(std::array<char, sizeof(Event)>{});
    return true;
}

}  // namespace text_rules

template <class Event>
[[nodiscard]] auto texts_of(Event& event) {
    using namespace text_rules;
    auto texts = by_rule(event);
    if constexpr (std::is_same_v<Event, TracepointOpened>) {
        [[maybe_unused]] auto& [format, ids] = event;  // The kernel wrote the format.
    } else if constexpr (Stored<Event>) {
        static_assert(count_texts(std::type_identity<decltype(fields(event))>{}) ==
                          std::tuple_size_v<decltype(texts)>,
                      "each text of a note needs a row in its rule in event_texts.h");
    } else if constexpr (!Ruled<Event>) {
        static_assert(holds_no_pointer<Event>(), "this event needs a rule in event_texts.h");
    }
    return texts;
}

// Calls `visit` with the kind of each text, and its std::string or std::string_view.
template <class Event, class Visit>
void for_each_text(Event& event, const Visit& visit) {
    for (const EventText& text : texts_of(event)) {
        if (auto* const* view = std::get_if<std::string_view*>(&text.field)) {
            **view = (*view)->substr(0, (*view)->find('\0'));  // A name may be padded.
            visit(text.kind, **view);
        } else if (auto* const* string = std::get_if<std::string*>(&text.field)) {
            visit(text.kind, **string);
        } else {
            for (std::string& word : *std::get<std::vector<std::string>*>(text.field)) {
                visit(text.kind, word);
            }
        }
    }
}

}  // namespace ringside
