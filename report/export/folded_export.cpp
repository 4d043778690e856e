// One event's samples as folded stacks, which flame graph tools read: "domain;outer;inner count".
#include <algorithm>

#include "base/text.h"
#include "query/summary/profiles.h"
#include "report/export/export.h"
#include "timeline/store/sample_key.h"
#include "timeline/timeline.h"

namespace ringside {
namespace {

using CountsByStack = std::map<std::string, std::int64_t>;

std::string folded_name(std::string_view name) {
    std::string text = printable(name);
    std::ranges::replace(text, ';', ':');
    return text;
}

// Outermost first. Where frame pointers lead astray, the addresses lie in no code: a run of those
// is one frame, and at the outer end it is where the stack broke.
std::vector<std::string> frames_of(const StackTable& table, StackIndex innermost) {
    std::vector<std::string> frames;
    for (StackIndex at = innermost; at != kNoStack; at = table.stacks[at].caller) {
        const Stack& stack = table.stacks[at];
        const bool in_kernel = stack.mode == Mode::kernel || stack.mode == Mode::guest_kernel;
        std::string name = folded_name(table.name_of(stack)) + (in_kernel ? "_[k]" : "");
        const bool follows_stray = frames.size() > 1 && frames.back() == kUnmapped;
        if (follows_stray && (name == kUnmapped || !is_real_code(stack.code))) {
            continue;
        }
        frames.push_back(std::move(name));
    }
    if (frames.size() > 1 && frames.back() == kUnmapped) {
        frames.back() = kBrokenStack;
    }
    std::ranges::reverse(frames);
    return frames;
}

std::int64_t total_of(const CountsByStack& counts) {
    std::int64_t total = 0;
    for (const auto& [stack, count] : counts) {
        total += count;
    }
    return total;
}

// The same proportions, so that they add up to `total`.
CountsByStack scaled_to(std::int64_t total, CountsByStack counts) {
    const std::int64_t whole = total_of(counts);
    std::int64_t passed = 0;
    std::int64_t given = 0;
    for (auto& [stack, count] : counts) {
        passed += count;
        const std::int64_t through = share_of(total, passed, whole);
        count = through - std::exchange(given, through);
    }
    return counts;
}

class FoldedExport final : public Export {
public:
    FoldedExport(const Model& model, std::string event, Writer write)
        : model_(model), event_(std::move(event)), write_(std::move(write)) {}

    Result<> finish() override {
        const ProfileIndex profile = TRY(choose_profile());
        CountsByStack lines;
        for (const DomainIndex index : model_.domains.indices()) {
            if (model_.domains[index].attention == Attention::active) {
                add_domain(lines, model_.domains[index], profile);
            }
        }
        for (const auto& [line, count] : lines) {
            if (count > 0) {
                write_(fmt::format("{} {}\n", line, count));
            }
        }
        return {};
    }

private:
    [[nodiscard]] Result<ProfileIndex> choose_profile() const {
        const std::vector<SampledEvent>& events = model_.sampler.events();
        if (event_.empty()) {
            return main_profile_of(events);
        }
        std::vector<std::string> names(events.size());
        std::ranges::transform(events, names.begin(), &SampledEvent::name);
        return static_cast<ProfileIndex>(TRY(find_event(names, event_)));
    }

    [[nodiscard]] std::string line_of(const Domain& domain, StackIndex stack) const {
        std::string line = folded_name(domain.name);
        for (const std::string& frame : frames_of(model_.profile.table(), stack)) {
            line += ';' + frame;
        }
        return line;
    }

    // The stacks that were unwound are fewer than their threads' samples, and stand for them all.
    void add_domain(CountsByStack& lines, const Domain& domain, ProfileIndex profile) const {
        CountsByStack unwound;
        CountsByStack without_callers;
        for (const auto& [id, tally] : domain.tallies.of(TallyKind::stack)) {
            const SampleKey key = SampleKey::of(id);
            if (tally.count > 0 && key.profile == kUnwoundProfile) {
                unwound[line_of(domain, key.stack)] += tally.count;
            } else if (tally.count > 0 && key.profile == profile) {
                const bool is_even = model_.sampler.events()[number(profile)].has_even_weights;
                CountsByStack& counts = key.is_unwound_apart ? without_callers : lines;
                counts[line_of(domain, key.stack)] += is_even ? tally.count : tally.time.count();
            }
        }
        for (const auto& [line, count] :
             unwound.empty() ? without_callers : scaled_to(total_of(without_callers), unwound)) {
            lines[line] += count;
        }
    }

    const Model& model_;
    std::string event_;
    Writer write_;
};

}  // namespace

std::unique_ptr<Export> start_folded_export(Timeline& timeline, ExportRequest request) {
    return std::make_unique<FoldedExport>(timeline.model(), std::move(request.event),
                                          std::move(request.write));
}

}  // namespace ringside
