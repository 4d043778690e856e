// The cells of a MangoHud log, as MangoHud wrote them or as a spreadsheet saved them again.
#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace ringside {

struct MangoHudLine {
    std::size_t number;
    std::vector<std::optional<double>> values;  // One for each column.
};

class MangoHudTable {
public:
    // Reads as far as the headings of the rows.
    static Result<MangoHudTable> open(std::string_view text);

    // Whether any of the first lines is one that only such a log has.
    [[nodiscard]] static bool begins(std::string_view start);

    [[nodiscard]] const std::map<std::string, std::string>& machine() const { return machine_; }
    [[nodiscard]] const std::vector<std::string>& columns() const { return columns_; }

    // Nothing at the end.
    [[nodiscard]] Result<std::optional<MangoHudLine>> next();

private:
    explicit MangoHudTable(std::string_view text) : rest_(text) {}

    // The next that has any text in a cell.
    std::optional<std::string_view> take_line();
    void read_machine(const std::vector<std::string>& headings, std::string_view line);

    std::string_view rest_;
    std::size_t line_number_ = 0;
    char separator_ = ',';
    std::map<std::string, std::string> machine_;
    std::vector<std::string> columns_;
};

}  // namespace ringside
