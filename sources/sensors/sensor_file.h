// A number in sysfs that is read again and again. Keeping it open makes that several times cheaper.
#pragma once

#include <unistd.h>

#include <array>
#include <optional>
#include <string>

#include "base/system/files.h"
#include "base/text.h"

namespace ringside {

class SensorFile {
public:
    static Result<SensorFile> open(const std::string& path) {
        return SensorFile{TRY(open_file(path, O_RDONLY))};
    }

    [[nodiscard]] std::optional<std::int64_t> read() const {
        std::array<char, 32> text{};
        const ssize_t size = pread(fd_.get(), text.data(), text.size(), 0);
        return size <= 0 ? std::nullopt
                         : parse_number<std::int64_t>(
                               trim({text.data(), static_cast<std::size_t>(size)}));
    }

private:
    explicit SensorFile(UniqueFd fd) : fd_(std::move(fd)) {}

    UniqueFd fd_;
};

}  // namespace ringside
