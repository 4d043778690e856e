// The table of domains, who delayed whom, and the tables of one domain.
#include <algorithm>

#include "base/text.h"
#include "report/terminal/listings.h"

namespace ringside::terminal {
namespace {

constexpr auto kOffCpuWords = names_of<OffCpuReason>(
    {"waiting for a CPU", "throttled by its CPU quota", "waiting for a disk or a file system",
     "waiting for memory", "waiting for a GPU", "stopped or frozen"});

const DomainSummary* find_domain(const Summary& summary, const std::string& id) {
    const auto found = std::ranges::find(summary.domains, id, &DomainSummary::id);
    return found == summary.domains.end() ? nullptr : &*found;
}

// Why a table of it is empty. `otherwise` is for an active one that has done something.
std::string explain_nothing(const DomainSummary* domain, std::string_view otherwise) {
    if (domain == nullptr) {
        return "it has done nothing in this time";
    }
    return std::string{domain->attention == Attention::active
                           ? otherwise
                           : "only its times are kept; see --active and --passive"};
}

Cell warning_cell(std::optional<Duration> part, Duration whole, Ink ink) {
    constexpr double kNotablePercent = 5;
    Cell cell = share_cell(part, whole);
    cell.ink = cell.value >= kNotablePercent ? ink : cell.ink;
    return cell;
}

// The wait here leaves out the throttled part, which has a column of its own.
std::vector<Cell> time_cells(std::string name, const TimeSummary& time) {
    std::optional<Duration> wait = time.wait;
    if (wait) {
        *wait = std::max(*wait - time.throttled.value_or(0ns), 0ns);
    }
    return {{std::move(name)},
            share_cell(time.run, time.known),
            warning_cell(wait, time.known, Ink::wait),
            warning_cell(time.throttled, time.known, Ink::alert)};
}

std::vector<Column> time_columns(std::string_view name) {
    return {{name, 0, true}, {"CPU%", 7}, {"WAIT%", 7}, {"THROT%", 8}};
}

// Its height is the time on a CPU. Where it waited half as long again, it has the ink of waits.
Lane lane_of_domain(const OverviewLanes& lanes, const std::string& id) {
    const std::size_t columns = lanes.view.grid.columns;
    Lane lane{Series(columns), std::vector(columns, Ink::user),
              lanes.view.gaps[ChannelKind::sched].share};
    if (const auto series = lanes.domains.find(id); series != lanes.domains.end()) {
        lane.height = series->second.run;
        for (std::size_t column = 0; column < columns; ++column) {
            const float wait = series->second.wait[column];
            if (wait > 0.05F && wait > lane.height[column] / 2) {
                lane.inks[column] = Ink::wait;
            }
        }
    }
    return lane;
}

Cell engine_time_cell(const Summary& summary, const std::string& domain) {
    std::optional<Duration> time;
    for (const EngineSummary& engine : summary.engines) {
        time = engine.work.busy ? time.value_or(0ns) : time;
        for (const ClientSummary& client : engine.clients) {
            if (time && client.who.domain == domain) {
                *time += client.work.busy.value_or(0ns);
            }
        }
    }
    return share_cell(time, summary.window.length());
}

std::string describe_domain(const DomainSummary& domain) {
    std::string text = fmt::format("{} {}", kDomainKindNames[domain.kind], domain.name);
    const auto& [name_space, pod, image] = domain.origin;
    for (const auto& [word, value] :
         {std::pair{"namespace", name_space}, {"pod", pod}, {"image", image}}) {
        text += value.empty() ? "" : fmt::format(", {} {}", word, value);
    }
    return text;
}

Row domain_row(const Overview& overview, const DomainSummary& domain, bool is_wide) {
    const Summary& summary = overview.summary;
    const OffCpuSummary off_cpu = domain.off_cpu.value_or(OffCpuSummary{});
    std::vector<Cell> cells = time_cells(domain.name, domain.time);
    if (!summary.engines.empty()) {
        cells.push_back(engine_time_cell(summary, domain.id));
    }
    cells.push_back(bytes_cell(off_cpu.memory_bytes));
    if (is_wide) {
        const auto [read, written] = off_cpu.traffic.value_or(DiskTraffic{});
        cells.push_back(bytes_cell(
            known_if(off_cpu.traffic && !summary.window.empty(),
                     static_cast<double>(read + written) / seconds_of(summary.window.length()))));
        cells.push_back({std::string{kDomainKindNames[domain.kind]}, std::nullopt, Ink::faint});
    }
    return {domain.id, std::move(cells), lane_of_domain(overview.lanes, domain.id),
            describe_domain(domain)};
}

std::string words_for_holder(const DomainSummary& domain, const Delay& delay) {
    if (delay.holder == kQuotaHolder) {
        return "its CPU quota (throttled)";
    }
    if (delay.holder == kIdleHolder) {
        return "an idle CPU waking up";
    }
    return delay.id == domain.id ? "its own threads" : delay.name;
}

Row off_cpu_row(std::string words, std::optional<Duration> time, Duration known) {
    const Cell share = share_cell(time, known);
    return {words, {{words}, time ? Cell{format_duration(*time), share.value} : share, share}};
}

}  // namespace

Listing list_domains(const Overview& overview, bool is_wide) {
    const Summary& summary = overview.summary;
    Listing listing{time_columns("DOMAIN"), "CPU%", "nothing has run yet"};
    if (!summary.engines.empty()) {
        listing.columns.push_back({"GPU%", 6});
    }
    listing.columns.push_back({"MEM", 9});
    if (is_wide) {
        listing.columns.insert(listing.columns.end(), {{"DISK/s", 10}, {"KIND", 10, true}});
    }
    for (const DomainSummary& domain : summary.domains) {
        listing.rows.push_back(domain_row(overview, domain, is_wide));
    }
    // One that has fallen idle keeps its row for as long as its lane shows anything.
    const Duration known = summary.window.length() - summary.health.missed[ChannelKind::sched];
    for (const auto& [id, series] : overview.lanes.domains) {
        if (find_domain(summary, id) == nullptr) {
            const DomainSummary idle{id,
                                     series.name,
                                     series.kind,
                                     {.run = 0ns,
                                      .wait = 0ns,
                                      .modes = {},
                                      .gpu_wait = {},
                                      .throttled = {},
                                      .halt_poll = {},
                                      .known = known}};
            listing.rows.push_back(domain_row(overview, idle, is_wide));
        }
    }
    return listing;
}

Listing list_delays(const Summary& summary) {
    constexpr double kLeastPercent = 1;
    const bool is_known = std::ranges::any_of(
        summary.domains, [](const DomainSummary& domain) { return domain.delayed_by.has_value(); });
    Listing listing{{{"WHO WAITED", 0, true}, {"FOR A CPU HELD BY", 32, true}, {"WAIT%", 8}},
                    "WAIT%",
                    is_known ? "nobody has waited for 1% of the time"
                             : "that is not known without the scheduler's events"};
    for (const DomainSummary& domain : summary.domains) {
        for (const Delay& delay : domain.delayed_by.value_or(std::vector<Delay>{})) {
            const Ink ink = delay.holder == kQuotaHolder ? Ink::alert : Ink::wait;
            const Cell share = warning_cell(delay.wait, domain.time.known, ink);
            if (share.value >= kLeastPercent) {
                listing.rows.push_back(
                    {fmt::format("{}\n{}", domain.id, delay.id.value_or(delay.name)),
                     {{domain.name}, {words_for_holder(domain, delay), {}, share.ink}, share}});
            }
        }
    }
    return listing;
}

Listing list_threads(const Summary& summary, const std::string& domain) {
    Listing listing{time_columns("THREAD"), "CPU%",
                    explain_nothing(find_domain(summary, domain), "none of its threads has run")};
    listing.columns.insert(listing.columns.end(), {{"SWITCHES", 11}, {"TID", 9}, {"PID", 9}});
    const auto id_cell = [](auto id) {
        return number_cell(id ? std::optional<std::int64_t>{number(*id)} : std::nullopt);
    };
    for (const ThreadSummary& thread : summary.threads) {
        if (thread.who.domain == domain) {
            std::vector<Cell> cells = time_cells(thread.who.name.value_or("?"), thread.time);
            cells.insert(cells.end(), {number_cell(thread.switches), id_cell(thread.who.tid),
                                       id_cell(thread.who.pid)});
            listing.rows.push_back({id_cell(thread.who.tid).text + cells[0].text, cells});
        }
    }
    return listing;
}

Listing list_functions(const Summary& summary, const std::string& domain) {
    const DomainSummary* found = find_domain(summary, domain);
    Listing listing{{{"FUNCTION", 0, true}, {"MODE", 14, true}, {"SHARE%", 9}, {"SAMPLES", 10}},
                    "SHARE%",
                    explain_nothing(found, "no sample has fallen on it")};
    if (found == nullptr || !found->profiles) {
        return listing;
    }
    const EventProfile& profile = found->profiles->front();
    for (const HotFunction& function : profile.functions) {
        const std::string mode{kModeNames[function.mode]};
        const double percent = 100 * profile.share_of(function);
        listing.rows.push_back({function.name + mode,
                                {{brief_function_name(function.name)},
                                 {mode},
                                 {fmt::format("{:.1f}", percent), percent},
                                 number_cell(function.samples)},
                                {},
                                function.name});
    }
    return listing;
}

Listing list_off_cpu(const Summary& summary, const std::string& domain) {
    const DomainSummary* found = find_domain(summary, domain);
    Listing listing{{{"HELD UP, ALL THREADS ADDED", 0, true}, {"TIME", 12}, {"TIME%", 9}},
                    "TIME%",
                    explain_nothing(found, "")};
    if (found == nullptr || !found->off_cpu) {
        return listing;
    }
    const Duration known = found->time.known;
    for (const OffCpuReason reason : kEvery<OffCpuReason>) {
        listing.rows.push_back(
            off_cpu_row(std::string{kOffCpuWords[reason]}, found->off_cpu->times[reason], known));
    }
    for (const Delay& delay : found->delayed_by.value_or(std::vector<Delay>{})) {
        if (delay.holder != kQuotaHolder && delay.wait >= known / 1000) {
            listing.rows.push_back(off_cpu_row(
                fmt::format("waiting for a CPU held by {}", words_for_holder(*found, delay)),
                delay.wait, known));
        }
    }
    return listing;
}

Listing list_stutters(const Summary& summary, const std::string& domain, Timestamp origin) {
    Listing listing{{{"STUTTER", 0, true}, {"OF", 17, true}, {"LENGTH", 10}, {"AT", 11}},
                    "LENGTH",
                    summary.frames.empty()
                        ? "no frames or steps have been seen; --step times a server's requests"
                        : "it has had no stutter, and has caused none"};
    for (const StreamSummary& stream : summary.frames) {
        for (const StutterSummary& stutter : stream.stutters) {
            if (stream.who.domain != domain &&
                stutter.culprit.value_or(Identity{}).domain != domain) {
                continue;
            }
            const Duration length = stutter.interval.length();
            const double at = seconds_of(stutter.interval.start - origin);
            listing.rows.push_back(
                {format_timestamp(stutter.interval.start),
                 {{stutter.gist},
                  {stream.step ? stream.step->name : stream.who.name.value_or("?")},
                  {whole_milliseconds(length), seconds_of(length)},
                  {fmt::format("{:.2f} s", at), at}},
                 {},
                 stutter.sentence});
        }
    }
    return listing;
}

}  // namespace ringside::terminal
