#include "sources/symbols/symboliser.h"

#include "base/system/files.h"
#include "base/text.h"
#include "sources/symbols/code_files.h"
#include "sources/symbols/process_maps.h"
#include "timeline/model.h"

namespace ringside {
namespace {

constexpr std::size_t kMostTableBytes = 12 << 20;

// Compiled code yields new places without end, and each look reads all of a process's maps again.
Duration rest_after(Duration cost, bool was_fruitful) {
    return std::min<Duration>(cost * (was_fruitful ? 200 : 5000), 5s);
}

// A program in a container writes it there, under the pid that it has there.
SymbolTable read_perf_map(std::string_view pid) {
    const std::string status = read_file(fmt::format("/proc/{}/status", pid)).value_or("");
    std::string_view inner = pid;
    for (const std::string_view line : split(status, '\n')) {
        inner = line.starts_with("NSpid:") ? line.substr(line.rfind('\t') + 1) : inner;
    }
    auto fd = open_regular_file(fmt::format("/proc/{}/root/tmp/perf-{}.map", pid, inner));
    fd = fd ? std::move(fd) : open_regular_file(fmt::format("/tmp/perf-{}.map", pid));
    return fd ? SymbolTable::from_perf_map(fd->get()) : SymbolTable{};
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
    for (const auto& [name, path] : options_.guest_kernels) {
        if (name.empty() || model.domains[model.domains.heir_of(code.domain)].is_called(name)) {
            wanted.guest_kernel = path;
        }
    }
}

void Symboliser::collect(const Model& model, bool all) {
    const auto& stacks = model.profile.table().stacks;
    for (const StackIndex index : stacks.newer_than(all ? Generation::none : newest_seen_)) {
        want(model, stacks[index]);
    }
    newest_seen_ = stacks.newest();
    for (auto& [id, wanted] : wanted_) {
        const Code* code = model.profile.find_code(id);
        wanted.pid = options_.is_live && code != nullptr ? model.spaces.holder_of(*code) : kNoPid;
    }
    std::erase_if(resting_until_, [all, now = monotonic_now()](const auto& rest) {
        return all || rest.second <= now;
    });
}

SymbolTable Symboliser::load(const CodeId& code, const Wanted& wanted) const {
    if (code.kind == CodeKind::file) {
        const UniqueFd fd =
            options_.reads_files ? open_code(code, wanted.pid, options_.rights) : UniqueFd{};
        return fd ? SymbolTable::from_elf(fd.get()) : SymbolTable{};
    }
    // Anyone can open it, but only root is shown the addresses.
    if (code.kind == CodeKind::kernel && options_.rights != nullptr) {
        if (const auto fd = options_.rights->open_guarded({GuardedFile::Kind::kernel_symbols})) {
            return SymbolTable::from_kallsyms(fd->get());
        }
    }
    const std::string own_kernel = options_.is_live ? "/proc/kallsyms" : "";
    const auto fd =
        open_regular_file(code.kind == CodeKind::kernel ? own_kernel : wanted.guest_kernel);
    return fd ? SymbolTable::from_kallsyms(fd->get()) : SymbolTable{};
}

const SymbolTable& Symboliser::table_of(const CodeId& code, const Wanted& wanted) {
    last_used_[code] = round_;
    if (const auto known = tables_.find(code); known != tables_.end()) {
        return known->second;
    }
    std::size_t bytes = 0;
    for (const auto& [id, table] : tables_) {
        bytes += table.bytes() + 1024;
    }
    // The kernel's is by far the slowest to read again.
    while (bytes > kMostTableBytes && tables_.size() > 1) {
        const auto oldest = std::ranges::min_element(tables_, {}, [this](const auto& entry) {
            return std::pair{entry.first.kind == CodeKind::kernel, last_used_[entry.first]};
        });
        bytes -= oldest->second.bytes() + 1024;
        last_used_.erase(oldest->first);
        tables_.erase(oldest);
    }
    return tables_[code] = load(code, wanted);
}

// The process had mapped it before the capture began, or wrote it itself.
void Symboliser::resolve_in_process(const CodeId& code, const Wanted& wanted, Notes& notes) {
    Duration cost{};
    const auto timed = [&cost](const auto& read) {
        const Duration before = thread_cpu_time();
        auto result = read();
        cost += thread_cpu_time() - before;
        return result;
    };
    const std::size_t named_before = notes.size();
    const std::vector<CodeMapped> maps =
        wanted.pid == kNoPid ? std::vector<CodeMapped>{}
                             : timed([&] { return read_mapped_code(wanted.pid, options_.rights); });
    std::optional<SymbolTable> compiled;
    for (auto place = wanted.places.begin(); place != wanted.places.end();) {
        const auto mapped = std::ranges::find_if(maps, [&](const CodeMapped& entry) {
            return *place >= entry.start && *place < entry.end;
        });
        SymbolTable::Found found;
        if (mapped != maps.end()) {
            const std::string& path = mapped->code.path;
            const std::uint64_t length = mapped->end - mapped->start;
            found = table_of(mapped->code, wanted).find(*place - mapped->start + mapped->offset);
            found = {mapped->start + std::max(found.start, mapped->offset) - mapped->offset,
                     mapped->start + std::min(found.end - mapped->offset, length),
                     found.name.empty() ? stand_in_for(path) : found.name};
        } else {
            if (!compiled) {
                compiled = timed([&] { return read_perf_map(code.path); });
            }
            found = compiled->find(*place);
        }
        if (!found.name.empty()) {
            notes.emplace_back(Symbol{code, found.start, found.end, found.name});
        }
        place = found.name.empty() || found.end <= *place ? std::next(place)
                                                          : wanted.places.lower_bound(found.end);
    }
    resting_until_[code] = monotonic_now() + rest_after(cost, notes.size() > named_before);
}

Notes Symboliser::resolve() {
    Notes notes;
    ++round_;
    for (const auto& [code, wanted] : std::exchange(wanted_, {})) {
        if (code.kind == CodeKind::process) {
            if (resting_until_.contains(code)) {
                wanted_[code] = wanted;
            } else if (options_.is_live) {
                resolve_in_process(code, wanted, notes);
            }
            continue;
        }
        const SymbolTable& table = table_of(code, wanted);
        // A guest's places stay as they are, for a replay that is given its symbols.
        if (table.empty() && code.kind == CodeKind::guest_kernel) {
            tables_.erase(code);
            last_used_.erase(code);
            continue;
        }
        for (std::uint64_t named_until = 0; const std::uint64_t place : wanted.places) {
            if (place >= named_until) {
                auto [start, end, name] = table.find(place);
                notes.emplace_back(Symbol{code, start, named_until = end, std::move(name)});
            }
        }
    }
    return notes;
}

}  // namespace ringside
