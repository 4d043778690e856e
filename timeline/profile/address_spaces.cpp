#include "timeline/profile/address_spaces.h"

#include <algorithm>

#include "base/text.h"
#include "timeline/profile/pe_images.h"

namespace ringside {

std::shared_ptr<AddressSpaces::Space>& AddressSpaces::space_of(Pid pid) {
    auto& space = spaces_[pid];
    if (!space) {
        space = std::make_shared<Space>(Space{{CodeKind::process, std::to_string(number(pid))}});
    }
    return space;
}

const AddressSpaces::Space& AddressSpaces::space_at(Pid pid, Timestamp time) {
    const auto later = std::ranges::upper_bound(former_, time, {}, &Former::until);
    const auto then = std::ranges::find(later, former_.end(), pid, &Former::pid);
    return then == former_.end() ? *space_of(pid) : *then->space;
}

void AddressSpaces::keep_as_former(Pid pid) {
    constexpr Duration kLatestStack = 3s;
    constexpr std::size_t kMostKept = 1024;
    if (const auto space = spaces_.find(pid); keeps_former_ && space != spaces_.end()) {
        former_.push_back({window_.now(), pid, space->second});
        while (former_.size() > kMostKept || window_.now() - former_.front().until > kLatestStack) {
            former_.pop_front();
        }
    }
}

void AddressSpaces::apply(const Fork& event) {
    if (event.child.pid != event.parent.pid && is_process(event.parent.pid)) {
        auto space = space_of(event.parent.pid);
        spaces_[event.child.pid] = std::move(space);
    }
}

void AddressSpaces::apply(const Rename& event) {
    if (event.is_exec) {
        keep_as_former(event.task.pid);
        spaces_.erase(event.task.pid);
        space_of(event.task.pid)->rest.inode =
            static_cast<std::uint64_t>(nanoseconds_of(event.time));
    }
}

void AddressSpaces::apply(const ThreadExit& event) {
    if (!is_alive_(event.task.pid)) {
        keep_as_former(event.task.pid);
        spaces_.erase(event.task.pid);
    }
}

void AddressSpaces::forget_ended_processes() {
    std::erase_if(spaces_, [this](const auto& entry) { return !is_alive_(entry.first); });
}

// Its code has no path if it is simply the `rest` of the space.
CodeMapped AddressSpaces::identify_anonymous(const Space& space, CodeMapped mapped) {
    const auto& regions = space.regions;
    const auto before = range_at(regions, mapped.start - 1);
    const auto around = range_at(regions, mapped.start);
    const std::string pid = std::to_string(number(mapped.pid));
    if (before != regions.end() && before->second.end == mapped.start &&
        is_pe_header(before->second.code->path, before->first, mapped.start,
                     before->second.offset)) {
        mapped.code = *before->second.code;
        mapped.offset = kImageOffset + mapped.start - before->first;
    } else if (around != regions.end() && around->second.code->kind == CodeKind::file &&
               around->second.offset >= kImageOffset && mapped.end <= around->second.end) {
        // Only the protection of some pages of such a copy has changed.
        mapped.code = *around->second.code;
        mapped.offset = around->second.offset + mapped.start - around->first;
    } else if (space.rest.path != pid) {
        // What a forked child compiles is in its own perf map, and not in its parent's.
        mapped.code = {CodeKind::process, pid, space.rest.inode};
        mapped.offset = mapped.start;
    }
    return mapped;
}

void AddressSpaces::apply(const CodeMapped& event) {
    if (!is_process(event.pid)) {
        return;
    }
    const bool is_anonymous =
        event.code.kind == CodeKind::process && event.code.path.empty() && event.start < event.end;
    map(is_anonymous ? identify_anonymous(*space_of(event.pid), event) : event);
}

void AddressSpaces::map(const CodeMapped& event) {
    auto& space = space_of(event.pid);
    if (range_at(space->regions, event.start) != space->regions.end()) {
        keep_as_former(event.pid);
    }
    if (space.use_count() > 1) {
        space = std::make_shared<Space>(*space);
    }
    auto& regions = space->regions;
    if (event.end <= event.start) {
        if (event.code.kind == CodeKind::process && !event.code.path.empty()) {
            space->rest = event.code;
        }
        return;
    }
    if (const auto tail = range_at(regions, event.end); tail != regions.end()) {
        const Region& old = tail->second;
        regions.try_emplace(event.end,
                            Region{old.end, old.offset + event.end - tail->first, old.code});
    }
    if (const auto head = range_at(regions, event.start); head != regions.end()) {
        head->second.end = event.start;
    }
    regions.erase(regions.lower_bound(event.start), regions.lower_bound(event.end));
    if ((event.code.kind == CodeKind::file || !event.code.path.empty()) &&
        limits_.request_room(Limit::mappings, regions.size())) {
        regions[event.start] = {event.end, event.offset, std::make_shared<CodeId>(event.code)};
    }
}

std::vector<CodeMapped> AddressSpaces::mappings() const {
    std::vector<CodeMapped> all;
    for (const auto& [pid, space] : spaces_) {
        all.push_back({.pid = pid, .code = space->rest});
        for (const auto& [start, region] : space->regions) {
            all.push_back({pid, start, region.end, region.offset, *region.code});
        }
    }
    return all;
}

AddressSpaces::Place AddressSpaces::place_in(const Space& space, std::uint64_t address) {
    const auto region = range_at(space.regions, address);
    if (region == space.regions.end()) {
        return {space.rest, address};
    }
    return {*region->second.code, address - region->first + region->second.offset};
}

AddressSpaces::Place AddressSpaces::locate(Pid pid, std::uint64_t address, Timestamp time) {
    return place_in(space_at(pid, time), address);
}

std::optional<AddressSpaces::Place> AddressSpaces::find_in_file(Pid pid,
                                                                std::uint64_t address) const {
    const auto space = spaces_.find(pid);
    if (space == spaces_.end()) {
        return std::nullopt;
    }
    const Place place = place_in(*space->second, address);
    return place.code.kind == CodeKind::file ? std::optional{place} : std::nullopt;
}

Pid AddressSpaces::holder_of(const Code& code) const {
    if (code.id.kind != CodeKind::process) {
        return code.seen_in;
    }
    const Pid owner{parse_number<int>(code.id.path).value_or(-1)};
    if (const auto space = spaces_.find(owner);
        space != spaces_.end() && space->second->rest.inode == code.id.inode) {
        return owner;
    }
    const auto space = spaces_.find(code.seen_in);
    return space != spaces_.end() && space->second->rest == code.id ? code.seen_in : kNoPid;
}

}  // namespace ringside
