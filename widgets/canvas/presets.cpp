#include "widgets/canvas/presets.h"

namespace ringside {
namespace {

PanelSet set_of(std::initializer_list<Panel> panels) {
    PanelSet set{};
    for (const Panel panel : panels) {
        set[panel] = true;
    }
    return set;
}

}  // namespace

PanelSet panels_of(Preset preset) {
    switch (preset) {
        case Preset::frames:
            return set_of({Panel::frames});
        case Preset::usual:
            return kDefaultPanels;
        case Preset::server:
            return set_of(
                {Panel::modes, Panel::domains, Panel::engines, Panel::counters, Panel::health});
        case Preset::all: {
            PanelSet every;
            every.values.fill(true);
            return every;
        }
        default:
            return {};
    }
}

CardFields usual_card_fields() {
    return {CardField::fps, CardField::graph,   CardField::gpu,
            CardField::cpu, CardField::stutter, CardField::lows};
}

}  // namespace ringside
