// The comparison as a tree: the one place that names its keys. JSON prints it, and CSV its rows.
#include <cmath>

#include "base/text.h"
#include "report/compare/comparison_output.h"
#include "report/compare/comparison_words.h"
#include "report/compare/report_fields.h"
#include "report/data/csv_cell.h"

namespace ringside {
namespace {

Document compared_number(std::optional<double> value) {
    return value && std::isfinite(*value) ? Document(std::round(*value * 1e6) / 1e6 + 0.0)
                                          : Document{};
}

Document whole_number(std::optional<double> value) {
    return value && *value < 9e18 ? Document(std::llround(*value)) : Document{};
}

Document compared_sentences(const std::vector<std::string>& sentences) {
    Document list = Document::array();
    for (const std::string& sentence : sentences) {
        list.push_back(valid_utf8(sentence));
    }
    return list;
}

Document describe_compared_runs(const RunSet& runs) {
    Document list = Document::array();
    for (const ComparedRun& run : runs) {
        Document facts = Document::object();
        for (const auto& [fact, value] : run.facts) {
            facts[fact] = valid_utf8(value);
        }
        list.push_back(
            {{"file", valid_utf8(run.file)},
             {"kind", kRunKindNames[run.kind]},
             {"name", run.name.empty() ? Document{} : Document(valid_utf8(run.name))},
             {"duration_ns", whole_number(run.figures[RunFigure::duration].value_or(0) * 1e6)},
             {"frames", whole_number(run.stream ? run.stream->count : std::nullopt)},
             {"mean_ms", compared_number(run.figures[RunFigure::mean])},
             {"facts", facts}});
    }
    return list;
}

Document describe_amounts(std::string_view name, std::string_view unit,
                          const AmountChange& amounts) {
    return {{"name", valid_utf8(name)},
            {"unit", unit},
            {"a", compared_number(amounts.a)},
            {"b", compared_number(amounts.b)},
            {"difference", compared_number(amounts.difference())},
            {"change", compared_number(amounts.change())},
            {"verdict", kChangeVerdictNames[amounts.verdict]}};
}

Document describe_figure_changes(const RunComparison& comparison) {
    Document list = Document::array();
    for (const FigureChange& change : comparison.figures) {
        const RunFigureSpec& spec = kRunFigures[change.figure];
        Document item = describe_amounts(spec.name, spec.unit, change);
        item["noise"] = compared_number(change.noise);
        item["label"] = label_of(change.figure, comparison.per);
        list.push_back(item);
    }
    return list;
}

Document describe_split_change(const SplitChange& split) {
    Document list = Document::array();
    for (const PartChange& part : split.parts) {
        Document item = describe_amounts(part.name, split.unit, part);
        item["at_most"] = nullptr;
        if (part.a_is_bound || part.b_is_bound) {
            item["change"] = nullptr;
            item["at_most"] = part.a_is_bound ? "a" : "b";
        }
        if (part.a_is_bound && part.b_is_bound) {
            item["at_most"] = "both";
        }
        list.push_back(item);
    }
    return list;
}

std::string comparison_row(std::string_view section, const Document& item) {
    std::string row{section};
    for (const char* key :
         {"name", "unit", "a", "b", "difference", "change", "noise", "verdict", "at_most"}) {
        const Document& value = field_at(item, key);
        row += ',' + (value.is_number() ? value.dump() : csv_text_cell(text_in(value)));
    }
    return row + '\n';
}

}  // namespace

Document comparison_document(const RunComparison& comparison) {
    Document document{{"schema", 1},
                      {"findings", compared_sentences(findings_of(comparison))},
                      {"warnings", compared_sentences(comparison.warnings)},
                      {"method",
                       {{"name", kNoiseSourceNames[comparison.noise_source]},
                        {"description", describe_method(comparison)}}},
                      {"per", kWorkUnitNames[comparison.per]},
                      {"runs",
                       {{"a", describe_compared_runs(comparison.a)},
                        {"b", describe_compared_runs(comparison.b)}}},
                      {"metrics", describe_figure_changes(comparison)},
                      {"at_equal_speed", nullptr}};
    if (const auto& equal = comparison.at_equal_speed) {
        document["at_equal_speed"] = {{"change", compared_number(equal->change)},
                                      {"rest_change", compared_number(equal->rest_change)},
                                      {"verdict", kChangeVerdictNames[equal->verdict]}};
    }
    for (const Split split : kEvery<Split>) {
        document[std::string{kSplits[split].key}] = describe_split_change(comparison.splits[split]);
    }
    return document;
}

std::string json_comparison(const RunComparison& comparison) {
    return comparison_document(comparison).dump(2, ' ', true) + "\n";
}

std::string csv_comparison(const RunComparison& comparison) {
    const Document document = comparison_document(comparison);
    std::string rows = "section,name,unit,a,b,difference,change,noise,verdict,at_most\n";
    for (const Document& item : document.at("metrics")) {
        rows += comparison_row("metrics", item);
    }
    for (const SplitSpec& split : kSplits.values) {
        for (const Document& item : document.at(std::string{split.key})) {
            rows += comparison_row(split.key, item);
        }
    }
    for (const char* section : {"findings", "warnings"}) {
        for (const Document& sentence : document.at(section)) {
            rows += comparison_row(section, {{"name", sentence}});
        }
    }
    return rows + comparison_row("method", {{"name", describe_method(comparison)}});
}

}  // namespace ringside
