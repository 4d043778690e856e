#include "capture/anonymise/logins.h"

#include <fmt/core.h>
#include <pwd.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <climits>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {
namespace {

// A shorter login is replaced only where it names a folder: it would be found in too many words.
constexpr std::size_t kShortestLogin = 3;
constexpr std::size_t kMostLogins = 1024;

// Each holds a folder for each user. Wine has `users`, and desktops mount disks under `media`.
constexpr auto kFoldersOfUsers = std::to_array<std::string_view>(
    {"home/", "homes/", "Users/", "users/", "media/", "home\\", "Users\\", "users\\"});

bool is_inside_word(std::string_view text, std::size_t position) {
    return position > 0 && position < text.size() &&
           std::isalpha(static_cast<unsigned char>(text[position - 1])) != 0 &&
           std::isalpha(static_cast<unsigned char>(text[position])) != 0;
}

bool follows_folder_of_users(std::string_view text, std::size_t position) {
    const std::string_view before = text.substr(0, position);
    return std::ranges::any_of(kFoldersOfUsers, [before](std::string_view folder) {
        // Programs have folders called media too.
        const bool is_mount = before == "/media/" || before.ends_with("run/media/");
        return before.ends_with(folder) && (folder != "media/" || is_mount);
    });
}

}  // namespace

void Logins::add_login(std::string_view login) {
    // These say nothing of anyone, and are words of ringside's advice.
    if (login.empty() || is_listed(login, "root nobody ringside . ..") ||
        stand_ins_.contains(login)) {
        return;
    }
    stand_ins_.emplace(login, fmt::format("login-{}", ++logins_));
}

void Logins::learn_own() {
    std::array<char, 4096> buffer{};
    passwd entry{};
    passwd* found = nullptr;
    getpwuid_r(getuid(), &entry, buffer.data(), buffer.size(), &found);
    add_login(found != nullptr ? found->pw_name : "");
    for (const char* variable : {"USER", "LOGNAME", "SUDO_USER"}) {
        add_login(environment(variable).value_or(""));
    }
    for (const std::string& home :
         {environment("HOME").value_or(""), std::string{found != nullptr ? found->pw_dir : ""}}) {
        learn_from(home);
        // With no slash at either end, it is found in a relative path too.
        const std::size_t first = home.find_first_not_of('/');
        if (first != std::string::npos && split(home, '/').size() > 1) {
            const std::string path = home.substr(first, home.find_last_not_of('/') + 1 - first);
            stand_ins_.emplace(path, "home/folder");
        }
    }
    std::array<char, HOST_NAME_MAX + 1> host{};
    if (gethostname(host.data(), host.size() - 1) == 0) {
        const std::string_view name{host.data()};
        if (name.size() >= kShortestLogin && !is_listed(name, "localhost ringside")) {
            stand_ins_.emplace(name, "host-1");
            stand_ins_.emplace(split_once(name, '.').first, "host-1");
        }
    }
}

void Logins::learn_from(std::string_view text) {
    for (std::size_t slash = 0; (slash = text.find_first_of("/\\", slash)) != std::string::npos;) {
        if (follows_folder_of_users(text, ++slash) && stand_ins_.size() < kMostLogins) {
            const std::string_view rest = text.substr(slash);
            add_login(rest.substr(0, rest.find_first_of("/\\ \t\n\"'`:;,)")));
        }
    }
}

// The length of the longest private word that starts there, or 0.
std::size_t Logins::longest_at(std::string_view text, std::size_t position) const {
    const std::string_view rest = text.substr(position);
    std::size_t longest = 0;
    for (auto entry = stand_ins_.lower_bound(rest.substr(0, 1));
         entry != stand_ins_.end() && entry->first.starts_with(rest.front()); ++entry) {
        const std::string& word = entry->first;
        if (rest.starts_with(word) && !is_inside_word(text, position + word.size()) &&
            (word.size() >= kShortestLogin || follows_folder_of_users(text, position))) {
            longest = std::max(longest, word.size());
        }
    }
    return longest;
}

std::string Logins::remove_from(std::string_view text) const {
    std::string clean;
    for (std::size_t position = 0; position < text.size();) {
        const bool may_start =
            !is_inside_word(text, position) || text.substr(position).starts_with("home/");
        const std::size_t length = may_start ? longest_at(text, position) : 0;
        if (length == 0) {
            clean += text[position++];
        } else {
            clean += stand_ins_.find(text.substr(position, length))->second;
            position += length;
        }
    }
    return clean;
}

}  // namespace ringside
