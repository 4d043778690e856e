#include "query/view/domain_view_builder.h"

#include <algorithm>
#include <numeric>

#include "base/text.h"

namespace ringside {
namespace {

constexpr Duration kCopyingPeriod = 2s;
constexpr Duration kDetailsPeriod = 900ms;
constexpr std::size_t kFunctionsShown = 5;

// CPUs and engines kept busy: half of it for what the lane shows, and half for its figure.
std::vector<float> domain_loads(const Model& model, const ColumnReader& reader) {
    std::vector<float> loads(model.domains.slot_count());
    for (const DomainIndex index : model.domains.indices()) {
        const std::size_t position = number(index);
        const Domain& domain = model.domains[index];
        if (domain.attention == Attention::ignored) {
            loads[position] = DomainRanking::kBarred;
            continue;
        }
        Sums busy = reader.domain_time(index, Charge::task);
        for (const auto& [engine, history] : domain.engines) {
            accumulate(busy, reader.history(history));
        }
        loads[position] =
            (reader.average(busy) + reader.figure(busy, reader.measured()).value_or(0)) / 2;
    }
    return loads;
}

void bar_unmatched(std::vector<float>& loads, const Model& model, std::string_view filter) {
    const auto matches = [wanted = lower_case(filter)](std::string_view name) {
        return lower_case(name).contains(wanted);
    };
    IndexSet<DomainIndex> has_thread;
    for (const ThreadIndex index : model.threads.indices()) {
        if (matches(model.threads[index].name)) {
            has_thread.insert(model.threads[index].domain);
        }
    }
    for (const DomainIndex index : model.domains.indices()) {
        if (!has_thread.contains(index) && !matches(model.domains[index].name)) {
            loads[number(index)] = DomainRanking::kBarred;
        }
    }
}

std::int64_t folds_in(const Model& model) {
    return model.limits[Limit::ended_domains] + model.limits[Limit::old_stacks];
}

DomainLane domain_lane(const Model& model, const ColumnReader& reader, DomainIndex index,
                       ColourSlot slot) {
    const Domain& domain = model.domains[index];
    const bool knows_waits = known_in(model, domain.host)[Quantity::waits];
    const Sums run = reader.domain_time(index, Charge::task);
    const Sums wait = knows_waits ? reader.domain_time(index, Charge::wait) : reader.empty();
    DomainLane lane{
        .name = domain.name,
        .is_workload = index == model.domains.workload(),
        .slot = slot,
        .run = reader.to_series(run),
        .wait = reader.to_series(wait),
        .run_figure = reader.figure(run, reader.known_time(Quantity::run_time, domain.host)),
        .wait_figure = reader.figure(wait, reader.known_time(Quantity::waits, domain.host)),
        .throttled = reader.to_series(reader.domain_time(index, Charge::throttled)),
        .key = domain_key(domain.id)};
    std::ranges::transform(lane.wait, lane.throttled, lane.wait.begin(), std::minus{});
    return lane;
}

// 1 for each column in which the counter, or a tenth of the work, was not counted.
Series uncounted_columns(const EventCounter& counter, const ColumnReader& reader) {
    const Sums open = reader.history(counter.open_history);
    const Sums enabled = reader.history(counter.enabled_history);
    const Sums counted = reader.history(counter.counted_history);
    const Sums unknown = reader.history(counter.unknown_history);
    Series uncounted = reader.unread(open);
    for (std::size_t column = 0; column < open.size(); ++column) {
        if (open[column] > 0ns &&
            (counted[column] <= 0ns || unknown[column] > enabled[column] / 10)) {
            uncounted[column] = 1;
        }
    }
    return uncounted;
}

CounterLane counter_lane(const Model& model, const ColumnReader& reader,
                         const DomainRanking& ranking, std::uint32_t position) {
    const EventCounter& counter = model.counters.all()[position];
    std::map<ColourSlot, Sums> by_slot;
    for (const DomainIndex index : model.domains.indices()) {
        if (const auto& own = model.domains[index].counters; own.contains(position)) {
            accumulate(by_slot.try_emplace(ranking.slot_of(index), reader.empty()).first->second,
                       reader.history(own.at(position)));
        }
    }

    const Sums open = reader.history(counter.open_history);
    const Sums enabled = reader.history(counter.enabled_history);
    const Sums counted = reader.history(counter.counted_history);
    const auto unit =
        static_cast<double>(Duration{counter.latest.is_level ? kLevelUnit : 1s}.count());
    CounterLane lane{counter.name, counter.latest.unit, counter.latest.is_level};
    Sums all = reader.empty();
    for (const auto& [slot, sums] : by_slot) {
        accumulate(all, sums);
        Series values(sums.size());
        for (std::size_t column = 0; column < sums.size(); ++column) {
            if (counted[column] > 0ns && open[column] > 0ns) {
                const double scale = counter.has_thread_times ? 1
                                                              : seconds_of(enabled[column]) /
                                                                    seconds_of(counted[column]);
                values[column] = static_cast<float>(unit * seconds_of(sums[column]) /
                                                    seconds_of(open[column]) * scale);
            }
        }
        lane.layers.emplace_back(slot, std::move(values));
    }
    std::ranges::rotate(lane.layers, std::ranges::find_if(lane.layers, [](const auto& layer) {
                            return layer.first.has_value();
                        }));
    lane.uncounted = uncounted_columns(counter, reader);
    lane.running_fraction = reader.figure(counted, enabled);
    if (const Figure rate = reader.figure(all, open);
        rate && lane.running_fraction && *lane.running_fraction > 0) {
        lane.figure = static_cast<float>(unit) * *rate /
                      (counter.has_thread_times ? 1 : *lane.running_fraction);
    }
    return lane;
}

}  // namespace

DomainViewBuilder::Totals DomainViewBuilder::lately(const Model& model, DomainIndex index,
                                                    bool follows_present) {
    const Domain& domain = model.domains[index];
    const Interval window = model.window.elapsed();
    Totals now{window.end, domain.usage, domain.tallies};
    now.counters.assign(model.counters.all().begin(), model.counters.all().end());

    Recent& recent =
        recent_.try_emplace(index, Recent{{window.start}, {window.start}, 0}).first->second;
    if (recent.folds != folds_in(model)) {
        recent = {now, now, folds_in(model)};
    }
    if (follows_present && now.time - recent.newer.time >= kCopyingPeriod) {
        recent.older = std::exchange(recent.newer, now);
    }
    const Totals before = follows_present ? recent.older : Totals{window.start};
    now.time = before.time;
    now.usage -= before.usage;
    now.tallies -= before.tallies;
    for (std::size_t position = 0; position < before.counters.size(); ++position) {
        now.counters[position].totals -= before.counters[position].totals;
    }
    return now;
}

void DomainViewBuilder::add_details(DomainDetails& details, const Model& model, DomainIndex index,
                                    bool follows_present) {
    // They cost in proportion to the places in the profile, and nobody reads them ten times a
    // second.
    const Timestamp now = model.window.elapsed().end;
    if (const auto kept = recent_.find(index); follows_present && kept != recent_.end() &&
                                               now - kept->second.described_at < kDetailsPeriod) {
        details = kept->second.details;
        return;
    }
    const auto [since, usage, tallies, counters] = lately(model, index, follows_present);
    const double seconds = seconds_of(std::max(model.window.elapsed().end - since, 1ns));
    const auto share = [seconds](Duration time) {
        return static_cast<float>(seconds_of(time) / seconds);
    };

    const Domain& domain = model.domains[index];
    const Known known = known_in(model, domain.host);
    for (const Delay& delay : delays_in(model.domains, tallies, known)) {
        if (delay.holder != kUnknownHolder) {
            details.delayed_by.emplace_back(delay.holder == index ? "itself" : delay.name,
                                            share(delay.wait));
        }
    }
    if (const auto exits = named_tallies(model.names.all(), tallies, TallyKind::exit);
        !exits.empty()) {
        const auto count_of = [](const NamedTally& exit) { return exit.tally.count; };
        const std::int64_t count = std::transform_reduce(exits.begin(), exits.end(), std::int64_t{},
                                                         std::plus{}, count_of);
        details.guest = {
            share(usage[Charge::guest]),
            share(std::max(usage.modes()[Mode::hypervisor] - usage[Charge::halt_poll], 0ns)),
            share(usage[Charge::halt_poll]),
            static_cast<float>(static_cast<double>(count) / seconds),
            std::ranges::max(exits, {}, count_of).name};
    }
    details.profiles = profiles_in(model.profile.table(), tallies, model.sampler.events());
    for (EventProfile& profile : details.profiles) {
        profile.functions.resize(std::min(profile.functions.size(), kFunctionsShown));
    }
    details.derived = derive(counters_in(domain, tallies, counters, known));
    recent_.at(index).details = details;
    recent_.at(index).described_at = now;
}

void DomainViewBuilder::dismiss_folded(const Model& model) {
    for (const DomainHandle domain : shown_) {
        if (!model.domains.contains(domain)) {
            ranking_.dismiss(domain.index);
            recent_.erase(domain.index);
        }
    }
    shown_.clear();
}

void DomainViewBuilder::review_rows(const Model& model, const ColumnReader& reader,
                                    const Excerpt& excerpt) {
    std::vector<float> loads = domain_loads(model, reader);
    if (!excerpt.filter.empty()) {
        bar_unmatched(loads, model, excerpt.filter);
    }
    std::optional<DomainIndex> favourite = model.domains.workload();
    if (!excerpt.expanded_domain.empty()) {
        for (const DomainIndex index : model.domains.indices()) {
            if (domain_key(model.domains[index].id) == excerpt.expanded_domain) {
                favourite = index;
            }
        }
    }
    ranking_.review(loads, favourite, model.settled().end);
    for (const DomainIndex index : ranking_.rows()) {
        loads[number(index)] = 0;
    }
    left_out_ =
        static_cast<std::size_t>(std::ranges::count_if(loads, [](float load) { return load > 0; }));
}

void DomainViewBuilder::add_to(View& view, const Model& model, const ColumnReader& reader,
                               const Excerpt& excerpt) {
    const DomainTable& domains = model.domains;
    const Timestamp now = model.settled().end;
    const auto is_ignored = [&](DomainIndex index) {
        return domains[index].attention == Attention::ignored;
    };
    dismiss_folded(model);
    if (ranking_.is_due(now) || std::ranges::any_of(ranking_.rows(), is_ignored)) {
        review_rows(model, reader, excerpt);
    }
    view.domains_left_out = left_out_;
    // Tallies are of the whole window, so they say nothing of a part of it.
    const bool has_details = !view.is_excerpt || view.measured.length() >= model.settled().length();
    std::erase_if(recent_, [this](const auto& entry) { return !ranking_.slot_of(entry.first); });

    for (const DomainIndex index : ranking_.rows()) {
        shown_.push_back(domains.handle_of(index));
        view.domains.push_back(domain_lane(model, reader, index, ranking_.slot_of(index)));
        if (has_details && domains[index].attention == Attention::active) {
            add_details(view.domains.back().details, model, index, view.follows_present);
        }
    }
    for (const ProfileIndex profile : order_of_profiles(model.sampler.events())) {
        view.sampled_events.push_back(model.sampler.events()[number(profile)].name);
    }
    for (std::uint32_t position = 0; position < model.counters.all().size(); ++position) {
        if (!view.follows_present || !model.counters.all()[position].scope.is_empty()) {
            view.counters.push_back(counter_lane(model, reader, ranking_, position));
        }
    }
}

}  // namespace ringside
