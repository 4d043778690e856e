// An export writes a recording in another tool's format. It is made before the timeline's first
// event, subscribes to what it needs, and writes as it goes or at the end.
#pragma once

#include <array>
#include <functional>
#include <memory>
#include <string>
#include <string_view>

#include "base/error.h"

namespace ringside {

class Timeline;

using Writer = std::function<void(std::string_view)>;

struct ExportRequest {
    Writer write;
    std::string event{};  // Whose profile is wanted, if not the main one.
};

class Export {
public:
    Export() = default;
    Export(const Export&) = delete;
    Export& operator=(const Export&) = delete;
    virtual ~Export() = default;

    // After the last event. One that fails here should have written nothing.
    [[nodiscard]] virtual Result<> finish() = 0;
};

std::unique_ptr<Export> start_perfetto_export(Timeline& timeline, ExportRequest request);
std::unique_ptr<Export> start_pftrace_export(Timeline& timeline, ExportRequest request);
std::unique_ptr<Export> start_folded_export(Timeline& timeline, ExportRequest request);
std::unique_ptr<Export> start_mangohud_export(Timeline& timeline, ExportRequest request);

struct ExportFormat {
    std::string_view name;        // For --format.
    std::string_view extensions;  // Of the files that get it by default.
    std::unique_ptr<Export> (*start)(Timeline&, ExportRequest);
};

// The first is the default.
inline constexpr std::array kExportFormats{
    ExportFormat{"perfetto", ".json", start_perfetto_export},
    ExportFormat{"pftrace", ".pftrace .perfetto-trace", start_pftrace_export},
    ExportFormat{"folded", ".folded .collapsed .stacks", start_folded_export},
    ExportFormat{"mangohud", ".csv", start_mangohud_export},
    ExportFormat{"recording", ".data .ringside", nullptr},  // Its records are copied, not made.
};

}  // namespace ringside
