#include "timeline/store/domains.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace ringside {
namespace {

// Ids are compared by scripts after a trip through JSON, so they are valid UTF-8 from the start.
std::string id_of(DomainKind kind, std::string_view name) {
    const bool only_one =
        kind == DomainKind::workload || kind == DomainKind::kernel || kind == DomainKind::other;
    const std::string prefix{kDomainKindNames[kind]};
    return only_one ? prefix : prefix + ":" + valid_utf8(name);
}

}  // namespace

DomainTable::DomainTable(HistoryShape shape, AttentionList attention, LimitsReached& limits)
    : shape_(shape),
      attention_(std::move(attention)),
      follows_stream_(attention_.empty()),
      limits_(limits) {
    find_or_add(DomainKind::other, "other");
    review_attention();
}

bool DomainState::is_called(std::string_view word) const {
    // Guests that share a name have their pid after it, in brackets.
    const bool is_numbered = kind == DomainKind::vm && name.starts_with(fmt::format("{} (", word));
    return word == name || word == id || is_numbered || word == split_once(id, ':').second ||
           std::ranges::count(former_names, word) != 0;
}

Attention DomainTable::attention_for(const Domain& domain) const {
    Attention attention = Attention::active;
    for (const auto& [word, chosen] : attention_) {
        if (domain.is_called(word)) {
            return chosen;
        }
        if (chosen != Attention::ignored) {
            attention = Attention::ignored;
        }
    }
    const auto all = attention_.find("all");
    return all == attention_.end() ? attention : all->second;
}

void DomainTable::set_attention(AttentionList list) {
    attention_ = std::move(list);
    follows_stream_ = false;
    review_attention();
}

void DomainTable::apply(const AttentionChosen& event) {
    if (!follows_stream_) {
        return;
    }
    if (event.starts_list) {
        attention_.clear();
    }
    if (!event.domain.empty() && attention_.size() < kLimits[Limit::domains].size) {
        attention_[event.domain] = event.attention;
    }
    review_attention();
}

void DomainTable::review_attention() {
    for (const DomainIndex index : indices()) {
        Domain& domain = (*this)[index];
        domain.attention = attention_for(domain);
    }
    if (!attention_.empty() && attention_ != AttentionList{{"all", Attention::active}}) {
        (*this)[kOtherDomain].attention = Attention::passive;
    }
}

void DomainTable::rename(DomainIndex index, std::string_view name) {
    (*this)[index].name = name;
    (*this)[index].attention = attention_for((*this)[index]);
}

void DomainTable::add_alias(DomainIndex index, std::string_view name) {
    constexpr std::size_t kMostFormerNames = 32;
    Domain& domain = (*this)[index];
    if (domain.former_names.size() < kMostFormerNames &&
        std::ranges::count(domain.former_names, name) == 0) {
        domain.former_names.emplace_back(name);
        domain.attention = attention_for(domain);
    }
}

void DomainTable::rename_workload(DomainIndex index, std::string_view name) {
    add_alias(index, (*this)[index].name);
    rename(index, name);
}

std::optional<DomainIndex> DomainTable::find(DomainKind kind, std::string_view key) const {
    const auto found = by_id_.find(id_of(kind, key));
    return found == by_id_.end() ? std::nullopt : std::optional{found->second};
}

History& DomainTable::counter_history(DomainIndex domain, std::uint32_t counter) {
    return (*this)[domain].counters.try_emplace(counter, shape_).first->second;
}

DomainIndex DomainTable::find_or_add(DomainKind kind, std::string_view name, std::string_view key) {
    std::string id = id_of(kind, key.empty() ? name : key);
    if (const auto found = by_id_.find(id); found != by_id_.end()) {
        return found->second;
    }
    if (!limits_.request_room(Limit::domains, size())) {
        return kOtherDomain;
    }
    const DomainIndex index = add({{.id = id,
                                    .name = std::string{name},
                                    .kind = kind,
                                    .is_listed_when_idle = kind == DomainKind::workload}});
    by_id_.emplace(std::move(id), index);
    Domain& domain = (*this)[index];
    domain.attention = attention_for(domain);
    domain.gpu_jobs = History{shape_};
    for (History& history : domain.history.values) {
        history = History{shape_};
    }
    if (kind == DomainKind::workload) {
        workload_ = index;
    }
    return index;
}

void DomainTable::fold(DomainIndex index) {
    const Domain& domain = (*this)[index];
    Domain& other = (*this)[kOtherDomain];
    other.absorb(domain);
    other.gpu_jobs += domain.gpu_jobs;
    for (const Charge charge : kEvery<Charge>) {
        other.history[charge] += domain.history[charge];
    }
    for (const auto& [counter, history] : domain.counters) {
        counter_history(kOtherDomain, counter) += history;
    }
    for (const auto& [engine, history] : domain.engines) {
        engine_history(kOtherDomain, engine) += history;
    }
    by_id_.erase(domain.id);
    remove(index);
    ++limits_[Limit::ended_domains];
}

History& DomainTable::engine_history(DomainIndex domain, EngineIndex engine) {
    return (*this)[domain].engines.try_emplace(engine, shape_).first->second;
}

}  // namespace ringside
