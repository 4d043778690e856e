#include <ranges>

#include "report/text/text_sections.h"

namespace ringside {
namespace {

constexpr std::size_t kDetailLimit = 3;
constexpr std::size_t kProfiledDomains = 4;

template <class Item>
std::span<const Item> first_of(const std::optional<std::vector<Item>>& items,
                               std::size_t count = kDetailLimit) {
    return items ? std::span{*items}.first(std::min(items->size(), count))
                 : std::span<const Item>{};
}

struct DomainProfile {
    const DomainSummary* domain;
    const EventProfile* profile;
};

// The domains that have the most of one event.
std::vector<DomainProfile> heaviest_profiles(const Summary& summary, std::size_t position) {
    std::vector<DomainProfile> found;
    for (const DomainSummary& domain : summary.domains) {
        if (domain.profiles && position < domain.profiles->size()) {
            found.push_back({&domain, &domain.profiles->at(position)});
        }
    }
    std::ranges::stable_sort(found, std::greater{},
                             [](const DomainProfile& entry) { return entry.profile->weight; });
    found.resize(std::min(found.size(), kProfiledDomains));
    return found;
}

std::string bytes_cell(std::optional<std::int64_t> bytes) {
    return bytes ? format_bytes(static_cast<double>(*bytes)) : kUnknown;
}

// The wait for a CPU has a table of its own.
Duration time_held_up(const OffCpuSummary& off_cpu) {
    return off_cpu.times[OffCpuReason::io].value_or(0ns) + off_cpu.making_room.value_or(0ns) +
           off_cpu.times[OffCpuReason::stopped].value_or(0ns);
}

}  // namespace

std::string off_cpu_section(const Summary& summary) {
    std::vector<std::pair<std::string, OffCpuSummary>> held_up;
    for (const DomainSummary& domain : summary.domains) {
        if (domain.off_cpu && domain.kind != DomainKind::kernel &&
            time_held_up(*domain.off_cpu) * 100 > summary.window.length()) {
            held_up.emplace_back(domain.name, *domain.off_cpu);
        }
    }
    std::ranges::stable_sort(held_up, std::greater{},
                             [](const auto& entry) { return time_held_up(entry.second); });
    Table table{{"HELD UP", "by I/O", "by reclaim", "stopped", "read", "written", "memory"}, 1};
    for (const auto& [name, off_cpu] : top_of(held_up)) {
        const std::optional<DiskTraffic>& traffic = off_cpu.traffic;
        table.add({name, time_cell(off_cpu.times[OffCpuReason::io]), time_cell(off_cpu.making_room),
                   time_cell(off_cpu.times[OffCpuReason::stopped]),
                   traffic ? bytes_cell(traffic->read_bytes) : kUnknown,
                   traffic ? bytes_cell(traffic->written_bytes) : kUnknown,
                   bytes_cell(off_cpu.peak_memory_bytes)});
    }
    return table.render_if_filled() + rest_of(held_up.size());
}

std::string delay_section(const Summary& summary) {
    Table table{{"WAITING", "for a CPU held by", "waited", "share"}, 2};
    for (const DomainSummary& domain : top_of(summary.domains)) {
        for (const Delay& delay : first_of(domain.delayed_by)) {
            if (delay.wait >= summary.window.length() / 100) {
                table.add({domain.name, delay.id == domain.id ? "itself" : delay.name,
                           format_duration(delay.wait),
                           percent(delay.wait, domain.time.wait.value_or(0ns))});
            }
        }
    }
    return table.render_if_filled();
}

std::string guest_section(const Summary& summary) {
    Table table{{"GUEST", "what", "count", "time"}, 2};
    for (const DomainSummary& domain : top_of(summary.domains)) {
        if (domain.kind != DomainKind::vm) {
            continue;
        }
        for (const Mode mode :
             {Mode::guest_user, Mode::guest_kernel, Mode::guest_unsplit, Mode::hypervisor}) {
            if (const Duration time = domain.time.modes.value_or(ModeTimes{})[mode]; time > 0ns) {
                table.add({domain.name, std::string{kModeNames[mode]}, "", format_duration(time)});
            }
        }
        if (domain.time.halt_poll > 0ns) {
            table.add({domain.name, "of that, halt polling", "", time_cell(domain.time.halt_poll)});
        }
        for (const auto& [reason, tally] : first_of(domain.exits)) {
            table.add({domain.name, "exit: " + reason, std::to_string(tally.count),
                       format_duration(tally.time)});
        }
    }
    return table.render_if_filled();
}

std::string counter_section(const Summary& summary) {
    Table table{{"COUNTER", "domain", "unit", "value", "counted"}, 3};
    for (const DomainSummary& domain : top_of(summary.domains)) {
        const auto counters = first_of(domain.counters, SIZE_MAX);
        for (const CounterValue& counter : counters) {
            if (counter.value.value_or(0) != 0 || &domain == &summary.domains.front()) {
                table.add({counter.name, domain.name, counter.unit, count_cell(counter.value),
                           counter.running_fraction
                               ? fmt::format("{:.0f}%", 100 * *counter.running_fraction)
                               : kUnknown});
            }
        }
        for (const auto& [name, value] : derive(counters)) {
            table.add({name, domain.name, "", fmt::format("{:.3f}", value), ""});
        }
    }
    return table.render_if_filled();
}

std::string function_section(const Summary& summary) {
    Table table{{"FUNCTION", "domain", "event", "mode", "samples", "share"}, 4};
    for (std::size_t position = 0; !heaviest_profiles(summary, position).empty(); ++position) {
        for (const auto [domain, profile] : heaviest_profiles(summary, position)) {
            for (const HotFunction& function :
                 profile->functions | std::views::take(kDetailLimit)) {
                table.add({brief_function_name(function.name), domain->name, profile->event,
                           std::string{kModeNames[function.mode]}, std::to_string(function.samples),
                           fmt::format("{:.1f}%", 100 * profile->share_of(function))});
            }
        }
    }
    return table.render_if_filled();
}

}  // namespace ringside
