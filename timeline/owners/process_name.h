// What a process is called, given that it can rename its main thread.
#pragma once

#include <string>
#include <string_view>

namespace ringside {

// A program is known by the name that its exec gave to the main thread. A title is any later name.
class ProcessName {
public:
    // A record says that the main thread has this name now.
    void exec(std::string_view name);
    void rename(std::string_view name);
    // The same from /proc, or from perf's list of what was there first. `program` may be empty.
    void find(std::string_view name, std::string_view program, bool goes_by_title);
    // `name` is that of the thread that forked.
    [[nodiscard]] ProcessName forked(std::string_view name) const;
    // perf does not say what a process that was there first runs, but lists that mapping first.
    // Returns whether it was of use.
    bool take_first_mapping(std::string_view path);

    struct Choice {
        std::string_view name;
        // Not empty where `name` is a title, which other programs may have taken too.
        std::string_view program{};
    };

    // For the name that the main thread has now.
    [[nodiscard]] Choice choose(std::string_view thread_name) const;

    [[nodiscard]] const std::string& program() const { return program_; }
    [[nodiscard]] bool goes_by_title() const { return goes_by_title_; }
    [[nodiscard]] bool was_told(std::string_view name) const { return name == told_; }

private:
    std::string program_;  // Empty if it is not known.
    std::string told_;     // Any other name may be from an exec whose record is missing.
    bool goes_by_title_ = false;
    bool is_only_forked_ = false;
    bool awaits_mapping_ = false;
};

// The name that an exec of this path, or Wine's of this Windows path, gives to a thread.
[[nodiscard]] std::string_view thread_name_for(std::string_view path);

// Whether it only loads the real program, and then takes that one's name.
[[nodiscard]] bool is_loader(std::string_view program);

}  // namespace ringside
