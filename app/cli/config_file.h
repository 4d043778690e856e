// The text of a configuration file: reading it as people save it, and changing one key.
#pragma once

#include <string>
#include <vector>

#include "base/error.h"

namespace ringside {

struct ConfigEntry {
    std::string section;  // As it is written, without blanks around it.
    std::string key;      // In lower case, with underscores for dashes and blanks.
    std::string value;    // Without quotes, blanks or a comment.
    int line;
};

// $XDG_CONFIG_HOME/ringside/ringside.conf.
[[nodiscard]] std::string default_config_path();

// Whether it is something that could keep its reader waiting, such as a FIFO.
[[nodiscard]] bool is_special_file(const std::string& path);

// A file that is not there is empty. A special one is refused, unless it `may_be_special`.
[[nodiscard]] Result<std::string> read_config_text(const std::string& path,
                                                   bool may_be_special = false);

// For a text that is no configuration of ringside's.
[[nodiscard]] bool looks_like_mangohud_config(std::string_view text, const std::string& path);

// `name` is for messages.
[[nodiscard]] Result<std::vector<ConfigEntry>> parse_config(std::string_view text,
                                                            const std::string& name);

// Sets one key and leaves all else in the file as it is.
[[nodiscard]] Result<> save_config_key(const std::string& path, const std::string& section,
                                       const std::string& key, const std::string& value);

}  // namespace ringside
