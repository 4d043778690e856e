#include "timeline/profile/profile.h"

#include <ranges>
#include <set>

#include "timeline/store/retention.h"

namespace ringside {

Profile::Profile(AddressSpaces& spaces, LimitsReached& limits) : spaces_(spaces), limits_(limits) {
    code_of({CodeKind::process});
    for (const std::string_view name : {kFolded, kCutStack, kBrokenStack}) {
        table_.codes.add({{CodeKind::file, std::string{name}}});
    }
    for (const Mode mode : kEvery<Mode>) {
        table_.stacks.add({{.code = kFoldedCode, .mode = mode}});
    }
}

const Code* Profile::find_code(const CodeId& id) const {
    const auto known = code_indices_.find(id);
    return known == code_indices_.end() ? nullptr : &table_.codes[known->second];
}

CodeIndex Profile::code_of(const CodeId& id) {
    if (const auto known = code_indices_.find(id); known != code_indices_.end()) {
        return known->second;
    }
    if (!limits_.request_room(Limit::code_files, table_.codes.size())) {
        return kNowhere;
    }
    return code_indices_[id] = table_.codes.add({id});
}

void Profile::apply(const Symbol& event) {
    const CodeIndex code = code_of(event.code);
    auto& functions = table_.codes[code].functions;
    if (code != kNowhere && !functions.contains(event.start) &&
        limits_.request_room(Limit::functions, function_count_)) {
        functions[event.start] = {event.end, event.name};
        ++function_count_;
    }
}

StackKey Profile::locate(const Sample& sample, Mode mode, std::uint64_t address) {
    const Pid pid = sample.task.pid;
    StackKey stack{.place = address, .mode = mode};
    if (mode == Mode::kernel) {
        stack.code = code_of({CodeKind::kernel});
    } else if (mode == Mode::guest_kernel) {
        stack.code = code_of({CodeKind::guest_kernel, std::to_string(number(pid))});
    } else if (mode == Mode::guest_user) {
        stack.code = code_of({CodeKind::guest_user});
        stack.place = 0;
    } else if (mode == Mode::user && is_process(pid)) {
        const AddressSpaces::Place place = spaces_.locate(pid, address, sample.time);
        stack.code = code_of(place.code);
        stack.place = place.offset;
    }
    // All of a function that is known already is one place, which keeps the table small.
    Code& code = table_.codes[stack.code];
    if (const auto function = range_at(code.functions, stack.place);
        function != code.functions.end()) {
        stack.place = function->first;
    }
    stack.place = stack.code == kNowhere ? 0 : stack.place;
    code.seen_in = pid;
    return stack;
}

StackIndex Profile::find_or_add(const StackKey& key) {
    if (const auto known = stack_indices_.find(key); known != stack_indices_.end()) {
        return known->second;
    }
    if (!limits_.request_room(Limit::stacks, table_.stacks.size())) {
        return StackTable::folded(key.mode);
    }
    return stack_indices_[key] = table_.stacks.add({key});
}

StackIndex Profile::callers_of(const Sample& sample) {
    chain_.read(sample);
    StackIndex caller = kNoStack;
    if (chain_.flaw) {
        caller = find_or_add({.code = chain_.flaw == ChainMark::cut ? kCutCode : kBrokenCode});
    }
    for (const auto [mode, address] : std::views::reverse(chain_.callers)) {
        StackKey key = locate(sample, mode, address);
        key.caller = caller;
        caller = find_or_add(key);
    }
    return caller;
}

StackIndex Profile::add(const Sample& sample, DomainHandle domain) {
    const StackIndex caller = sample.chain.empty() ? kNoStack : callers_of(sample);
    const StackKey alone = locate(sample, sample.true_mode(), sample.address);
    table_.codes[alone.code].domain = domain;
    StackKey key = alone;
    key.caller = caller;
    const StackIndex index = find_or_add(key);
    const auto count_in = [&](StackIndex stack) {
        ++table_.stacks[stack].samples;
        table_.stacks[stack].last_sampled = sample.time;
    };
    count_in(index);
    if (table_.stacks[index].caller != kNoStack) {
        if (table_.stacks[index].alone == kNoStack) {
            const StackIndex twin = find_or_add(alone);
            table_.stacks[index].alone = twin;
        }
        count_in(table_.stacks[index].alone);  // So it outlasts the stacks that it is heir to.
    }
    return index;
}

std::size_t Profile::fullness() const {
    const std::size_t stacks_for_a_code =
        kLimits[Limit::stacks].size / kLimits[Limit::code_files].size;
    return std::max(
        {table_.stacks.size(), table_.codes.size() * stacks_for_a_code, function_count_});
}

IndexSet<StackIndex> Profile::choose_stacks_to_keep(IndexSet<StackIndex> in_use,
                                                    Timestamp now) const {
    std::vector<Ended<StackIndex>> sampled;
    for (const StackIndex index : table_.stacks.indices()) {
        const Stack& stack = table_.stacks[index];
        if (stack.code == kFoldedCode) {
            in_use.insert(index);
        } else if (stack.samples > 0) {
            sampled.push_back({index, stack.last_sampled, stack.samples});
        }
    }
    IndexSet<StackIndex> chosen;
    for (const StackIndex index : choose_to_fold(sampled, sampled.size() / 2, now)) {
        chosen.insert(index);
    }
    IndexSet<StackIndex> kept;
    const auto keep_with_callers = [&](StackIndex index) {
        for (; index != kNoStack && !kept.contains(index); index = table_.stacks[index].caller) {
            kept.insert(index);
        }
    };
    for (const StackIndex index : table_.stacks.indices()) {
        if (in_use.contains(index) ||
            (table_.stacks[index].samples > 0 && !chosen.contains(index))) {
            keep_with_callers(index);
        }
    }
    for (const StackIndex index : table_.stacks.indices()) {
        if (kept.contains(index)) {
            keep_with_callers(table_.stacks[index].alone);
        }
    }
    return kept;
}

// A name is recorded only once, and a replay with other options may need it later than the live run
// did. So code and functions with no stacks go only when their own tables are filling.
void Profile::free_unused_code(Timestamp now) {
    std::map<CodeIndex, std::set<std::uint64_t>> places;
    for (const StackIndex index : table_.stacks.indices()) {
        places[table_.stacks[index].code].insert(table_.stacks[index].place);
    }
    std::vector<Ended<CodeIndex>> unused;
    for (const CodeIndex index : table_.codes.indices()) {
        if (is_real_code(index) && !places.contains(index)) {
            unused.push_back({index, kTimeZero, std::ssize(table_.codes[index].functions)});
        }
    }
    constexpr std::size_t kUnusedKept = 1024;
    for (const CodeIndex index : choose_to_fold(std::move(unused), kUnusedKept, now)) {
        function_count_ -= table_.codes[index].functions.size();
        code_indices_.erase(table_.codes[index].id);
        table_.codes.remove(index);
    }
    if (function_count_ < kLimits[Limit::old_stacks].size * 3 / 4) {
        return;
    }
    for (const CodeIndex index : table_.codes.indices()) {
        const auto is_unused = [&used = places[index]](const auto& function) {
            const auto place = used.lower_bound(function.first);
            return place == used.end() || *place >= function.second.end;
        };
        function_count_ -= std::erase_if(table_.codes[index].functions, is_unused);
    }
}

void Profile::sweep(IndexSet<StackIndex> in_use, Timestamp now,
                    const std::function<void(const Heirs&)>& pass_on) {
    const IndexSet<StackIndex> kept = choose_stacks_to_keep(std::move(in_use), now);
    const auto is_kept = [&kept](StackIndex index) { return kept.contains(index); };
    pass_on([&](StackIndex index) { return table_.heir_of(index, is_kept); });
    for (const StackIndex index : table_.stacks.indices()) {
        if (!is_kept(index)) {
            limits_[Limit::old_stacks] += table_.stacks[index].samples > 0 ? 1 : 0;
            stack_indices_.erase(table_.stacks[index]);
            table_.stacks.remove(index);
        }
    }
    free_unused_code(now);
}

}  // namespace ringside
