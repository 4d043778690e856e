#include "capture/capture.h"

namespace ringside {

Result<Summary> Capture::summary(Detail detail) {
    Snapshot snapshot;
    TRY(read([&](const Model& model) { snapshot = Snapshot::take(model, detail); }));
    return summarise(snapshot);
}

Result<UniqueFd> Capture::past() {
    return TRY(dump()).to_memory_file();
}

}  // namespace ringside
