// What takes the place of each text of one file. A stand-in is a word and a serial number, so it
// tells nothing but the order in which names first came. Equal texts get equal stand-ins, and
// different texts different ones, so the model makes the same domains of them.
#pragma once

#include <functional>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "base/enum_array.h"
#include "capture/anonymise/logins.h"
#include "capture/anonymise/text_kind.h"

namespace ringside {

class StandIns {
public:
    StandIns() { logins_.learn_own(); }

    // ---- First, a Survey of the whole file calls these.

    // Gives the text its number, whether or not it will need one.
    void hear(TextKind kind, std::string_view text);
    // It is the workload's or the kernel's, and stays wherever it occurs.
    void keep(TextKind kind, std::string_view text);
    [[nodiscard]] bool is_kept(TextKind kind, std::string_view text) const;
    [[nodiscard]] bool has_heard_name(std::string_view name) const;
    // A process of this program has taken a title, so it matters whether it is an interpreter.
    void note_title_of(std::string_view program) { titled_.emplace(program); }
    void end_survey();

    // ---- Then anyone may ask.

    // It lasts as long as this object does, or as `text` if that stays as it is.
    [[nodiscard]] std::string_view of(TextKind kind, std::string_view text);
    // The same for a word of an option. One that names nothing stays, for the warning about it.
    [[nodiscard]] std::string of_typed_domain(std::string_view word);

private:
    using Texts = std::set<std::string, std::less<>>;
    using TextMap = std::map<std::string, std::string, std::less<>>;

    [[nodiscard]] static TextKind table_for(TextKind kind);
    // Such as "task-3". The `word` of the first call for a text holds.
    const std::string& numbered(TextKind kind, std::string_view word, std::string_view text);

    std::string make(TextKind kind, std::string_view text);
    std::string for_name(std::string_view word, std::string_view name);
    std::string for_cgroup(std::string_view path);
    std::string for_domain(std::string_view word);
    std::string for_code(std::string_view path);
    std::string for_code_file(std::string_view name);
    std::string for_build_id(std::string_view id);
    std::string for_function(std::string_view name);
    std::string for_fence_line(std::string_view line);
    std::string for_plain(TextKind kind, std::string_view word, std::string_view text);

    Logins logins_;
    EnumArray<TextKind, Texts> kept_;
    EnumArray<TextKind, TextMap> numbered_;
    EnumArray<TextKind, TextMap> made_;
    std::map<std::string, int, std::less<>> serials_;  // The last of each word.
    Texts kept_code_files_;                            // Without their folders.
    Texts titled_;
};

}  // namespace ringside
