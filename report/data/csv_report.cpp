#include <array>

#include "base/text.h"
#include "report/data/csv_cell.h"
#include "report/data/document.h"
#include "report/report.h"

namespace ringside {
namespace {

// The keys whose values, joined, identify an item of each list. Others go by their position.
struct ListIdentity {
    std::string_view list;
    std::array<std::string_view, 2> keys;
};

constexpr std::array kIdentities{
    ListIdentity{"cpus", {"cpu"}},           ListIdentity{"domains", {"id"}},
    ListIdentity{"threads", {"tid"}},        ListIdentity{"gpus", {"device"}},
    ListIdentity{"clients", {"tid"}},        ListIdentity{"sources", {"name"}},
    ListIdentity{"processes", {"pid"}},      ListIdentity{"displays", {"crtc"}},
    ListIdentity{"irqs", {"name"}},          ListIdentity{"plots", {"name"}},
    ListIdentity{"zones", {"name"}},         ListIdentity{"exits", {"reason"}},
    ListIdentity{"delayed_by", {"name"}},    ListIdentity{"functions", {"mode", "name"}},
    ListIdentity{"histogram", {"up_to_ms"}}, ListIdentity{"engines", {"device", "name"}},
};

std::string join(const std::string& first, char separator, const std::string& second) {
    return first.empty() || second.empty() ? first + second : first + separator + second;
}

std::string plain(const Document& value) {
    if (value.is_null()) {
        return "";
    }
    return value.is_string() ? value.get<std::string>() : value.dump();
}

std::string identify(std::string_view list, const Document& item, std::size_t position) {
    std::string id;
    list = list.starts_with("profiles.") ? "functions" : list;
    if (const auto* identity = std::ranges::find(kIdentities, list, &ListIdentity::list);
        identity != kIdentities.end()) {
        for (const std::string_view key : identity->keys) {
            id = join(id, '/', key.empty() ? "" : plain(item.at(std::string{key})));
        }
    }
    if (id.empty() && list == "clients") {
        id = plain(item.at("pid"));  // One that was polled is a whole process.
    }
    return id.empty() ? fmt::format("#{}", position) : id;
}

struct Place {
    std::string section;
    std::string id{};
    std::string metric{};
};

class Flattener {
public:
    Flattener(std::string& rows, Timestamp time) : rows_(rows), time_(nanoseconds_of(time)) {}

    // NOLINTNEXTLINE(misc-no-recursion): as deep as the report, which is four levels.
    void add(const Place& place, const Document& value) {
        if (value.is_object()) {
            for (const auto& [key, member] : value.items()) {
                add({place.section, place.id, join(place.metric, '.', key)}, member);
            }
        } else if (value.is_array()) {
            const std::string& list = place.metric.empty() ? place.section : place.metric;
            for (std::size_t position = 0; position < value.size(); ++position) {
                add({join(place.section, '.', place.metric),
                     join(place.id, '/', identify(list, value[position], position))},
                    value[position]);
            }
        } else {
            rows_ += fmt::format("{},{},{},{},{}\n", time_, csv_text_cell(place.section),
                                 csv_text_cell(place.id), csv_text_cell(place.metric),
                                 value.is_string() ? csv_text_cell(plain(value)) : plain(value));
        }
    }

private:
    std::string& rows_;
    std::int64_t time_;
};

}  // namespace

std::string csv_report(const Summary& summary, bool with_header) {
    std::string rows = with_header ? "time_ns,section,id,metric,value\n" : "";
    Flattener flattener{rows, summary.window.end};
    const Document document = to_document(summary);
    for (const auto& [key, value] : document.items()) {
        flattener.add(value.is_structured() ? Place{key} : Place{"report", "", key}, value);
    }
    return rows;
}

}  // namespace ringside
