// The easels that the command's processes have brought, on which the HUD is drawn inside them.
#pragma once

#include <list>
#include <mutex>
#include <string>

#include "base/ids.h"
#include "base/system/mapping.h"
#include "overlay/render/picture.h"

namespace ringside {

class Easels {
public:
    // The variable that asks a program for one, and its value.
    [[nodiscard]] static std::pair<std::string, std::string> request();

    // Any thread may call this. The rest is for the thread that draws.
    void add(Pid pid, std::string name, Mapping memory);

    // Call it several times a second. A program stops drawing a second after the last call.
    // True if another program presents by now, or in another size.
    bool beat();

    // That of the largest window that is presenting.
    [[nodiscard]] std::optional<Size> window_size() const;
    // Whether that one is drawn on the CPU.
    [[nodiscard]] bool lacks_gpu() const;
    [[nodiscard]] bool has_ever_presented() const { return has_ever_presented_; }

    [[nodiscard]] static bool has_room_for(Size size);
    void show(const Picture& picture, Spot spot);
    void hide();

    // The program's next frame, without the HUD. It waits for that.
    [[nodiscard]] Result<Image> take_frame();

private:
    struct Stand {
        Pid pid;
        std::string name;
        Mapping memory;
        Size size{};
        Timestamp presented = kTimeZero;
        bool is_drawn_on = false;
        bool has_told_fault = false;
    };

    static void tell_of_fault(Stand& stand);
    [[nodiscard]] bool is_under_opengl(const Stand& stand, Timestamp now) const;
    [[nodiscard]] const Stand* largest() const;

    std::mutex arrivals_mutex_;
    std::list<Stand> arrivals_;
    std::list<Stand> stands_;
    std::uint32_t picture_number_ = 0;
    bool has_ever_presented_ = false;
};

}  // namespace ringside
