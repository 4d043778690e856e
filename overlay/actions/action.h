// What a hotkey, a signal or `ringside ctl` can ask a running instance to do.
#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>

#include "base/unique_fd.h"
#include "timeline/events/channel_kind.h"
#include "timeline/events/domain_events.h"
#include "widgets/canvas/hud_state.h"

namespace ringside {

enum class ActionKind : std::uint8_t {
    status,
    show,
    hide,
    toggle,
    keys,
    freeze,
    unfreeze,
    toggle_freeze,
    inspect,
    profile,
    preset,
    screenshot,
    dump,
    mark,
    pause,
    resume,
    enable,
    disable,
    make_active,
    make_passive,
    ignore,
    quit,
    bench,
};

enum class BenchStep : std::uint8_t { toggle, start, stop };

struct Action {
    ActionKind kind;
    std::optional<Panel> panel{};
    std::optional<Preset> preset{};  // None is the next.
    ChannelKind channel{};
    std::string text{};  // A mark, a domain, an event or a path. Ringside chooses an empty one.
    std::string counter{};
    bool changes_live = true;
    bool changes_config = false;
    BenchStep bench = BenchStep::toggle;

    [[nodiscard]] CounterChosen choice() const {
        return {counter, text, kind == ActionKind::enable};
    }
};

struct Answer {
    std::string text{};                // To print.
    std::string remark{};              // For standard error.
    std::shared_ptr<UniqueFd> file{};  // To copy to standard output.
};

// Takes the outcome. It is called once, perhaps on another thread. The error EAGAIN means that
// nothing was done, and that asking again may work.
using Reply = std::function<void(const Result<Answer>&)>;

[[nodiscard]] Result<Action> parse_action(std::span<const std::string> words);

}  // namespace ringside
