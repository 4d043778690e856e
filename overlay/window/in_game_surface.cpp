// The HUD inside the command's own frames. It is handed over as pixels.
#include <sys/timerfd.h>

#include "base/system/messages.h"
#include "base/unique_fd.h"
#include "inject/easel.h"
#include "overlay/window/easels.h"
#include "overlay/window/surface.h"

namespace ringside {
namespace {

constexpr Duration kBeatPeriod = 250ms;

class InGameSurface final : public Surface {
public:
    InGameSurface(std::shared_ptr<Easels> easels, UniqueFd timer, float opacity)
        : easels_(std::move(easels)), timer_(std::move(timer)), opacity_(opacity) {}
    ~InGameSurface() override {
        easels_->hide();
        if (!easels_->has_ever_presented()) {
            say("no program of the command presented a frame that the HUD could be drawn in; use "
                "--draw window");
        }
    }

    [[nodiscard]] std::string_view system() const override { return kInGameSystem; }
    [[nodiscard]] std::string limits() const override { return ""; }
    // With no GPU, blending costs the game ten times what copying does.
    [[nodiscard]] bool blends() const override { return opacity_ < 0.9F || !is_costly(); }
    [[nodiscard]] bool is_costly() const override { return easels_->lacks_gpu(); }
    [[nodiscard]] std::vector<std::string> monitor_names() const override { return {"game"}; }
    void choose_monitor(std::optional<std::size_t> /*position*/) override {}
    [[nodiscard]] Monitor monitor() const override;
    bool prepare(Size size, Spot spot) override;
    void present(const Picture& picture, Geometry /*part*/) override {
        easels_->show(picture, spot_);
    }
    void hide() override { easels_->hide(); }
    Result<> take_input(bool /*takes*/) override { return {}; }
    [[nodiscard]] Result<Image> photograph_around(const Image& hud) override;
    [[nodiscard]] int fd() const override { return timer_.get(); }
    void attend() override;

private:
    std::shared_ptr<Easels> easels_;
    UniqueFd timer_;
    float opacity_;
    Spot spot_;
    bool has_told_of_size_ = false;
};

// A game's window is all the screen that there is. Its text grows with it, in halves.
Monitor InGameSurface::monitor() const {
    const Size size = easels_->window_size().value_or(Size{1920, 1080});
    const int halves = std::clamp((2 * size.height + 400) / 1080, 2, 4);
    return {{std::max(size.width, 128), std::max(size.height, 128)},
            static_cast<float>(halves) / 2};
}

bool InGameSurface::prepare(Size size, Spot spot) {
    spot_ = spot;
    if (!Easels::has_room_for(size)) {
        if (!std::exchange(has_told_of_size_, true)) {
            say("a HUD of {}x{} is too large to draw inside the game; lower --scale", size.width,
                size.height);
        }
        hide();
        return false;
    }
    return easels_->window_size().has_value();
}

Result<Image> InGameSurface::photograph_around(const Image& hud) {
    Image frame = TRY(easels_->take_frame());
    paste(frame, hud,
          offset_on_screen(spot_.anchor.across, frame.size.width - hud.size.width, spot_.from_side),
          offset_on_screen(spot_.anchor.down, frame.size.height - hud.size.height, spot_.from_end));
    return frame;
}

void InGameSurface::attend() {
    if (std::uint64_t beats = 0; read(timer_.get(), &beats, sizeof beats) > 0) {
        pending().is_damaged |= easels_->beat();
    }
}

}  // namespace

Result<std::unique_ptr<Surface>> open_in_game_surface(std::shared_ptr<Easels> easels,
                                                      float opacity) {
    UniqueFd timer{timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK)};
    const itimerspec beats{{0, kBeatPeriod.count()}, {0, 1}};
    if (!timer || timerfd_settime(timer.get(), 0, &beats, nullptr) != 0) {
        return fail_system(errno, "cannot make a timer");
    }
    return std::make_unique<InGameSurface>(std::move(easels), std::move(timer), opacity);
}

}  // namespace ringside
