// One event's samples as folded stacks, which flame graph tools read: "domain;outer;inner count".
#include <algorithm>

#include "query/summary/profiles.h"
#include "report/data/folded_stacks.h"
#include "report/export/export.h"
#include "timeline/timeline.h"

namespace ringside {
namespace {

std::string folded_line(std::string stack) {
    std::ranges::replace(stack, ';', ':');
    std::ranges::replace(stack, kStackSeparator, ';');
    return stack;
}

class FoldedExport final : public Export {
public:
    FoldedExport(const Model& model, std::string event, Writer write)
        : model_(model), event_(std::move(event)), write_(std::move(write)) {}

    Result<> finish() override {
        const ProfileIndex profile = TRY(choose_profile());
        FoldedStacks lines;
        for (const auto& [stack, count] : fold_stacks(model_, profile)) {
            lines[folded_line(stack)] += count;
        }
        for (const auto& [line, count] : lines) {
            write_(fmt::format("{} {}\n", line, count));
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
