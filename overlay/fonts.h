// Loads the HUD's faces into the current ImGui context.
#pragma once

#include "widgets/canvas.h"

namespace ringside {

// JetBrains Mono, else the system's monospace font, else the one built into ImGui.
[[nodiscard]] EnumArray<Face, ImFont*> load_fonts(float scale);

}  // namespace ringside
