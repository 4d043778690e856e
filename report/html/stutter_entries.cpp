// Each stutter with its explanation and stack, grouped by kind, and what to do about each kind.
#include <algorithm>
#include <functional>
#include <map>
#include <utility>

#include "base/text.h"
#include "report/html/page_sections.h"

namespace ringside {
namespace {

constexpr std::size_t kMostPins = 40;
constexpr std::size_t kKindsApart = 20;      // Further kinds share one group.
constexpr std::size_t kStuttersInSight = 5;  // Of one kind. The rest are a click further.
constexpr std::size_t kStackFramesShown = 48;
constexpr std::size_t kWidestFunction = 200;
constexpr std::size_t kSlowdownsShown = 20;
constexpr std::size_t kPartiesShown = 8;

constexpr auto kCauseAdvice = names_of<Cause>({
    "The program's own work took longer than usual. Speed up the function in the stack, or spread "
    "its work over several frames.",
    "Other threads held the CPU. Run fewer of them, lower their priority, or keep them on other "
    "CPUs.",
    "A cgroup's CPU quota ran out. Raise the quota, or use fewer threads.",
    "It waited for another thread. Shorten that thread's work, or let the frame go on without it.",
    "It waited for a disk or the network. Move that access to another thread, or stop what else "
    "was using the disk.",
    "The program slept longer than usual. Look at its frame limiter, and at the place where it "
    "slept.",
    "Its own GPU work took longer than usual. Lower the graphics settings, or profile that scene "
    "on the GPU.",
    "Another program had the GPU. Close it, or move it to another GPU.",
    "It waited for the display. Try another present mode, a variable refresh rate, or full screen.",
    "It was stopped by a signal, a debugger or a cgroup's freezer. See who did that, and why.",
    "Memory was short. Close what uses the most, or raise the memory limit.",
    "The evidence is missing. Each sentence says what would supply it.",
});

std::string_view advice_for(const StutterSummary& stutter) {
    if (stutter.reason == Reason::shader_compile) {
        return "Shaders were compiled during play. Compile them while loading, and check that the "
               "shader cache is on: a second run should then be smoother.";
    }
    if (stutter.reason == Reason::steal) {
        return "The host gave this virtual machine's CPU to another. Give it CPUs of its own.";
    }
    if (stutter.reason == Reason::interrupts) {
        return "Interrupts took the CPU. Steer them to a CPU that the program does not use.";
    }
    return kCauseAdvice[stutter.cause];
}

struct StutterGroup {
    std::string gist;
    Duration lost{};
    std::vector<RankedStutter> members{};
};

// The one that cost most comes first.
std::vector<StutterGroup> group_stutters(std::span<const RankedStutter> stutters) {
    std::map<std::pair<std::string, Cause>, std::size_t> positions;
    std::vector<StutterGroup> groups;
    for (const RankedStutter& entry : stutters) {
        const StutterSummary& stutter = *entry.stutter;
        const auto [found, is_new] =
            positions.try_emplace({stutter.gist, stutter.cause}, groups.size());
        if (is_new) {
            groups.push_back({stutter.gist});
        }
        groups[found->second].lost += stutter.excess;
        groups[found->second].members.push_back(entry);
    }
    std::ranges::stable_sort(groups, std::greater{}, &StutterGroup::lost);
    return groups;
}

StutterGroup merge_groups(std::span<const StutterGroup> groups) {
    StutterGroup merged{"other kinds"};
    for (const StutterGroup& group : groups) {
        merged.lost += group.lost;
        merged.members.insert(merged.members.end(), group.members.begin(), group.members.end());
    }
    std::ranges::sort(merged.members, {}, &RankedStutter::rank);
    return merged;
}

Html stack_html(std::string_view heading, const std::vector<std::string>& stack) {
    if (stack.empty()) {
        return {};
    }
    Html frames;
    const std::size_t shown = std::min(stack.size(), kStackFramesShown);
    for (const std::string& function : std::span{stack}.first(shown)) {
        frames += html("<li>{}", shorten(printable(function), kWidestFunction));
    }
    if (shown < stack.size()) {
        frames += html("<li>and {} more", stack.size() - shown);
    }
    return html(R"(<p class="note">{}, innermost first</p><ol class="stack">{}</ol>)", heading,
                frames);
}

std::string describe_breakdown(const StutterSummary& stutter) {
    std::vector<Cause> causes{kEvery<Cause>.begin(), kEvery<Cause>.end()};
    const auto time_of = [&stutter](Cause cause) { return stutter.breakdown[cause]; };
    std::erase_if(causes,
                  [&](Cause cause) { return 100 * time_of(cause) <= stutter.interval.length(); });
    std::ranges::stable_sort(causes, std::greater{}, time_of);
    return list_names(causes, [&](Cause cause) {
        return fmt::format("{} {}", kCauseWords[cause], format_duration(time_of(cause)));
    });
}

template <class Item>
std::span<const Item> first_parties(const std::vector<Item>& items) {
    return std::span{items}.first(std::min(items.size(), kPartiesShown));
}

Html evidence_of(const RankedStutter& entry) {
    const StutterSummary& stutter = *entry.stutter;
    const auto with_share = [](std::string_view name, double share) {
        return fmt::format("{} {:.0f}%", name, 100 * share);
    };
    const auto hot = [&](const Portion& part) {
        return with_share(brief_function_name(part.name), part.share);
    };
    const auto competitor = [&](const CompetitorSummary& other) {
        return with_share(other.who.name.value_or("unknown"), other.share);
    };
    const auto thread = [](const Identity& who) { return who.name.value_or("unknown"); };
    Html body =
        fact_list({{"Lost", format_duration(stutter.excess)},
                   {"Time went to", describe_breakdown(stutter)},
                   {"Threads", stutter.chain.size() > 1 ? list_names(stutter.chain, thread) : ""},
                   {"Held up by", list_names(first_parties(stutter.competitors), competitor)},
                   {"Functions", list_names(first_parties(stutter.activity.hot), hot)},
                   {"File", stutter.activity.file.value_or("")},
                   {"Zone", stutter.zone.value_or("")},
                   {"Engine", stutter.engine.value_or("")}});
    body += stack_html("What was running", stutter.activity.stack);
    body += stack_html("Where it waited", stutter.wait_stack);
    if (stutter.activity.stack.empty() && stutter.wait_stack.empty()) {
        body += note_html("It has no stack.");
    }
    return body;
}

// The entries of as many as fit, by rank. Each gets its sentence before any gets its evidence.
struct StutterEntries {
    std::vector<Html> entries;
    std::size_t with_evidence = 0;
};

StutterEntries write_entries(const ReportPage& page) {
    const auto entry_with = [&page](const RankedStutter& entry, const Html& body) {
        const StutterSummary& stutter = *entry.stutter;
        return html(
            "<details class=\"stutter\"{}><summary><time>at {}</time> {}</summary>"
            "<div id=\"stutter-{}\">{}</div></details>\n",
            entry.rank == 1 ? " open" : "",
            format_offset(stutter.interval.start - page.summary.window.start), stutter.sentence,
            entry.rank, body);
    };
    StutterEntries written;
    std::size_t bytes = 0;
    for (const RankedStutter& entry : page.stutters) {
        if (bytes > kStutterBytes / 2) {
            break;
        }
        written.entries.push_back(entry_with(entry, note_html("Its details are left out.")));
        bytes += written.entries.back().size();
    }
    for (Html& entry : written.entries) {
        if (bytes > kStutterBytes) {
            break;
        }
        const RankedStutter& stutter = page.stutters[written.with_evidence++];
        bytes -= entry.size();
        entry = entry_with(stutter, evidence_of(stutter));
        bytes += entry.size();
    }
    return written;
}

Html group_html(const StutterGroup& group, const Html& advice, std::span<const Html> entries,
                Duration all_lost, bool is_first) {
    Html in_sight;
    Html rest;
    std::size_t listed = 0;
    for (const RankedStutter& member : group.members) {
        if (member.rank <= entries.size()) {
            Html& list = listed < kStuttersInSight ? in_sight : rest;
            list += entries[member.rank - 1];
            ++listed;
        }
    }
    if (!rest.empty()) {
        rest = html("<details class=\"rest\"><summary>{} more</summary>\n{}</details>",
                    listed - kStuttersInSight, rest);
    }
    if (listed < group.members.size()) {
        rest += note_html(fmt::format("{} left out.", group.members.size() - listed));
    }
    return html(
        "<details class=\"kind\"{}><summary><b>{}</b> <span class=\"note\">{}, {} lost</span>{}"
        "</summary>\n{}{}{}</details>\n",
        is_first || group.members.front().rank == 1 ? " open" : "", group.gist,
        number_of(std::ssize(group.members), "stutter"), format_duration(group.lost),
        share_bar(seconds_of(group.lost) / seconds_of(std::max(all_lost, 1ns))), advice, in_sight,
        rest);
}

Html groups_html(const ReportPage& page, std::span<const Html> entries) {
    const std::vector<StutterGroup> groups = group_stutters(page.stutters);
    Duration all_lost{};
    for (const StutterGroup& group : groups) {
        all_lost += group.lost;
    }
    Html body;
    const std::size_t apart = std::min(groups.size(), kKindsApart);
    for (const StutterGroup& group : std::span{groups}.first(apart)) {
        const Html advice =
            html("<p class=\"advice\">{}</p>\n", advice_for(*group.members.front().stutter));
        body += group_html(group, advice, entries, all_lost, body.empty());
    }
    if (apart < groups.size()) {
        body += group_html(merge_groups(std::span{groups}.subspan(apart)), {}, entries, all_lost,
                           false);
    }
    return body;
}

Html omitted_stutters(const ReportPage& page, const StutterEntries& written) {
    Html notes;
    if (written.with_evidence < page.stutters.size()) {
        notes += html(
            "<p class=\"warning\">To keep the page small, it lists the worst {} of {} stutters, "
            "and has the details and stacks of the worst {}. --format json has them all.</p>\n",
            written.entries.size(), page.stutters.size(), written.with_evidence);
    }
    std::int64_t forgotten = 0;
    for (const StreamSummary& stream : streams_on_page(page.summary)) {
        forgotten += stream.stutter_count - std::ssize(stream.stutters);
    }
    if (forgotten > 0) {
        notes += html(
            "<p class=\"warning\">Counted, but not listed here: {}. To see earlier ones, report on "
            "a part of a recording with --to.</p>\n",
            number_of(forgotten, "stutter"));
    }
    return notes;
}

Html slowdowns_html(const Summary& summary) {
    std::vector<const SlowdownSummary*> slowdowns;
    for (const StreamSummary& stream : streams_on_page(summary)) {
        for (const SlowdownSummary& slowdown : stream.slowdowns) {
            slowdowns.push_back(&slowdown);
        }
    }
    std::ranges::stable_sort(slowdowns, std::greater{}, [](const SlowdownSummary* slowdown) {
        return slowdown->interval.length();
    });
    const std::size_t shown = std::min(slowdowns.size(), kSlowdownsShown);
    Html items;
    for (const SlowdownSummary* slowdown : std::span{slowdowns}.first(shown)) {
        items += html("<li>At {}, for {}: {}</li>\n",
                      format_offset(slowdown->interval.start - summary.window.start),
                      format_duration(slowdown->interval.length()), slowdown->sentence);
    }
    if (shown < slowdowns.size()) {
        items += html("<li>{} shorter ones are left out.</li>\n", slowdowns.size() - shown);
    }
    return items.empty()
               ? items
               : html("<h3>Lasting slowdowns</h3>\n<ul class=\"findings\">{}</ul>\n", items);
}

}  // namespace

std::span<const StreamSummary> streams_on_page(const Summary& summary) {
    const auto own = std::ranges::count(summary.frames, true, &StreamSummary::in_workload);
    return {summary.frames.begin(), own > 0 ? summary.frames.begin() + own : summary.frames.end()};
}

std::vector<RankedStutter> rank_stutters(const Summary& summary) {
    std::vector<RankedStutter> ranked;
    for (const StreamSummary& stream : streams_on_page(summary)) {
        for (const StutterSummary& stutter : stream.stutters) {
            ranked.push_back({&stream, &stutter, 0});
        }
    }
    std::ranges::stable_sort(ranked, std::greater{},
                             [](const RankedStutter& entry) { return entry.stutter->excess; });
    for (std::size_t position = 0; position < ranked.size(); ++position) {
        ranked[position].rank = position + 1;
    }
    return ranked;
}

Html stutter_pins(std::span<const RankedStutter> stutters, const TimeAxis& axis) {
    Html pins;
    for (const RankedStutter& entry : stutters) {
        const StutterSummary& stutter = *entry.stutter;
        const Interval shown = stutter.interval.within(axis.shown);
        if (entry.rank <= kMostPins && !shown.empty()) {
            // The worse of two that overlap comes later, and so lies on top.
            pins = html(R"(<a href="#stutter-{}" style="left:{:.1f}%" title="{}: {}">▼</a>{})",
                        entry.rank, 100 * axis.place_of(shown.start + shown.length() / 2),
                        whole_milliseconds(stutter.interval.length()),
                        shorten(printable(stutter.gist), 60), pins);
        }
    }
    return pins.empty() ? pins : html("<div class=\"pins\">{}</div>\n", pins);
}

Html first_advice(const ReportPage& page) {
    const std::vector<StutterGroup> groups = group_stutters(page.stutters);
    if (groups.empty()) {
        return {};
    }
    const RankedStutter& worst = groups.front().members.front();
    return html(
        "<p class=\"advice\"><b>Start with the stutters that cost most: "
        "<a href=\"#stutter-{}\">{}</a>.</b> {}</p>\n",
        worst.rank, groups.front().gist, advice_for(*worst.stutter));
}

Html stutters_html(const ReportPage& page) {
    if (page.summary.frames.empty()) {
        return {};
    }
    const StutterEntries written = write_entries(page);
    const Html omitted = omitted_stutters(page, written);
    Html intro;
    if (!page.stutters.empty()) {
        intro = note_html(
            "By kind, with the most time lost first. Lost is the time beyond a normal frame's.");
    } else if (omitted.empty()) {
        intro = html("<p>None was found.</p>\n");
    }
    return html("{}{}{}{}", intro, omitted, groups_html(page, written.entries),
                slowdowns_html(page.summary));
}

}  // namespace ringside
