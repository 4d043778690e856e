// One kind of file, fed to the decoders a piece at a time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "capture/import/input_stream.h"
#include "timeline/timeline.h"

namespace ringside {

class Decoders;

inline constexpr std::string_view kUnknownKind =
    "it is not a ringside recording, perf.data, trace.dat, ftrace or perf script text, or a file "
    "of xentrace's";

struct FileOptions {
    TimelineOptions timeline{};
    std::map<std::string, std::string> guest_kernels{};  // See SymbolOptions.
    std::optional<double> cycle_megahertz{};             // For a file whose times are cycles.
    bool limits_are_typed = false;  // The user is told if they lie outside the file.
    bool keeps_bookmarks = false;
    bool is_in_a_hurry = false;  // It reads less far beyond the window, for what ends there.
};

// Errors and warnings call the file "it": the caller puts the name in front.
class FileReader {
public:
    FileReader(InputStream& input, Decoders& decoders) : input_(input), decoders_(decoders) {}
    FileReader(const FileReader&) = delete;
    FileReader& operator=(const FileReader&) = delete;
    virtual ~FileReader() = default;

    // Decodes a little more, after at most one read of the input. False at the end.
    virtual Result<bool> step() = 0;

    // Decodes what has been held back. `at_end` is false if the caller stops early.
    virtual Result<> finish(bool at_end) = 0;

    // From 0 to 1, where the length is known.
    [[nodiscard]] virtual std::optional<double> progress() const;

    // Whether another reader could go on from where the input stands, knowing only the header.
    [[nodiscard]] virtual bool can_be_resumed() const { return false; }
    // In place of the first step: reads the header, and moves to such a place.
    virtual Result<> skip_to(std::uint64_t /*position*/) { return fail("it is read in one go"); }

    [[nodiscard]] const std::vector<std::string>& warnings() const { return warnings_; }

protected:
    // If the CPUs' records end at different times, what follows each one's last becomes a gap.
    void warn_of_cut(bool cpus_end_unevenly);

    InputStream& input_;
    Decoders& decoders_;
    std::vector<std::string> warnings_;
};

}  // namespace ringside
