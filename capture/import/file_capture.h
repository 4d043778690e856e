// A capture that comes from a file or a pipe. Its kind is told by its content.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "capture/anonymise/anonymiser.h"
#include "capture/capture.h"
#include "capture/decoders.h"
#include "capture/import/file_reader.h"
#include "sources/stacks/unwinder.h"

namespace ringside {

// A clock that runs on for longer is damaged, and sums of time over many threads would overflow.
inline constexpr Duration kLongestRecording = std::chrono::years{1};

// A span is charged by the event that ends it, which can lie after --to.
inline constexpr Duration kReadPastLimit = 10s;

class FileCapture final : public Capture {
public:
    // With `stand_ins`, everything that it shows is anonymised. The options have true names.
    static Result<std::unique_ptr<FileCapture>> open(InputStream input, const std::string& name,
                                                     const FileOptions& options,
                                                     std::shared_ptr<StandIns> stand_ins = {});

    // Reads all of a file, whatever the options' limits, so that it always gets the same stand-ins.
    static Result<std::shared_ptr<StandIns>> survey(InputStream input, const std::string& name,
                                                    FileOptions options);

    // From the first event of a file to its last, or only to a little after the first.
    static Result<Interval> measure(InputStream input, const std::string& name, FileOptions options,
                                    bool needs_end);

    // Call it before the first step.
    [[nodiscard]] Result<> resume_at(const Bookmark& bookmark);

    // Decodes a little more. False once there is nothing more that the window needs.
    [[nodiscard]] Result<bool> step();

    // All the remaining steps, and then finish().
    [[nodiscard]] Result<std::vector<std::string>> read_to_end();

    // Call once, after the last step or in place of the remaining ones. Returns the warnings.
    [[nodiscard]] Result<std::vector<std::string>> finish();

    // step() does not block once this is readable.
    [[nodiscard]] int fd() const { return input_.fd(); }
    [[nodiscard]] bool is_stream() const { return !input_.size(); }
    [[nodiscard]] std::optional<double> progress() const { return reader_->progress(); }
    [[nodiscard]] const std::string& name() const { return name_; }
    [[nodiscard]] Timeline& timeline() {
        return anonymiser_ ? anonymiser_->timeline() : decoders_.timeline();
    }
    [[nodiscard]] const Model& model() const {
        return anonymiser_ ? anonymiser_->timeline().model() : decoders_.model();
    }
    // The same with true names, even if the file is anonymised. It is not for any output.
    [[nodiscard]] const Model& true_model() const { return decoders_.model(); }

    Result<> read(const Reader& reader) override;
    [[nodiscard]] ChannelStates channel_states() const override { return {}; }
    Result<> set_paused(ChannelKind channel, bool paused) override;
    Result<> mark(std::string text) override;
    Result<> set_attention(const AttentionList& list) override;
    Result<Dump> dump() override;
    Result<UniqueFd> past() override;
    [[nodiscard]] Bookmarks bookmarks() override;

private:
    FileCapture(std::string name, InputStream input, const FileOptions& options,
                std::shared_ptr<StandIns> stand_ins, EventSink* survey = nullptr);

    [[nodiscard]] std::unexpected<Error> named(const Error& error) const;
    Result<> choose_reader();
    [[nodiscard]] Result<> check_window() const;
    [[nodiscard]] std::string describe_range() const;
    [[nodiscard]] bool has_limit_before_start() const;
    void leave_bookmark();
    [[nodiscard]] bool has_read_enough();
    void note_sources();
    void name_samples();

    std::mutex mutex_;  // A window reads the model while a stream is still coming in.
    std::string name_;
    FileOptions options_;
    Interval limits_;
    InputStream input_;
    std::shared_ptr<StandIns> stand_ins_;
    // With this, the decoders' own timeline serves only to unwind stacks and to find symbols.
    std::unique_ptr<Anonymiser> anonymiser_;
    Decoders decoders_;
    Unwinder unwinder_{decoders_.model().spaces, nullptr};  // For perf's copies of stacks.
    std::unique_ptr<FileReader> reader_;
    Bookmarks bookmarks_;
    UniqueFd anonymised_copy_;  // For closer looks, once one has been wanted.
    std::uint64_t next_bookmark_ = 0;
    std::optional<std::uint64_t> window_end_;  // Where it was passed, in the input.
    bool at_end_ = false;
};

}  // namespace ringside
