#include "sources/symbols/symboliser.h"

#include "base/text.h"
#include "timeline/model.h"
#include "timeline/profile/pe_images.h"

namespace ringside {
namespace {

constexpr std::size_t kMostProcessesKept = 128;
constexpr Duration kKeptAfterExit = 5s;  // Stacks that have to be unwound come late.

Pid owner_of(const CodeId& code) {
    return Pid{parse_number<int>(code.path).value_or(number(kNoPid))};
}

Pid holder_of(const Model& model, const CodeId& id) {
    if (const Code* code = model.profile.find_code(id)) {
        return model.spaces.holder_of(*code);
    }
    // It has not been sampled yet.
    return model.census.processes().contains(owner_of(id)) ? owner_of(id) : kNoPid;
}

}  // namespace

void Symboliser::want(const Model& model, const Stack& stack) {
    const StackTable& table = model.profile.table();
    const Code& code = table.codes[stack.code];
    if (table.is_named(stack) || code.id.kind == CodeKind::guest_user) {
        return;
    }
    Wanted& wanted = wanted_[code.id];
    wanted.places.insert(stack.place);
    for (const auto& [name, path] : tables_.options().guest_kernels) {
        if (name.empty() || model.domains[model.domains.heir_of(code.domain)].is_called(name)) {
            wanted.origin.guest_kernel = path;
        }
    }
}

// A workload that was there first may be gone by the time that its first samples are seen.
void Symboliser::want_workload(const Model& model) {
    for (const auto& [pid, process] : model.census.processes()) {
        if (process.lineage.in_workload && wanted_.size() < kMostProcessesKept) {
            wanted_.try_emplace({CodeKind::process, std::to_string(number(pid))});
            has_seen_workload_ = true;
        }
    }
}

// Their perf maps are complete now, so places that had no name get another try.
void Symboliser::note_ended_processes(const Model& model) {
    std::set<CodeId> with_perf_map;
    for (auto& [id, process] : processes_) {
        if (process.ended() == kNever && holder_of(model, id) == kNoPid) {
            process.note_end();
            process.wake();
            if (process.has_perf_map()) {
                with_perf_map.insert(id);
            }
        }
    }
    if (with_perf_map.empty()) {
        return;
    }
    const StackTable& table = model.profile.table();
    for (const StackIndex index : table.stacks.indices()) {
        if (with_perf_map.contains(table.codes[table.stacks[index].code].id)) {
            want(model, table.stacks[index]);
        }
    }
}

void Symboliser::collect(const Model& model, bool is_last) {
    is_last_ = is_last;
    const auto& stacks = model.profile.table().stacks;
    for (const StackIndex index : stacks.newer_than(is_last ? Generation::none : newest_seen_)) {
        want(model, stacks[index]);
    }
    newest_seen_ = stacks.newest();
    if (!tables_.options().is_live) {
        return;
    }
    if (!has_seen_workload_) {
        want_workload(model);
    }
    note_ended_processes(model);
    for (auto& [id, wanted] : wanted_) {
        wanted.origin.pid = holder_of(model, id);
    }
}

// This comes before any table is read, which can take longer than a process lasts.
void Symboliser::look_into_processes() {
    for (const auto& [code, wanted] : wanted_) {
        if (code.kind != CodeKind::process || wanted.origin.pid == kNoPid) {
            continue;
        }
        ProcessCode& process = processes_.try_emplace(code, owner_of(code)).first->second;
        // What it maps later is told by records, so a place in a known mapping needs no new look.
        const auto is_mapped = [&](std::uint64_t place) {
            return process.mapping_at(place) != nullptr;
        };
        if (!wanted.places.empty() && std::ranges::all_of(wanted.places, is_mapped) && !is_last_) {
            continue;
        }
        if (is_last_) {
            process.wake();
        }
        process.look_into(wanted.origin.pid, tables_.options().rights);
        if (!process.has_perf_map()) {
            process.find_perf_map(wanted.origin.pid);
        }
    }
}

Symboliser::Places Symboliser::resolve_in_table(const CodeId& code, const Wanted& wanted,
                                                Notes& notes) {
    // A guest's places stay as they are, for a replay that is given its symbols.
    if (code.kind == CodeKind::guest_kernel && tables_.table_of(code, wanted.origin).empty()) {
        tables_.forget(code);
        return {};
    }
    Places waiting;
    std::uint64_t named_until = 0;
    for (const std::uint64_t place : wanted.places) {
        if (place < named_until) {
            continue;
        }
        if (auto found = tables_.find(code, wanted.origin, place)) {
            named_until = found->end;
            notes.emplace_back(Symbol{code, found->start, found->end, std::move(found->name)});
        } else {
            waiting.insert(place);
        }
    }
    return waiting;
}

std::optional<SymbolTable::Found> Symboliser::find_in_mapping(const CodeMapped& mapped,
                                                              const TableCache::Origin& origin,
                                                              std::uint64_t address) {
    auto found = tables_.find(mapped.code, origin, address - mapped.start + mapped.offset);
    if (found) {
        found->start = mapped.start + (std::max(found->start, mapped.offset) - mapped.offset);
        found->end = mapped.start + std::min(found->end - mapped.offset, mapped.end - mapped.start);
        if (found->name.empty()) {
            found->name = stand_in_for(mapped.code.path);
        }
    }
    return found;
}

// The process had mapped it before the capture began, or wrote it itself.
Symboliser::Places Symboliser::resolve_in_process(const CodeId& code, const Wanted& wanted,
                                                  Notes& notes) {
    ProcessCode& process = processes_.try_emplace(code, owner_of(code)).first->second;
    const bool is_resting = process.is_resting() && !is_last_;
    const std::size_t named_before = notes.size();
    std::optional<SymbolTable> compiled;
    Places waiting;
    std::uint64_t named_until = 0;
    for (const std::uint64_t place : wanted.places) {
        if (place < named_until) {
            continue;
        }
        std::optional<SymbolTable::Found> found;
        if (const CodeMapped* mapped = file_at(process, wanted.origin, place)) {
            found = find_in_mapping(*mapped, wanted.origin, place);
        } else if (!is_resting) {
            if (!compiled) {
                compiled = process.read_perf_map(wanted.origin.pid);
            }
            found = compiled->find(place);
        }
        if (!found) {
            waiting.insert(place);
        } else if (!found->name.empty()) {
            named_until = found->end;
            notes.emplace_back(Symbol{code, found->start, found->end, std::move(found->name)});
        }
    }
    if (!is_resting) {
        process.rest(notes.size() > named_before || wanted.places.empty());
    }
    return waiting;
}

// The memory that follows a PE image need not belong to it.
const CodeMapped* Symboliser::file_at(const ProcessCode& process, const TableCache::Origin& origin,
                                      std::uint64_t address) {
    const CodeMapped* mapped = process.mapping_at(address);
    if (mapped == nullptr || mapped->offset < kImageOffset) {
        return mapped;
    }
    const SymbolTable& table = tables_.table_of(mapped->code, origin);
    return table.covers(address - mapped->start + mapped->offset) ? mapped : nullptr;
}

void Symboliser::resolve_wanted(Notes& notes) {
    for (auto& [code, wanted] : wanted_) {
        if (code.kind != CodeKind::process) {
            wanted.places = resolve_in_table(code, wanted, notes);
        } else if (tables_.options().reads_files) {
            wanted.places = resolve_in_process(code, wanted, notes);
            if (!tables_.options().is_live) {
                processes_.erase(code);
            }
        } else {
            wanted.places.clear();
        }
    }
    std::erase_if(wanted_, [](const auto& entry) { return entry.second.places.empty(); });
}

void Symboliser::forget_processes() {
    std::erase_if(processes_, [this, now = monotonic_now()](const auto& entry) {
        const auto& [code, process] = entry;
        const Duration kept_for = process.knows_nothing() ? 0ns : kKeptAfterExit;
        return process.ended() <= now - kept_for && !wanted_.contains(code);
    });
    while (processes_.size() > kMostProcessesKept) {
        processes_.erase(std::ranges::min_element(
            processes_, {}, [](const auto& entry) { return entry.second.resting_until(); }));
    }
}

Notes Symboliser::resolve() {
    Notes notes;
    look_into_processes();
    resolve_wanted(notes);
    if (is_last_ && !wanted_.empty()) {
        tables_.finish_downloads();
        resolve_wanted(notes);
    }
    forget_processes();
    return notes;
}

}  // namespace ringside
