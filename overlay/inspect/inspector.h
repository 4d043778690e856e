// Inspection: turns the mouse and the keys into a stretch of time to look at, and gets its view.
//
// The sums that the timeline keeps give a picture at once. The exact one follows from another
// thread.
#pragma once

#include "base/system/event_loop.h"
#include "base/system/worker.h"
#include "capture/capture.h"
#include "capture/import/closeup.h"
#include "overlay/window/surface.h"
#include "query/view/zoom.h"
#include "widgets/canvas/hud_state.h"

namespace ringside {

class Inspector {
public:
    struct Hooks {
        std::function<void()> on_change;  // Something has come from the other thread.
        std::function<void(const Summary&)> save_report;
        std::function<void(const std::string&)> copy;
    };

    Inspector(EventLoop& loop, Capture& capture, FileOptions options, Hooks hooks)
        : loop_(loop), capture_(capture), options_(std::move(options)), hooks_(std::move(hooks)) {}
    ~Inspector() { end(); }

    // It starts from what is on screen, and knows nothing that comes later.
    [[nodiscard]] Result<> begin(const View& shown);
    void end();
    [[nodiscard]] bool is_on() const { return zoom_.has_value(); }

    // `layout` is that of the picture on screen. False if the user has asked to leave.
    [[nodiscard]] bool handle(const Input& input, const Layout& layout);

    // Brings the view into line with the inputs so far.
    void update();
    void set_shows_functions(bool shows) { excerpt_.has_functions = shows; }

    [[nodiscard]] const View& view() const { return view_; }
    [[nodiscard]] const Inspection& inspection() const { return inspection_; }
    [[nodiscard]] const Excerpt& excerpt() const { return excerpt_; }

private:
    struct Drag {
        Point from;
        Timestamp time;
        Timestamp start;
        bool measures;
        bool has_moved = false;
    };

    void drag_to(Point point, const Layout& layout);
    void finish_drag(const Layout& layout);
    bool press(Key key);
    void type(const std::string& text, const Layout& layout);
    void expand(const std::string& key);
    void follow_arrow(const Layout& layout);
    void measure(Interval stretch);
    void forget_measurement();
    void ask_for_closeup();
    void take_closeup(Result<View> closeup);
    [[nodiscard]] CloseupSource source(const std::atomic<std::uint64_t>& turn) const;

    // These are in inspector_stutters.cpp.
    void choose(StutterKey key);
    void step_to_stutter(bool forwards);
    void step_down_the_list();
    void copy_detail();

    EventLoop& loop_;
    Capture& capture_;
    FileOptions options_;
    Hooks hooks_;
    Result<std::shared_ptr<UniqueFd>> past_;
    Bookmarks bookmarks_;
    Interval measured_{};
    std::optional<Zoom> zoom_;
    Excerpt excerpt_;
    Excerpt drawn_;
    View view_;
    Inspection inspection_;
    std::optional<Summary> measurement_;
    std::optional<Drag> drag_;
    std::optional<StutterKey> stutter_;  // The one that was chosen last.
    float wheel_ = 0;

    // Each rises when what was asked for is no longer wanted.
    std::atomic<std::uint64_t> view_turn_ = 0;
    std::atomic<std::uint64_t> measure_turn_ = 0;
    Worker reader_;  // Last, so that its jobs end before what they use.
};

}  // namespace ringside
