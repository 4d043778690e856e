// Another process's arguments, as /proc/PID/cmdline has them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/text.h"

namespace ringside {

class CommandWords {
public:
    explicit CommandWords(std::string_view command_line) {
        for (const std::string_view word : split(command_line, '\0')) {
            words_.emplace_back(word);
        }
    }

    // Without its folder.
    [[nodiscard]] std::string program() const {
        return words_.empty() ? "" : words_.front().substr(words_.front().rfind('/') + 1);
    }
    [[nodiscard]] const std::vector<std::string>& all() const { return words_; }

    // From "-name VALUE" or "-name=VALUE", with one dash or two. Empty if it is not there.
    [[nodiscard]] std::string value_of(std::string_view option) const {
        for (std::size_t at = 1; at < words_.size(); ++at) {
            const auto [name, value] = split_once(words_[at], '=');
            if (name.starts_with('-') && name.substr(name.starts_with("--") ? 2 : 1) == option) {
                return value.empty() ? word_after(at) : std::string{value};
            }
        }
        return "";
    }

    // From "-M VALUE", "-MVALUE" or "-qbM VALUE".
    [[nodiscard]] std::string value_of(char letter) const {
        for (std::size_t at = 1; at < words_.size(); ++at) {
            const std::string& word = words_[at];
            if (word.size() < 2 || word[0] != '-' || word[1] == '-') {
                continue;
            }
            if (word[1] == letter && word.size() > 2) {
                return word.substr(2);
            }
            if (word.back() == letter) {
                return word_after(at);
            }
        }
        return "";
    }

private:
    [[nodiscard]] std::string word_after(std::size_t at) const {
        return at + 1 < words_.size() ? words_[at + 1] : "";
    }

    std::vector<std::string> words_;
};

}  // namespace ringside
