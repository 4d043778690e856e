// Takes users' logins and home folders, and the machine's name, out of text that otherwise stays.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <string>
#include <string_view>

namespace ringside {

class Logins {
public:
    // Those of this user and this machine, which has usually made the file too.
    void learn_own();
    // From any path in the text that leads through a folder such as home/NAME.
    void learn_from(std::string_view text);

    [[nodiscard]] std::string remove_from(std::string_view text) const;

private:
    void add_login(std::string_view login);
    [[nodiscard]] std::size_t longest_at(std::string_view text, std::size_t position) const;

    std::map<std::string, std::string, std::less<>> stand_ins_;
    int logins_ = 0;
};

}  // namespace ringside
