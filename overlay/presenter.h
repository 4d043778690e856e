// The render loop: polls the capture, copies a view, and draws it ten times a second.
// It also keeps what the user has chosen to see, with or without a window.
#pragma once

#include <atomic>
#include <functional>
#include <memory>
#include <mutex>
#include <optional>

#include "base/system/event_loop.h"
#include "capture/capture.h"
#include "overlay/inspect/inspector.h"
#include "overlay/window/hud_window.h"
#include "query/view/view_builder.h"

namespace ringside {

// How the user wants the HUD.
struct HudSettings {
    HudState first_state;
    PanelSet panels;  // As they were asked for. The first state may show more.
    WindowSettings window;
    Duration frame_period;
    FileOptions closeups;            // For decoding a part of the past again.
    std::shared_ptr<Easels> easels;  // Null unless it may be drawn inside the game.
};

class Presenter {
public:
    struct Hooks {
        std::function<void()> on_close;  // The user has closed the window.
        std::function<void(const Summary&)> save_report;
    };

    Presenter(EventLoop& loop, Capture& capture, ViewRange range, const HudSettings& settings,
              Hooks hooks);

    [[nodiscard]] Result<> open_window(WindowKind kind);
    void start_drawing();
    void close_window();
    // Any thread may ask.
    [[nodiscard]] bool has_window() const { return has_window_; }

    [[nodiscard]] const HudState& state() const { return state_; }
    [[nodiscard]] HudWindow* window() const { return window_.get(); }
    [[nodiscard]] const Inspector& inspector() const { return inspector_; }

    // Each of these is on screen when it returns.
    void change(const std::function<void(HudState&)>& edit);
    [[nodiscard]] Result<> set_frozen(bool frozen);
    void set_range(ViewRange range);
    [[nodiscard]] Result<> set_inspecting(bool inspecting);
    // Opens the profile panel on that event or, with none or "next", on the next one.
    [[nodiscard]] Result<> show_profile(const std::string& event);
    // With none, the next.
    void show_preset(std::optional<Preset> preset);
    // Takes how the HUD is to look, and of the panels only a change.
    void configure(const HudSettings& settings);

    // Shows a line in the footer for a few seconds. Any thread may call it.
    void notify(std::string text);

    // Takes what the HUD shows now. The slow rest of the work is left to the returned function,
    // which is meant for another thread. A frame that a trigger has `caught` is explained in it.
    [[nodiscard]] Result<std::function<Result<Image>()>> photograph(std::optional<Interval> caught);

private:
    Result<View> current_view();
    Result<View> view_to_draw();
    bool update_notice();
    bool update_novelty();
    void prepare_state(const View& view);
    void copy(const std::string& text);
    [[nodiscard]] Duration frame_period() const;
    bool check_window();
    void on_window_events();
    bool take_inputs();
    void grab_input(bool takes);
    void schedule_frame();
    void on_frame();
    void draw(bool has_only_moved = false);

    EventLoop& loop_;
    Capture& capture_;
    ViewRange range_;
    ViewBuilder views_;
    HudState state_;
    PanelSet configured_panels_;
    std::optional<Preset> configured_preset_;
    std::shared_ptr<Easels> easels_;
    Timestamp last_change_ = monotonic_now();
    WindowSettings settings_;
    Duration frame_period_;
    std::optional<View> frozen_view_;
    std::unique_ptr<HudWindow> window_;
    std::atomic<bool> has_window_ = false;
    std::function<void()> on_close_;
    bool frame_is_scheduled_ = false;

    std::mutex notice_mutex_;  // Guards the two below.
    std::string notice_;
    Timestamp notice_ends_ = kTimeZero;

    Inspector inspector_;
};

}  // namespace ringside
